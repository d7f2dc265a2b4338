// Look up each word's row of the table, and add up the rows of each sentence. The padding holds ids that do not exist.
//
// The table [[1, 2], [10, 20]] and the sentence [1, 0, 1] give [21, 42].
#include "../puzzle.hpp"  // It declares the axes.

Data<Batch, Channel> bag_of_words(const Data<Vocab, Channel>& table, const Labels<Vocab, Batch, Time>& words) {
  not_written(table, words);  // Replace this line.
}
