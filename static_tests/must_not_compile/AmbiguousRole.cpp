// A shortcut does not guess between two axes.
// shows: FeatureRole Hidden
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Hidden, Feature<4>, Batch>& x) {
#ifndef FIXED
  x.copy_with_feature_last();  // mistake
#else
  x.copy_move_axis<Hidden, -1>();
#endif
}
