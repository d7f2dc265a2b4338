// scatter keeps one of the updates with the same id. scatter_add would count them.
#include "../../puzzle.hpp"

Data<Batch, Vocab> word_counts(const Labels<Vocab, Batch, Time>& words, const Shape<Vocab>& vocabulary) {
  return scatter(Shape<Batch, Vocab>{words.shape(), vocabulary}, words, ones(words.shape()));
}
