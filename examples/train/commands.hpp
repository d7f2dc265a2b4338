// What the program does. All ranks call each of these. Only the first needs the folder of the run.
#pragma once

#include <optional>

#include "learner.hpp"

namespace train {

struct Options {
  Job job;
  std::string dictionary, out;
  /// Without them, a new run takes the recipe's, and a resumed one its own.
  std::optional<std::size_t> steps, seed;
  std::size_t stop_after = SIZE_MAX;
  std::size_t save_every = 250;
  std::size_t threads = 1024;
  bool resumes = false;
  bool overwrites = false;
  std::unique_ptr<Learner> (*make_learner)(const Alphabets&, const Recipe&, const Job&) = host_learner;

  std::string checkpoint() const { return out + "/checkpoint.safetensors"; }
};

/// Trains, and prints the plot and the error rates. Gives the signal that stopped it after a checkpoint, or else 0.
int run_training(const Options& options);

/// Prints the error rates of the checkpoint.
void evaluate(const Options& options);

/// Prints each word with its phonemes.
void say(const Options& options, const std::vector<std::string>& words);

}  // namespace train
