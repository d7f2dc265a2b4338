// Linear interpolation between two neighbours.
#pragma once

#include <axial/ops/math/elementwise.hpp>
#include <axial/ops/math/operators.hpp>

namespace axial::detail {

/// The expression `weight` of the way from the expression `a` to `b`. The weight is at least 0 and below 1. At 0, `b`
/// takes no part: as a factor, that would turn its infinity into NaN.
template <class A, class B, class Weight>
auto blended(const A& a, const B& b, const Weight& weight) {
  return axial::where(weight == 0, a, a * (1 - weight) + b * weight);
}

}  // namespace axial::detail
