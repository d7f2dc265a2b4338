// The state of an LSTM has two parts.
// shows: LstmState
#include <axial/nn.hpp>

#include "axes.hpp"

void example(const nn::Lstm<Hidden, Depth>& lstm, const Data<Batch, Time, Hidden>& x, const Data<Batch, Depth>& h) {
#ifndef FIXED
  lstm(x, h);  // mistake
#else
  lstm(x, nn::LstmState{h, h});
#endif
}
