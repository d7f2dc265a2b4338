#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace examples {

/// BERT's uncased WordPiece tokenizer.
class Tokenizer {
 public:
  struct Encoding {
    std::vector<int> ids;
    bool truncated = false;
  };

  /// Each token's id is its place in `vocabulary`. Throws if a special token is missing.
  explicit Tokenizer(const std::vector<std::string>& vocabulary);

  /// `[CLS]`, the pieces of the UTF-8 `text`, and `[SEP]`: at most `limit` ids in all. It normalises no more than that
  /// takes.
  Encoding encode(std::string_view text, std::size_t limit) const;

 private:
  void add_text(std::string_view text, std::size_t enough, std::vector<int>& ids) const;
  void add_word(const std::u32string& word, std::vector<int>& ids) const;

  std::unordered_map<std::string, int> ids_;
};

}  // namespace examples
