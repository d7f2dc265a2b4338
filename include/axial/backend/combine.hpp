// How a reduction joins two values, and what it gives for none.
#pragma once

#include <axial/backend/calls.hpp>
#include <axial/backend/functions.hpp>

AXIAL_BEGIN_STRICT_MATH

namespace axial::detail::kernels {

/// `kind` is sum, prod, max or min.
template <class T>
AXIAL_HOST_DEVICE T combine(Reduction kind, T a, T b) {
  switch (kind) {
    case Reduction::sum: return fn::Add::scalar(a, b);
    case Reduction::prod: return fn::Multiply::scalar(a, b);
    case Reduction::max: return fn::Maximum::scalar(a, b);
    default: return fn::Minimum::scalar(a, b);
  }
}

template <class T>
constexpr T identity(Reduction kind) {
  using Limits = std::numeric_limits<T>;
  switch (kind) {
    case Reduction::sum: return T{0};
    case Reduction::prod: return T{1};
    case Reduction::max: return Limits::has_infinity ? static_cast<T>(0 - Limits::infinity()) : Limits::lowest();
    default: return Limits::has_infinity ? Limits::infinity() : Limits::max();
  }
}

template <class Real>
inline constexpr Real minus_infinity = identity<Real>(Reduction::max);

}  // namespace axial::detail::kernels

AXIAL_END_STRICT_MATH
