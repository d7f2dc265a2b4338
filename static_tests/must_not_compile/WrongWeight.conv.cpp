// A convolution's weight without its taps.
// shows: Hidden Vocab Depth
#include <axial/nn.hpp>

#include "axes.hpp"

using Layer = nn::PreparedConv<Hidden, Vocab, SlidingSame<Time, Depth>>;

#ifndef FIXED
void example(const Data<Vocab, Hidden>& weight) {
#else
void example(const Data<Vocab, Hidden, Depth>& weight) {
#endif
  const Layer layer(weight);  // mistake
}
