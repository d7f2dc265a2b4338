// A checkpoint must find each tensor in its result.
// shows: vector
#include <axial/grad.hpp>

#include "axes.hpp"

void example(const Data<Depth>& x) {
#ifndef FIXED
  checkpoint([](const auto& y) { return std::vector{exp(y), log(y)}; }, x);  // mistake
#else
  checkpoint([](const auto& y) { return std::tuple(exp(y), log(y)); }, x);
#endif
}
