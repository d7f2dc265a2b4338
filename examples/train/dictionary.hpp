// A pronouncing dictionary, and its split into words to learn and words to test.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace train {

/// Letters or phonemes, by their numbers in an `Alphabet`.
using Symbols = std::vector<std::int64_t>;

/// Symbols, numbered from 1 in sorted order. 0 is the boundary before and after a word.
class Alphabet {
 public:
  Alphabet() = default;
  /// From its `text()`.
  explicit Alphabet(const std::string& text);

  /// With the boundary.
  std::size_t size() const { return symbols_.size() + 1; }
  /// 0 if it has no such symbol.
  std::int64_t number_of(const std::string& symbol) const;

  /// All symbols, or these, with spaces between them.
  std::string text() const;
  std::string text_of(const Symbols& numbers) const;

 private:
  std::vector<std::string> symbols_;
};

/// What a model can read and write.
struct Alphabets {
  Alphabet letters, phonemes;
  /// The number of letters in the longest word that it learns.
  std::size_t longest_word = 0;

  /// The letters of `word`, in any case. Throws `std::runtime_error` unless the model can read it.
  Symbols spell(const std::string& word) const;
};

/// A word with one of its pronunciations.
struct Example {
  Symbols letters, phonemes;
};

struct Word {
  Symbols letters;
  std::vector<Symbols> pronunciations;
};

struct Dictionary {
  Alphabets alphabets;
  /// Each pronunciation of nine tenths of the words, in the order of the words.
  std::vector<Example> training;
  /// The others. A hash of its letters decides whether a word is among them.
  std::vector<Word> held_out;
  /// It depends on the entries, and not on how the file spells them.
  std::string fingerprint;
};

/// Reads lines such as `tomato(2) T AH M AA T OW`. Throws `std::runtime_error` with the line of a bad one.
Dictionary read_dictionary(const std::string& path);

/// SplitMix64's finaliser.
constexpr std::uint64_t mixed(std::uint64_t x) {
  x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9;
  x = (x ^ (x >> 27)) * 0x94D049BB133111EB;
  return x ^ (x >> 31);
}

}  // namespace train
