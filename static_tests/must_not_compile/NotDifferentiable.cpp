// Quantised weights cannot take small steps.
// shows: QuantizedLinear
#include <axial/grad.hpp>

#include "axes.hpp"

#ifndef FIXED
using Layer = nn::QuantizedLinear<Hidden, Vocab>;
#else
using Layer = nn::Linear<Hidden, Vocab>;
#endif

void example(const Layer& layer, const Data<Hidden>& x) {
  grad([](const auto& own, const auto& y) { return sum<Vocab>(own(y)); }, layer, x);  // mistake
}
