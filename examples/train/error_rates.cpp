#include "error_rates.hpp"

#include <axial/distributed.hpp>

#include "axes.hpp"

namespace train {
namespace {

struct Truth : Ragged<Batch> {};

ErrorCounts own_errors(const Learner& learner, const std::vector<Word>& words) {
  std::vector<Symbols> spellings(words.size()), predictions, truths;
  std::transform(words.begin(), words.end(), spellings.begin(), [](const Word& word) { return word.letters; });
  const std::vector<Symbols> said = pronounce_all(learner, spellings);
  for (std::size_t i = 0; i < words.size(); ++i) {
    truths.insert(truths.end(), words[i].pronunciations.begin(), words[i].pronunciations.end());
    predictions.resize(truths.size(), said[i]);
  }
  const std::vector<std::int64_t> distances = to_vector(dist::local<Batch>(
      edit_distance<Time, Truth>(ragged<Phoneme, Time>(predictions), ragged<Phoneme, Truth>(truths))));

  ErrorCounts counts;
  auto first = distances.begin();
  for (const Word& word : words) {
    const auto last = first + static_cast<std::ptrdiff_t>(word.pronunciations.size());
    const auto nearest = std::min_element(first, last);
    counts.edits += *nearest;
    counts.phonemes += word.pronunciations[nearest - first].size();
    counts.wrong_words += *nearest > 0 ? 1 : 0;
    ++counts.words;
    first = last;
  }
  return counts;
}

}  // namespace

std::vector<Symbols> pronounce_all(const Learner& learner, const std::vector<Symbols>& words) {
  constexpr std::size_t batch_size = 128;
  std::multimap<std::size_t, std::size_t> by_length;
  for (std::size_t i = 0; i < words.size(); ++i) by_length.emplace(words[i].size(), i);
  std::vector<Symbols> said(words.size());
  for (auto next = by_length.begin(), done = next; next != by_length.end();) {
    std::vector<Symbols> batch;
    for (; next != by_length.end() && batch.size() < batch_size; ++next) batch.push_back(words[next->second]);
    for (Symbols& phonemes : learner.pronounce(batch)) said[done++->second] = std::move(phonemes);
  }
  return said;
}

ErrorCounts count_errors(const Learner& learner, const std::vector<Word>& words, const Job& job) {
  std::vector<Word> own;
  for (std::size_t i = job.mesh.rank(); i < words.size(); i += job.mesh.size()) own.push_back(words[i]);
  ErrorCounts counts = own_errors(learner, own);
  for (std::size_t* count : {&counts.edits, &counts.phonemes, &counts.wrong_words, &counts.words})
    *count = item(all_reduce(job.mesh, full<std::int64_t>(Shape<>{}, *count)));
  return counts;
}

}  // namespace train
