#include <axial/backend/scalar_math.hpp>
#include <cmath>

const float axial::detail::scalar_math::minus_infinity = -HUGE_VALF;

double axial::detail::scalar_math::reentrant_lgamma(double a) {
  int sign = 0;
  return lgamma_r(a, &sign);
}
