// Which examples each step learns from.
#pragma once

#include <numeric>

#include "dictionary.hpp"
#include "recipe.hpp"

namespace train {

/// The letters of some words, and the phonemes of each.
struct Examples {
  std::vector<Symbols> letters, phonemes;

  void add(const Example& example) {
    letters.push_back(example.letters);
    phonemes.push_back(example.phonemes);
  }

  /// The consecutive words that one of so many `ranks` learns from. All wait for the slowest, so each gets about the
  /// same work, and not the same number of words.
  Examples part(std::size_t rank, std::size_t ranks) const {
    // The encoder does about twice the decoder's arithmetic for a symbol.
    const auto work_of = [&](std::size_t word) { return 2 * letters[word].size() + phonemes[word].size() + 1; };
    std::size_t all = 0, before = 0;
    for (std::size_t word = 0; word < letters.size(); ++word) all += work_of(word);
    Examples own;
    for (std::size_t word = 0; word < letters.size(); before += work_of(word++)) {
      if ((before + work_of(word) / 2) * ranks / all == rank) own.add({letters[word], phonemes[word]});
    }
    return own;
  }
};

/// Goes through all examples again and again, each time in another order. A batch depends only on the recipe and its
/// step, so a checkpoint needs no state of this.
class Batches {
 public:
  Batches(const std::vector<Example>& examples, const Recipe& recipe) : examples_(examples), recipe_(recipe) {}

  Examples operator()(std::size_t step) {
    Examples batch;
    for (std::size_t i = step * recipe_.batch_size; i < (step + 1) * recipe_.batch_size; ++i) {
      if (order_.empty() || epoch_ != i / examples_.size()) shuffle(i / examples_.size());
      batch.add(examples_[order_[i % examples_.size()]]);
    }
    return batch;
  }

 private:
  /// `std::shuffle` differs between standard libraries.
  void shuffle(std::size_t epoch) {
    epoch_ = epoch;
    order_.resize(examples_.size());
    std::iota(order_.begin(), order_.end(), 0);
    const std::uint64_t key = mixed(mixed(recipe_.seed) + epoch);
    for (std::size_t i = 1; i < order_.size(); ++i) std::swap(order_[i], order_[mixed(key + i) % (i + 1)]);
  }

  const std::vector<Example>& examples_;
  Recipe recipe_;
  std::size_t epoch_ = 0;
  std::vector<std::size_t> order_;
};

}  // namespace train
