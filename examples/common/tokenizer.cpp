#include "tokenizer.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <stdexcept>

namespace examples {
namespace {

constexpr std::string_view special_tokens[] = {"[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"};
constexpr std::size_t longest_word = 100;

bool is_space(utf8proc_int32_t c) {
  const utf8proc_category_t category = utf8proc_category(c);
  return c == '\t' || c == '\n' || c == '\r' || (UTF8PROC_CATEGORY_ZS <= category && category <= UTF8PROC_CATEGORY_ZP);
}

/// Control, format and private characters, accents, and the replacement character.
bool is_dropped(utf8proc_int32_t c) {
  const utf8proc_category_t category = utf8proc_category(c);
  return c == 0xFFFD || category == UTF8PROC_CATEGORY_CC || category == UTF8PROC_CATEGORY_CF ||
         category == UTF8PROC_CATEGORY_CO || category == UTF8PROC_CATEGORY_MN;
}

/// Punctuation, ASCII symbols and Chinese characters are words of their own.
bool stands_alone(utf8proc_int32_t c) {
  constexpr utf8proc_int32_t ranges[][2] = {
      {'!', '/'},       {':', '@'},         {'[', '`'},         {'{', '~'},         {0x3400, 0x4DBF},  {0x4E00, 0x9FFF},
      {0xF900, 0xFAFF}, {0x20000, 0x2A6DF}, {0x2A700, 0x2B81F}, {0x2B920, 0x2CEAF}, {0x2F800, 0x2FA1F}};
  const utf8proc_category_t category = utf8proc_category(c);
  return (UTF8PROC_CATEGORY_PC <= category && category <= UTF8PROC_CATEGORY_PO) ||
         std::any_of(std::begin(ranges), std::end(ranges),
                     [&](const auto& range) { return range[0] <= c && c <= range[1]; });
}

/// Takes the first character off `text`, and gives it in Unicode's form NFD, where accents are apart from their
/// letters. That form also sorts a run of marks, in quadratic time. Marks are dropped or unknown in any order, so this
/// does not.
void take_decomposed(std::string_view& text, std::vector<utf8proc_int32_t>& parts) {
  utf8proc_int32_t character = 0;
  const utf8proc_ssize_t size = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                                 static_cast<utf8proc_ssize_t>(text.size()), &character);
  if (size < 0) throw std::runtime_error(utf8proc_errmsg(size));
  text.remove_prefix(static_cast<std::size_t>(size));
  // No character has more than 4.
  constexpr int most_parts = 8;
  parts.resize(most_parts);
  parts.resize(static_cast<std::size_t>(
      utf8proc_decompose_char(character, parts.data(), most_parts, UTF8PROC_DECOMPOSE, nullptr)));
}

void append_utf8(std::string& text, char32_t character) {
  utf8proc_uint8_t bytes[4];
  text.append(bytes, bytes + utf8proc_encode_char(static_cast<utf8proc_int32_t>(character), bytes));
}

}  // namespace

Tokenizer::Tokenizer(const std::vector<std::string>& vocabulary) {
  for (std::size_t id = 0; id < vocabulary.size(); ++id) ids_[vocabulary[id]] = static_cast<int>(id);
  for (const std::string_view token : special_tokens) {
    if (ids_.count(std::string(token)) == 0) throw std::runtime_error("the vocabulary has no " + std::string(token));
  }
}

Tokenizer::Encoding Tokenizer::encode(std::string_view text, std::size_t limit) const {
  std::vector<int> ids{ids_.at("[CLS]")};
  // A special token that is spelled out in the text stands for itself.
  std::size_t start = 0;
  for (std::size_t at = text.find('['); at != std::string_view::npos && ids.size() < limit;
       at = text.find('[', at + 1)) {
    for (const std::string_view token : special_tokens) {
      if (text.substr(at, token.size()) != token) continue;
      add_text(text.substr(start, at - start), limit, ids);
      ids.push_back(ids_.at(std::string(token)));
      start = at + token.size();
    }
  }
  add_text(text.substr(start), limit, ids);
  const bool truncated = ids.size() >= limit;
  if (truncated) ids.resize(limit - 1);
  ids.push_back(ids_.at("[SEP]"));
  return {ids, truncated};
}

void Tokenizer::add_text(std::string_view text, std::size_t enough, std::vector<int>& ids) const {
  std::u32string word;
  const auto end_word = [&] {
    add_word(word, ids);
    word.clear();
  };
  for (std::vector<utf8proc_int32_t> parts; !text.empty();) {
    if (ids.size() >= enough) return;
    take_decomposed(text, parts);
    for (const utf8proc_int32_t c : parts) {
      if (is_space(c)) {
        end_word();
      } else if (stands_alone(c)) {
        end_word();
        word.push_back(static_cast<char32_t>(c));
        end_word();
      } else if (!is_dropped(c) && word.size() <= longest_word) {
        word.push_back(static_cast<char32_t>(utf8proc_tolower(c)));
      }
    }
  }
  end_word();
}

/// Takes the longest known piece again and again. A word with an unknown rest is unknown as a whole.
void Tokenizer::add_word(const std::u32string& word, std::vector<int>& ids) const {
  const std::size_t before = ids.size();
  for (std::size_t begin = 0; begin < word.size();) {
    std::string piece = begin == 0 ? "" : "##";
    int id = -1;
    std::size_t next = begin;
    for (std::size_t end = begin; end < word.size() && word.size() <= longest_word; ++end) {
      append_utf8(piece, word[end]);
      const auto found = ids_.find(piece);
      if (found == ids_.end()) continue;
      id = found->second;
      next = end + 1;
    }
    if (id < 0) {
      ids.resize(before);
      ids.push_back(ids_.at("[UNK]"));
      return;
    }
    ids.push_back(id);
    begin = next;
  }
}

}  // namespace examples
