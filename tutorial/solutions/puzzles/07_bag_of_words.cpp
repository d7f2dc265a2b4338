#include "../../puzzle.hpp"

Data<Batch, Channel> bag_of_words(const Data<Vocab, Channel>& table, const Labels<Vocab, Batch, Time>& words) {
  return sum<Time>(gather(table, words));
}
