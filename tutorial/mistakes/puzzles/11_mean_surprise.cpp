// A mean of means gives the words of a short sentence more weight.
#include "../../puzzle.hpp"

Data<> mean_surprise(const Data<Batch, Time, Vocab>& logits, const Labels<Vocab, Batch, Time>& words) {
  return -mean<Batch>(mean<Time>(gather(log_softmax<Vocab>(logits), words)));
}
