// Between text and the ids of tokens, as Hugging Face's `tokenizers` package does it.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model_folder.hpp"

namespace axial {
class Gguf;
}

namespace examples {
namespace tokens {
struct Pipeline;
}

/// A part of a text. Where it `is_markup`, a special token that is spelled out stands for itself. Elsewhere, as in what
/// a user typed, it is only characters.
struct TextPart {
  std::string_view text;
  bool is_markup = false;
};

/// WordPiece or byte-level BPE. Copies share their tables, and threads may share one. All text must be UTF-8. Errors
/// are `std::runtime_error`s; what a file asks for and this cannot do is refused by name.
class Tokenizer {
 public:
  struct Encoding {
    std::vector<int> ids;
    bool truncated = false;
  };

  /// From tokenizer.json, or else from BERT's vocab.txt, or else from vocab.json and merges.txt. If it `lowers_case`,
  /// it does so before anything that the files ask for.
  explicit Tokenizer(const ModelFolder& folder, bool lowers_case = false);
  /// From the keys `tokenizer.ggml.*`.
  explicit Tokenizer(const axial::Gguf& file);

  /// The ids of the parts as one text, so a token may span parts. It adds no tokens around them.
  std::vector<int> encode(const std::vector<TextPart>& parts) const;
  std::vector<int> encode_plain(std::string_view text) const { return encode({{text, false}}); }
  std::vector<int> encode_markup(std::string_view text) const { return encode({{text, true}}); }

  /// A model's whole input: `text` between the tokens that the file puts around a text, such as `[CLS]` and `[SEP]`.
  /// The text is cut so that there are at most `limit` ids in all.
  Encoding encode_input(std::string_view text, std::size_t limit, bool is_markup = true) const;

  /// One more than the largest id.
  std::size_t size() const;
  /// The id of a token as the file spells it, such as "<|im_end|>".
  std::optional<int> find(std::string_view token) const;
  /// What a token stands for, which may be a part of a character. An id without a token has no bytes.
  std::string bytes(int id) const;
  bool is_special(int id) const;

 private:
  std::shared_ptr<const tokens::Pipeline> pipeline_;
};

}  // namespace examples
