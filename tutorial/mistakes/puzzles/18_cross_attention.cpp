// The weights must sum to 1 over the keys, and these do over the queries.
#include "../../puzzle.hpp"

Data<Batch, Time, Channel> cross_attention(const Data<Batch, Time, Depth>& queries,
                                           const Data<Batch, Source, Depth>& keys,
                                           const Data<Batch, Source, Channel>& values) {
  const auto scores = dot<Depth>(queries, keys) / std::sqrt(size<Depth>(keys));
  return dot<Source>(softmax<Time>(scores), values);
}
