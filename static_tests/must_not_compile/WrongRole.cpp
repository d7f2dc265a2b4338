// A feature axis is not spatial.
// shows: Feature
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Time, Hidden>& x) {
#ifndef FIXED
  copy_add_spatial_dim<Feature<3>>(x);  // mistake
#else
  copy_add_feature_dim<Feature<3>>(x);
#endif
}
