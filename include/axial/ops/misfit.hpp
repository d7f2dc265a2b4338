// The last overload of each operation. It takes the calls that no other fits, such as `softmax(x)` and `sum(x, 1)`, and
// says how to write them. Every argument reaches it by a conversion, so any other candidate wins, a user's own too.
#pragma once

#include <axial/tensor/scalar.hpp>

namespace axial::detail {

/// Whether a call that starts with an `X` is meant for Axial. For one that makes a tensor, sizes and values count too.
template <class X, bool Makes>
inline constexpr bool starts_call_v = is_operand_v<X> || is_shape_v<X> ||
                                      (Makes && (is_scalar_v<X> || std::is_pointer_v<X>));
template <class X, bool Makes>
inline constexpr bool starts_call_v<std::vector<X>, Makes> = starts_call_v<X, Makes>;

/// Its constructors raise the error, as a compiler instantiates them only for the overload that it chooses.
template <class Operation, bool Makes>
struct Misfit {
  template <class X, std::enable_if_t<starts_call_v<X, Makes>, int> = 0>
  AXIAL_RAISES Misfit(const X& /*x*/) {
    (void)sizeof(errors::BadCall<Operation, mp_if_c<is_error_v<shape_t<X>>, X, shape_t<X>>>);
  }
  template <class X, std::enable_if_t<starts_call_v<X, Makes>, int> = 0>
  AXIAL_RAISES Misfit(std::initializer_list<X> /*xs*/) {
    (void)sizeof(errors::BadCall<Operation, std::initializer_list<X>>);
  }
};

/// A call that spells out the type of an operand, as in `&relu<const X&>`, must find one function only.
template <class Operation, bool Makes, class... Named>
struct MisfitOf
    : std::enable_if<!((is_operand_v<Plain<Named>> || is_shape_v<Plain<Named>>) || ...), Misfit<Operation, Makes>> {};

}  // namespace axial::detail

// clang-format off
#define AXIAL_MISFIT_ARGUMENTS \
  detail::AnyArgument = {}, detail::AnyArgument = {}, detail::AnyArgument = {}, detail::AnyArgument = {}, \
  detail::AnyArgument = {}, detail::AnyArgument = {}
/// These are never defined. The parentheses keep a program's macro, such as `isnan(x)`, from the name.
#define AXIAL_MISFIT(name, makes) \
  template <class... Named> \
  AXIAL_ANSWER(name) (name)(typename detail::MisfitOf<detail::op::name##_tag, makes, Named...>::type, AXIAL_MISFIT_ARGUMENTS); \
  template <int, int...> \
  AXIAL_ANSWER(name) (name)(detail::Misfit<detail::op::name##_tag, makes>, AXIAL_MISFIT_ARGUMENTS);
// clang-format on

namespace axial {

#define AXIAL_USAGE(kind, name, usage) AXIAL_MISFIT_##kind(name)
#define AXIAL_MISFIT_core(name) AXIAL_MISFIT(name, false)
#define AXIAL_MISFIT_maker(name) AXIAL_MISFIT(name, true)
#define AXIAL_MISFIT_more(name)
#define AXIAL_MISFIT_serving(name)
#include <axial/rules/usage.inc>
#undef AXIAL_USAGE
#undef AXIAL_MISFIT_core
#undef AXIAL_MISFIT_maker
#undef AXIAL_MISFIT_more
#undef AXIAL_MISFIT_serving

}  // namespace axial
