// Quantised weights cannot take small steps.
// shows: QuantizedLinear
#include <axial/grad.hpp>

#include "axes.hpp"

#ifndef FIXED
void example(const nn::QuantizedLinear<Hidden, Vocab>& layer, const Data<Hidden>& x) {
#else
void example(const nn::Linear<Hidden, Vocab>& layer, const Data<Hidden>& x) {
#endif
  grad([](const auto& own, const auto& y) { return sum<Vocab>(own(y)); }, layer, x);  // mistake
}
