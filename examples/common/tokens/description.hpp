// The files that hold a tokenizer, all brought into the form of tokenizer.json.
#pragma once

#include "common/model_folder.hpp"
#include "table.hpp"

namespace axial {
class Gguf;
}

namespace examples::tokens {

struct Description {
  /// What tokenizer.json holds, but for the two large lists.
  Settings settings;
  Table table;
  /// A line for each merge, with a space between its two tokens. There is none if merges.txt is missing.
  std::optional<std::string> merges;
};

Description describe(const ModelFolder& folder, bool lowers_case);
Description describe(const axial::Gguf& file);

}  // namespace examples::tokens
