// Braced lists of values.
#pragma once

#include <axial/tensor/scalar.hpp>
#include <initializer_list>

namespace axial::detail {

/// An entry of a braced list. It lets `{1, 2.5, nan}` mix its types.
template <class T>
struct Literal {
  T value{};

  template <class U, std::enable_if_t<is_scalar_v<U>, int> = 0>
  AXIAL_RAISES Literal([[maybe_unused]] U number) {
    if constexpr (is_error_v<Accepts<T, U>>)
      (void)sizeof(Accepts<T, U>);
    else
      value = detail::to_element<T>("from_values", number);
  }
};

/// A tensor of these values. transfer.hpp defines it.
template <class T, class Space, class S>
TensorOf<T, Space, S> listed(const S& shape, std::initializer_list<Literal<T>> values);

}  // namespace axial::detail
