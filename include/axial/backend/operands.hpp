// What a backend may ask of the typed operands that follow a call.
#pragma once

#include <axial/backend/space.hpp>
#include <axial/shape/queries.hpp>

namespace axial {

struct Host;

namespace detail {

/// The defaults serve shapes and `Invalid`.
template <class X>
struct Traits {
  using Element = float;
  using Space = Host;
};

}  // namespace detail

/// The element type of a tensor, view or expression, without `const`.
template <class X>
using element_t = typename detail::Traits<detail::Plain<X>>::Element;

template <class X>
using space_t = typename detail::Traits<detail::Plain<X>>::Space;

namespace detail {

/// What kernels see of `T`.
template <class T>
using Stored = mp_if_c<is_index_v<T>, std::int64_t, T>;

template <class T>
inline constexpr kernels::Type kernel_type = kernels::type_of<Stored<T>>;

template <class T>
inline constexpr bool is_float_v = kernels::is_float(kernel_type<T>);
template <class T>
inline constexpr bool is_integer_v = std::is_integral_v<T> && !std::is_same_v<T, bool>;

/// What types tell of an operand: its list of axes, and whether it is dense in their order and aligned.
template <bool IsDense, class Axes>
struct Arrangement {};

template <class X>
struct ArrangementsImpl {
  using type = mp_list<Arrangement<true, AxesOf<X>>>;
};

/// One for each kernel operand that `Xs...` stand for.
template <class... Xs>
using Arrangements = mp_append<typename ArrangementsImpl<Xs>::type...>;

/// The axes of the list `Some` as a set of positions in the list `Axes`.
template <class Axes, class Some>
inline constexpr kernels::Axes axis_set = Places<Some, Axes>::bits;

kernels::Domain to_domain(const Dims& dims);

}  // namespace detail
}  // namespace axial
