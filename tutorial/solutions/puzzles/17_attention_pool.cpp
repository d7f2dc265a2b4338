#include "../../puzzle.hpp"

Data<Batch, Channel> attention_pool(const Data<Batch, Time, Channel>& x, const Data<Channel>& query) {
  return dot<Time>(softmax<Time>(dot<Channel>(x, query)), x);
}
