// A model's files: a folder as transformers saves it, or one GGUF file.
#pragma once

#include <axial/reflect/audit.hpp>
#include <set>

#include "chat_template.hpp"
#include "config.hpp"

namespace chat {

/// How the model's authors want it to be sampled.
struct Generation {
  SampleOptions sampling;
  /// The logit of a token that has occurred is divided by this, or multiplied if it is negative.
  double repetition_penalty = 1;
  /// The tokens that end a text.
  std::set<int> ends;
};

struct Checkpoint {
  Config config;
  examples::Tokenizer tokenizer;
  TemplateSource chat_template;
  Generation generation;
  TensorFile weights;
  Naming naming;
  bool is_gguf = false;
};

/// Reads and checks all but the elements of the weights. Throws `std::runtime_error` for what it cannot honour.
Checkpoint open_checkpoint(const std::string& path);

/// The fewest heads that a rank can take, so that it has whole blocks of the layers that read them.
std::int64_t heads_in_grain(const Checkpoint& checkpoint, bool quantizes);

}  // namespace chat
