// The backward pass runs when the local variables are gone.
// shows: lambda
#include <axial/grad.hpp>

#include "axes.hpp"

void example(const Data<Depth>& x) {
  const auto gain = x * 2;
#ifndef FIXED
  checkpoint([&](const auto& y) { return tanh(y * gain); }, x);  // mistake
#else
  checkpoint([](const auto& y, const auto& g) { return tanh(y * g); }, x, gain);
#endif
}
