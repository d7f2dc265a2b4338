#pragma once

#include <axial/axial.hpp>

#include "common/ranks.hpp"
#include "dictionary.hpp"
#include "recipe.hpp"

namespace train {

using namespace axial;

using examples::Ranks;

/// This rank's words of a batch. A process alone has them all.
using Words = dist::Shard<Batch, Ranks>;

/// The two alphabets.
struct Letter : Dynamic {};
struct Phoneme : Dynamic {};

/// A word's letters lie along `Spelling`, and its phonemes along `Time`. Each word has its own length in both.
struct Spelling : Ragged<Batch>, TimeRole {};

/// The same without padding, one word behind another. A batch then takes half the memory.
using AllLetters = Packed<Words, Spelling>;
using AllPhonemes = Packed<Words, Time>;

struct Position : Static<most_symbols + 1> {};
struct Hidden : Static<width>, FeatureRole {};
struct Heads : Static<head_count> {};
struct Depth : Static<width / head_count> {};
struct Inner : Static<inner_width>, FeatureRole {};

/// What comes before a word's first phoneme, and after its last.
inline constexpr Index<Phoneme> boundary{0};

/// One sequence along `Along` for each of the `words`.
template <class Kind, class Along, class Space = Host>
Tensor<Index<Kind>, Space, Words, Along> ragged(const std::vector<Symbols>& words) {
  std::vector<std::int64_t> counts(words.size());
  std::transform(words.begin(), words.end(), counts.begin(), [](const Symbols& word) { return word.size(); });
  const Shape<Words, Along> shape{Size<Words>{words.size()}, Lengths<Along>{counts}};
  Symbols padded;
  for (const Symbols& word : words) {
    padded.insert(padded.end(), word.begin(), word.end());
    padded.resize(padded.size() + size<Along>(shape) - word.size());
  }
  return from_values<Index<Kind>, Space>(shape, padded);
}

}  // namespace train
