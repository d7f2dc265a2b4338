#pragma once

#include <memory>

#include "description.hpp"

namespace examples::tokens {

/// The "model" of a tokenizer.json, which splits one word into tokens.
class WordModel {
 public:
  virtual ~WordModel() = default;

  virtual void append_ids(std::string_view word, std::vector<int>& ids) const = 0;
  /// What a token of the table adds to a text.
  virtual std::string bytes_of(std::string_view spelling) const = 0;
};

/// Both keep a reference to `table`.
std::unique_ptr<const WordModel> make_word_piece(const Settings& model, const Table& table);
std::unique_ptr<const WordModel> make_byte_pairs(const Settings& model, const Table& table,
                                                 const std::optional<std::string>& merges);

/// The id of the model's "unk_token".
inline int unknown_id(const Settings& model, const Table& table) {
  const std::optional<int> id = table.find(model.get<std::string>("unk_token"));
  if (!id) model.refuse("unk_token", "the vocabulary has no such token");
  return *id;
}

}  // namespace examples::tokens
