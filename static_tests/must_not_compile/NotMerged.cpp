// The heads of an attention go to the next layer as they are.
// shows: Hidden Heads Depth
#include <axial/nn.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time, Heads, Depth>& heads, const nn::Linear<Hidden, Vocab>& output) {
#ifndef FIXED
  output(heads);  // mistake
#else
  output(merge_as<Hidden, Heads, Depth>(heads));
#endif
}
