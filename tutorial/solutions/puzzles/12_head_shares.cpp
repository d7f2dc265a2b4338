#include "../../puzzle.hpp"

Data<Batch, Time, Hidden> head_shares(const Data<Batch, Time, Hidden>& x) {
  return merge_as<Hidden, Heads, Depth>(softmax<Depth>(split<Hidden, Heads, Depth>(x)));
}
