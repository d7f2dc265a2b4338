#include "added_tokens.hpp"

#include <utf8proc.h>

#include <algorithm>

#include "common/files.hpp"
#include "common/utf8.hpp"

namespace examples::tokens {
namespace {

/// Unicode's \w: letters, also those in circles and squares, marks, digits, connectors and the two joiners.
bool is_in_word(char32_t c) {
  constexpr char32_t others[][2] = {
      {0x200C, 0x200D}, {0x24B6, 0x24E9}, {0x1F130, 0x1F149}, {0x1F150, 0x1F169}, {0x1F170, 0x1F189}};
  const utf8proc_category_t category = utf8proc_category(static_cast<utf8proc_int32_t>(c));
  return (UTF8PROC_CATEGORY_LU <= category && category <= UTF8PROC_CATEGORY_NL) || category == UTF8PROC_CATEGORY_PC ||
         std::any_of(std::begin(others), std::end(others), [c](auto range) { return range[0] <= c && c <= range[1]; });
}

bool touches_word(std::string_view before, std::string_view after) {
  return (!before.empty() && is_in_word(take_last_character(before))) ||
         (!after.empty() && is_in_word(take_character(after)));
}

/// The bytes of white space at the end of `text` from which `take` takes.
std::size_t white_size(std::string_view text, char32_t (*take)(std::string_view&)) {
  std::size_t size = 0;
  for (std::string_view rest = text; !rest.empty() && is_white_space(take(rest));) size = text.size() - rest.size();
  return size;
}

}  // namespace

AddedTokens::AddedTokens(const Settings& root, const Table& table, const Normalizer& normalizer) {
  for (const Settings& settings : root.list("added_tokens")) {
    Token token;
    token.content = settings.get<std::string>("content");
    token.is_special = settings.get("special", false);
    token.strips_left = settings.get("lstrip", false);
    token.strips_right = settings.get("rstrip", false);
    token.is_single_word = settings.get("single_word", false);
    const std::optional<int> known = table.find(token.content);
    const std::int64_t given = known ? *known : settings.get<std::int64_t>("id");
    const int id = naming_file(root.file(), [&] { return checked_id(given); });
    token.is_normalized = settings.get("normalized", !token.is_special);
    // Of two with one id, the later counts.
    by_id_[id] = std::move(token);
  }
  for (const auto& [id, token] : by_id_) {
    std::string text = token.is_normalized ? normalizer(token.content) : token.content;
    if (text.empty()) continue;
    spans_words_ = spans_words_ || text.find(' ') != std::string::npos;
    Search& search = token.is_normalized ? normalized_ : raw_;
    search.first_bytes.set(static_cast<unsigned char>(text[0]));
    search.tokens.push_back({std::move(text), id});
  }
  for (Search* search : {&raw_, &normalized_}) {
    std::stable_sort(search->tokens.begin(), search->tokens.end(),
                     [](const Sought& a, const Sought& b) { return a.text < b.text; });
  }
}

/// Narrows the sorted list down a byte at a time. A token that ends there sorts before those that go on.
const AddedTokens::Sought* AddedTokens::Search::longest_at_start(std::string_view text) const {
  if (!first_bytes[static_cast<unsigned char>(text[0])]) return nullptr;
  const Sought* longest = nullptr;
  auto first = tokens.begin(), last = tokens.end();
  for (std::size_t at = 0; at < text.size() && first != last; ++at) {
    const auto order = [&](const Sought& token) { return token.text.compare(at, 1, text, at, 1); };
    first = std::partition_point(first, last, [&](const Sought& token) { return order(token) < 0; });
    last = std::partition_point(first, last, [&](const Sought& token) { return order(token) == 0; });
    if (first != last && first->text.size() == at + 1) longest = &*first;
  }
  return longest;
}

void AddedTokens::split(const MarkedText& marked, bool is_normalized, std::vector<int>& ids,
                        const std::function<void(std::size_t, std::size_t)>& between) const {
  const Search& search = is_normalized ? normalized_ : raw_;
  const std::string_view text = marked.text;
  std::size_t done = 0;
  for (std::size_t at = 0; at < text.size();) {
    const Sought* const found = search.longest_at_start(text.substr(at));
    std::size_t begin = at;
    at += found != nullptr ? found->text.size() : 1;
    if (found == nullptr) continue;
    const Token& token = by_id_.at(found->id);
    const auto marks = marked.is_markup.begin();
    if (token.is_special && std::find(marks + begin, marks + at, false) != marks + at) continue;
    if (token.is_single_word && touches_word(text.substr(0, begin), text.substr(at))) continue;
    if (token.strips_left) begin -= white_size(text.substr(done, begin - done), take_last_character);
    if (token.strips_right) at += white_size(text.substr(at), take_character);
    if (done < begin) between(done, begin);
    ids.push_back(found->id);
    done = at;
  }
  if (done < text.size()) between(done, text.size());
}

}  // namespace examples::tokens
