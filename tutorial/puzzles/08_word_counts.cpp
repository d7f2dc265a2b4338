// Count how often each word of the vocabulary occurs in each sentence.
//
// With 4 words, the sentence [2, 0, 2] gives [1, 0, 2, 0].
#include "../puzzle.hpp"  // It declares the axes.

Data<Batch, Vocab> word_counts(const Labels<Vocab, Batch, Time>& words, const Shape<Vocab>& vocabulary) {
  not_written(words, vocabulary);  // Replace this line.
}
