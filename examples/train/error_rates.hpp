// How well a model pronounces words that it has not learned.
#pragma once

#include "learner.hpp"

namespace train {

/// A prediction counts against the nearest of its word's pronunciations, or the first of several as near.
struct ErrorCounts {
  /// The edit distances, and the lengths of those pronunciations.
  std::size_t edits = 0, phonemes = 0;
  std::size_t wrong_words = 0, words = 0;
};

/// `learner.pronounce`, in batches of words that have about one length.
std::vector<Symbols> pronounce_all(const Learner& learner, const std::vector<Symbols>& words);

/// The ranks share the `words` out, and each gets the counts of all.
ErrorCounts count_errors(const Learner& learner, const std::vector<Word>& words, const Job& job);

}  // namespace train
