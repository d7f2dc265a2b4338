// The formula types that a `Formula` stands for.
#pragma once

#include <axial/backend/formula.hpp>
#include <boost/mp11/algorithm.hpp>

#include "driver.hpp"

namespace suite {

namespace fn = axial::detail::fn;
using namespace boost::mp11;

template <class Function, class T, class Kind = typename Function::takes>
inline constexpr bool takes_v = std::is_same_v<Kind, fn::Floats>            ? is_float(type_of<T>)
                                : std::is_same_v<Kind, fn::Numbers>         ? !std::is_same_v<T, bool>
                                : std::is_same_v<Kind, fn::IntegersOrBools> ? std::is_integral_v<T>
                                : std::is_same_v<Kind, axial::detail::Integers>
                                    ? std::is_integral_v<T> && !std::is_same_v<T, bool>
                                    : std::is_same_v<Kind, fn::Anything>;

template <class Function>
struct Takes {
  template <class T>
  using fn = mp_bool<takes_v<Function, T>>;
};

template <class Function, class... Ts>
using ScalarResult = decltype(Function::scalar(Ts{}...));

/// `Function` of as many inputs of `T` as it takes.
template <class Function, class T>
using Applied = mp_if<std::is_same<Function, fn::Where>, Apply<Function, Input<bool>, Input<T>, Input<T>>,
                      mp_if<mp_valid<ScalarResult, Function, float>, Apply<Function, Input<T>>,
                            mp_if<mp_valid<ScalarResult, Function, float, float>, Apply<Function, Input<T>, Input<T>>,
                                  Apply<Function, Input<T>, Input<T>, Input<T>>>>>;

template <class From, class To>
using Converted = Apply<mp_if_c<is_short_float(type_of<To>), fn::Round<To>, fn::Convert<To>>, Input<From>>;

/// `where(a < b, c, constant)`, which every type can compute, and exactly.
template <class T>
using Chain = Apply<fn::Where, Apply<fn::Less, Input<T>, Input<T>>, Input<T>, Constant<T>>;

}  // namespace suite
