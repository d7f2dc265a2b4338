// A cast reads one number.
// shows: Width
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Width>& losses, float& total) {
#ifndef FIXED
  total += static_cast<float>(losses);  // mistake
#else
  total += static_cast<float>(sum<Width>(losses));
#endif
}
