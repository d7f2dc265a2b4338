// The command line of `./dev chat`.
#pragma once

#include <optional>
#include <string>

#include "common/arguments.hpp"
#include "decoder.hpp"

namespace chat {

extern const char* const usage;

/// What has no value was not given.
struct Options {
  std::string model;
  std::optional<std::string> prompt, batch, perplexity, system;
  std::optional<nn::WeightFormat> format;
  std::optional<bool> has_short_cache;
  std::optional<double> temperature, top_p, repetition_penalty;
  std::optional<std::int64_t> top_k;
  std::optional<std::uint64_t> seed;
  std::optional<std::size_t> most_tokens;
  std::size_t width = 8;
  bool cuda = false;
  bool raw = false;
  bool stats = false;
  bool help = false;
};

/// Throws `examples::UsageError`.
Options parse_options(examples::Arguments arguments);

/// The options, with the model's own settings for what they leave open.
SampleOptions sampling_of(const Options& options, const Checkpoint& checkpoint);
DecoderOptions decoding_of(const Options& options, const Checkpoint& checkpoint);

}  // namespace chat
