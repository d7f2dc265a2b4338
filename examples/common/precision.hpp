// Where the example models run, and in which precision.
#pragma once

#include <axial/axial.hpp>

namespace examples {

/// `cast<T>(x)`, which costs nothing if `x` has that element type already.
template <class T, class X>
auto in_precision(X x) {
  if constexpr (std::is_same_v<axial::element_t<X>, T>)
    return x;
  else
    return axial::cast<T>(x);
}

/// `to<Space>(x)`, which costs nothing if `x` is there already.
template <class Space, class X>
auto in_space(X x) {
  if constexpr (std::is_same_v<axial::space_t<X>, Space>)
    return x;
  else
    return axial::to<Space>(x);
}

}  // namespace examples
