// A model with the caches of the sequences that it is continuing. Each sequence is a row of its batch.
#pragma once

#include <memory>
#include <optional>

#include "checkpoint.hpp"
#include "common/ranks.hpp"

namespace chat {

struct DecoderOptions {
  /// What weights in floats are quantised to.
  std::optional<nn::WeightFormat> format;
  /// Whether keys and values are kept as `Half`.
  bool has_short_cache = false;
  double repetition_penalty = 1;
  /// The ranks that share the model. All make their decoders together, and then the same calls.
  examples::Job job;
};

/// The bytes are this rank's.
struct Usage {
  /// That of the first layer's weights.
  nn::WeightFormat format{};
  std::int64_t weight_bytes = 0;
  /// The most that the caches had room for.
  std::int64_t cache_bytes = 0;
  /// Those that were read, and not found in a cache.
  std::size_t prompt_tokens = 0;
};

/// A row's tokens depend on its prompt and its sampling alone. No row may grow past the model's context.
class Decoder {
 public:
  virtual ~Decoder() = default;

  /// Adds a row that has read `prompt`, and gives the token that follows.
  virtual int join(const Tokens& prompt, const SampleOptions& sampling) = 0;
  /// The same, but the new row replaces all others. It skips what the first of those has read of `prompt`.
  virtual int resume(const Tokens& prompt, const SampleOptions& sampling) = 0;
  /// The other rows keep their order.
  virtual void leave(const std::vector<std::int64_t>& rows) = 0;

  /// The next token of each row.
  virtual Tokens step() = 0;
  /// Takes back the latest steps of all rows.
  virtual void undo(std::int64_t steps) = 0;

  /// The logarithm of the probability of all `tokens` after the first. It leaves the rows alone.
  virtual double log_likelihood(const Tokens& tokens) = 0;

  virtual const Usage& usage() const = 0;
};

std::unique_ptr<Decoder> host_decoder(const Checkpoint& checkpoint, const DecoderOptions& options);
std::unique_ptr<Decoder> cuda_decoder(const Checkpoint& checkpoint, const DecoderOptions& options);

}  // namespace chat
