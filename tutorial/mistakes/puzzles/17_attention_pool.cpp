// A frame of zeros has the score 0, which still gets a share of the softmax.
#include "../../puzzle.hpp"

Data<Batch, Channel> attention_pool(const Data<Batch, Time, Channel>& x, const Data<Channel>& query) {
  const auto padded = fill_padding(x, 0);
  return dot<Time>(softmax<Time>(dot<Channel>(padded, query)), padded);
}
