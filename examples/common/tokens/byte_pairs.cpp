// Byte-level BPE: a word starts as its bytes, and neighbours merge in the order of a learnt list.
#include <algorithm>
#include <array>
#include <queue>
#include <stdexcept>
#include <tuple>

#include "common/utf8.hpp"
#include "word_model.hpp"

namespace examples::tokens {
namespace {

/// A token spells a visible Latin-1 byte as itself, and the others, in order, as the characters from 256 on.
constexpr std::array<char32_t, 256> byte_letters = [] {
  std::array<char32_t, 256> letters{};
  for (char32_t byte = 0, hidden = 256; byte < 256; ++byte)
    letters[byte] = (byte > ' ' && byte < 0x7F) || (byte > 0xA0 && byte != 0xAD) ? byte : hidden++;
  return letters;
}();

std::string spelling_of(std::string_view bytes) {
  std::string spelling;
  for (const char byte : bytes) append_character(spelling, byte_letters[static_cast<unsigned char>(byte)]);
  return spelling;
}

class BytePairs final : public WordModel {
 public:
  BytePairs(const Settings& model, const Table& table, const std::optional<std::string>& merges)
      : table_(table), file_(model.file()), prefers_words_(model.get("ignore_merges", false)), has_merges_(merges) {
    model.require("byte_fallback", {"false"});
    model.require("dropout", {"0"});
    model.require("continuing_subword_prefix", {R"("")"});
    model.require("end_of_word_suffix", {R"("")"});
    for (std::size_t byte = 0; byte < 256; ++byte) {
      const std::optional<int> id = table.find(spelling_of(std::string(1, static_cast<char>(byte))));
      if (!id && model.has("unk_token")) model.require("fuse_unk", {"false"});
      byte_ids_[byte] = id ? *id : model.has("unk_token") ? unknown_id(model, table) : no_token;
    }
    if (merges) read_merges(*merges);
  }

  void append_ids(std::string_view word, std::vector<int>& ids) const override {
    if (!has_merges_) throw std::runtime_error(file_ + ": encoding a text needs merges.txt beside it");
    if (const auto whole = prefers_words_ ? table_.find(spelling_of(word)) : std::nullopt) return ids.push_back(*whole);
    std::vector<Symbol> symbols;
    symbols.reserve(word.size());
    for (const char byte : word) {
      const int id = byte_ids_[static_cast<unsigned char>(byte)];
      if (id != no_token) symbols.push_back({id, symbols.size() - 1, symbols.size() + 1});
    }
    merge_all(symbols);
    for (std::size_t at = 0; at < symbols.size(); at = symbols[at].next) ids.push_back(symbols[at].id);
  }

  std::string bytes_of(std::string_view spelling) const override {
    std::string bytes;
    for (std::string_view rest = spelling; !rest.empty();) {
      const std::size_t byte = std::u32string_view(byte_letters.data(), 256).find(take_character(rest));
      if (byte == std::u32string_view::npos) return std::string(spelling);
      bytes += static_cast<char>(byte);
    }
    return bytes;
  }

 private:
  static constexpr int no_token = -1;

  struct Merge {
    int left;
    int right;
    int rank;
    int result;
  };

  /// A link of a list. A place past the list's end means that there is no such neighbour.
  struct Symbol {
    int id;
    std::size_t previous;
    std::size_t next;
  };

  void read_merges(std::string_view lines) {
    merges_.reserve(static_cast<std::size_t>(std::count(lines.begin(), lines.end(), '\n')));
    for (std::string joined; !lines.empty();) {
      const std::string_view line = lines.substr(0, lines.find('\n'));
      lines.remove_prefix(line.size() + 1);
      const auto id_of = [&](std::string_view token) {
        if (const auto id = token.empty() ? std::nullopt : table_.find(token)) return *id;
        throw std::runtime_error(file_ + ": the merge \"" + std::string(line) + "\" needs the token \"" +
                                 std::string(token) + "\", which the vocabulary lacks");
      };
      const std::string_view left = line.substr(0, line.find(' '));
      const std::string_view right = line.substr(std::min(left.size() + 1, line.size()));
      joined.assign(left).append(right);
      merges_.push_back({id_of(left), id_of(right), static_cast<int>(merges_.size()), id_of(joined)});
    }
    // Of a pair that is listed twice, the later rank counts.
    std::sort(merges_.begin(), merges_.end(), [](const Merge& a, const Merge& b) {
      return std::tie(a.left, a.right, b.rank) < std::tie(b.left, b.right, a.rank);
    });
  }

  const Merge* find_merge(int left, int right) const {
    const auto found = std::partition_point(merges_.begin(), merges_.end(), [&](const Merge& merge) {
      return std::tie(merge.left, merge.right) < std::tie(left, right);
    });
    return found != merges_.end() && found->left == left && found->right == right ? &*found : nullptr;
  }

  /// Merges the pair of the lowest rank, the leftmost first, until none is left. A heap keeps a long word's time at
  /// n log n.
  void merge_all(std::vector<Symbol>& symbols) const {
    using Candidate = std::tuple<int, std::size_t, const Merge*>;
    std::priority_queue<Candidate, std::vector<Candidate>, std::greater<>> candidates;
    const auto has_pair = [&](std::size_t at) { return at < symbols.size() && symbols[at].next < symbols.size(); };
    const auto consider = [&](std::size_t at) {
      const Merge* const merge = has_pair(at) ? find_merge(symbols[at].id, symbols[symbols[at].next].id) : nullptr;
      if (merge != nullptr) candidates.emplace(merge->rank, at, merge);
    };
    for (std::size_t at = 0; at < symbols.size(); ++at) consider(at);
    while (!candidates.empty()) {
      const auto [rank, at, merge] = candidates.top();
      candidates.pop();
      Symbol& left = symbols[at];
      // An earlier merge may have taken one of the two.
      if (!has_pair(at) || left.id != merge->left || symbols[left.next].id != merge->right) continue;
      Symbol& right = symbols[left.next];
      left = {merge->result, left.previous, right.next};
      right.id = no_token;
      if (has_pair(at)) symbols[left.next].previous = at;
      consider(left.previous);
      consider(at);
    }
  }

  const Table& table_;
  std::string file_;
  /// A word that is a token as a whole stays one, whatever the merges would make of it.
  bool prefers_words_;
  bool has_merges_;
  /// A byte that has no token is left out, unless there is an "unk_token".
  std::array<int, 256> byte_ids_{};
  /// Sorted by their two tokens.
  std::vector<Merge> merges_;
};

}  // namespace

std::unique_ptr<const WordModel> make_byte_pairs(const Settings& model, const Table& table,
                                                 const std::optional<std::string>& merges) {
  return std::make_unique<BytePairs>(model, table, merges);
}

}  // namespace examples::tokens
