#include <algorithm>

#include "common/utf8.hpp"
#include "word_model.hpp"

namespace examples::tokens {
namespace {

/// Takes the longest known piece again and again. A word with an unknown rest is unknown as a whole.
class WordPiece final : public WordModel {
 public:
  WordPiece(const Settings& model, const Table& table)
      : table_(table),
        prefix_(model.get<std::string>("continuing_subword_prefix", "##")),
        longest_word_(model.get<std::int64_t>("max_input_chars_per_word", 100)),
        unknown_(unknown_id(model, table)) {}

  void append_ids(std::string_view word, std::vector<int>& ids) const override {
    const std::size_t before = ids.size();
    const auto characters = std::count_if(word.begin(), word.end(), [](char byte) { return !is_continuation(byte); });
    if (characters <= longest_word_ && append_pieces(word, ids)) return;
    ids.resize(before);
    ids.push_back(unknown_);
  }

  std::string bytes_of(std::string_view spelling) const override {
    const bool continues = spelling.substr(0, prefix_.size()) == prefix_;
    return continues ? std::string(spelling.substr(prefix_.size())) : ' ' + std::string(spelling);
  }

 private:
  bool append_pieces(std::string_view word, std::vector<int>& ids) const {
    for (std::string piece; !word.empty(); piece = prefix_) {
      const std::size_t start = piece.size();
      piece += word.substr(0, table_.longest_spelling());
      std::optional<int> id;
      while (piece.size() > start && !(id = table_.find(piece))) piece.pop_back();
      if (!id) return false;
      ids.push_back(*id);
      word.remove_prefix(piece.size() - start);
    }
    return true;
  }

  const Table& table_;
  std::string prefix_;
  std::int64_t longest_word_;
  int unknown_;
};

}  // namespace

std::unique_ptr<const WordModel> make_word_piece(const Settings& model, const Table& table) {
  return std::make_unique<WordPiece>(model, table);
}

}  // namespace examples::tokens
