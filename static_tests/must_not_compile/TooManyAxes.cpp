// The rank is at most 12.
// shows: Feature<12>
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Feature<1>, Feature<2>, Feature<3>, Feature<4>, Feature<5>, Feature<6>, Feature<7>, Feature<8>,
                        Feature<9>, Feature<10>, Feature<11>, Feature<12>>& x) {
#ifndef FIXED
  split<Feature<12>, Height, Width>(x, Size<Height>{3});  // mistake
#else
  split<Feature<12>, Height, Width>(merge<Feature<1>, Feature<2>>(x), Size<Height>{3});
#endif
}
