// Five entries make no pairs.
// shows: Feature
#include <axial/nn.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time, Feature<5>>& x) {
#ifndef FIXED
  rope<Time, Feature<5>>(x);  // mistake
#else
  rope<Time, Sliced<Feature<5>, 0, 4>>(slice<Feature<5>, 0, 4>(x));
#endif
}
