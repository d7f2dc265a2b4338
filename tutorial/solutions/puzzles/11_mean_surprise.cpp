#include "../../puzzle.hpp"

Data<> mean_surprise(const Data<Batch, Time, Vocab>& logits, const Labels<Vocab, Batch, Time>& words) {
  return -mean<Batch, Time>(gather(log_softmax<Vocab>(logits), words));
}
