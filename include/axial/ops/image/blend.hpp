// Linear interpolation between two neighbours.
#pragma once

#include <axial/ops/math/reduce.hpp>

namespace axial::detail {

/// The expression `weight` of the way from the expression `a` to `b`. The weight is at least 0 and below 1. At 0, `b`
/// takes no part.
template <class A, class B, class Weight>
auto blended(const A& a, const B& b, const Weight& weight) {
  return a * (1 - weight) + detail::weighted(b, weight);
}

}  // namespace axial::detail
