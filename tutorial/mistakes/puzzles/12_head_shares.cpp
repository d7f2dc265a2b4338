// The first part varies slowest, so these heads are interleaved.
#include "../../puzzle.hpp"

Data<Batch, Time, Hidden> head_shares(const Data<Batch, Time, Hidden>& x) {
  return merge_as<Hidden, Depth, Heads>(softmax<Depth>(split<Hidden, Depth, Heads>(x)));
}
