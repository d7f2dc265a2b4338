#include <axial/backend/scalar_math.hpp>
#include <cmath>

double axial::detail::scalar_math::reentrant_lgamma(double a) {
  int sign = 0;
  return lgamma_r(a, &sign);
}
