// Plain numbers as elements and operands.
#pragma once

#include <axial/tensor/diagnosis.hpp>

namespace axial::detail {

template <class U>
inline constexpr bool is_scalar_v = std::is_arithmetic_v<U> || is_float_v<U> || is_index_v<U>;

/// Checks that a `U` can stand for an element of type `T`: any number for a float, and else only an integer.
template <class T, class U>
using Accepts = FirstError<Require<is_scalar_v<U>, errors::NotAnElementType<U>>,
                           Require<std::is_same_v<T, U> || std::is_integral_v<U> || (is_float_v<T> && !is_index_v<U>),
                                   errors::MixedElementTypes<T, U>>>;

[[noreturn]] void fail_on_integer(const char* operation, bool negative, std::uint64_t bits, kernels::Type type);

/// `value` as a `T`. An integer that does not fit throws.
template <class T, class U>
T to_element([[maybe_unused]] const char* operation, U value) {
  if constexpr (std::is_same_v<T, U>) {
    return value;
  } else if constexpr (is_index_v<U>) {
    return value.value;
  } else if constexpr (is_float_v<T>) {
    return static_cast<T>(static_cast<kernels::Computed<U>>(value));
  } else {
    const auto narrowed = static_cast<Stored<T>>(value);
    const bool negative = value <= U{0} && value != U{0};
    const bool narrowed_negative = narrowed <= Stored<T>{0} && narrowed != Stored<T>{0};
    if (static_cast<U>(narrowed) != value || negative != narrowed_negative) {
      fail_on_integer(operation, negative, static_cast<std::uint64_t>(value), kernel_type<T>);
    }
    return T(narrowed);
  }
}

/// One value, passed to a kernel as an operand without axes.
template <class T>
struct Scalar {
  T value;

  Shape<> shape() const { return Shape<>{Unset{}}; }
};

}  // namespace axial::detail
