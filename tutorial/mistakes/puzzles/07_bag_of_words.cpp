// A padding id of 0 can be looked up, but its row then counts.
#include "../../puzzle.hpp"

Data<Batch, Channel> bag_of_words(const Data<Vocab, Channel>& table, const Labels<Vocab, Batch, Time>& words) {
  return sum<Time>(gather(table, fill_padding(words, Index<Vocab>{0})));
}
