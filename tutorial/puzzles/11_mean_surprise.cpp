// The mean, over all words of the batch, of minus the log of the probability that the word was given. The probabilities
// are the softmax of the logits. Without any word, the result is 0. Do it without cross_entropy.
//
// The logits [0, 0] for each word give log(2), whatever the words are.
#include "../puzzle.hpp"  // It declares the axes.

Data<> mean_surprise(const Data<Batch, Time, Vocab>& logits, const Labels<Vocab, Batch, Time>& words) {
  not_written(logits, words);  // Replace this line.
}
