// shows: Hidden
#include <axial/nn.hpp>

#include "axes.hpp"

void example(const nn::Stacked<nn::Bidirectional<nn::Gru<Hidden, Depth>>>& stacked) {
#ifndef FIXED
  stacked(Data<Batch, Time, Vocab>());  // mistake
#else
  stacked(Data<Batch, Time, Hidden>());
#endif
}
