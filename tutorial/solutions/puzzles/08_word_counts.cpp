#include "../../puzzle.hpp"

Data<Batch, Vocab> word_counts(const Labels<Vocab, Batch, Time>& words, const Shape<Vocab>& vocabulary) {
  return sum<Time>(one_hot(words, vocabulary));
}
