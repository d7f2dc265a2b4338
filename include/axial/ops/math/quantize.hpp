// Floats as scaled integers, and back.
#pragma once

#include <axial/ops/math/reduce.hpp>

namespace axial {
namespace detail {

/// Checks a scale or zero point for `X`: a number, or a tensor of `T` that fits it.
template <class X, class T, class Parameter>
using Quantizes = FirstError<Dense<X>, Fits<ExtentOf<Parameter>, shape_t<X>>,
                             mp_if_c<is_operand_v<Parameter>, SameSpace<X, Parameter>, Ok>,
                             typename HasElement<T>::template fn<Parameter>>;

/// A parameter whose elements are `T`, in the type `Real`.
template <class Real, class T, class Parameter>
auto as_real([[maybe_unused]] const char* operation, const Parameter& parameter) {
  if constexpr (is_operand_v<Parameter>)
    return axial::cast<Real>(axial::lazy(parameter));
  else
    return static_cast<Real>(detail::to_element<kernels::Computed<T>>(operation, parameter));
}

/// A float that holds both `T` and the integer `Q`.
template <class T, class Q>
using RealFor = mp_if_c<sizeof(Q) == 1, kernels::Computed<T>, double>;

}  // namespace detail

/// `round(x / scale) + zero_point` as the integer `Q`, saturating. Each parameter is a number, or a tensor with some
/// of the axes of `x`: the scale with its element type, and the zero point with `Q`.
template <class Q = std::uint8_t, class X, class Scale, class Zero = int, detail::if_shaped<X> = 0>
auto quantize(const X& x, const Scale& scale, const Zero& zero_point = 0) {
  using T = element_t<X>;
  using Rule = detail::FirstError<detail::Dense<X>, detail::OfKind<T, detail::fn::Floats>,
                                  detail::Storable<Q, space_t<X>>, detail::OfKind<Q, detail::Integers>,
                                  detail::Quantizes<X, T, Scale>, detail::Quantizes<X, Q, Zero>>;
  const detail::AsOne<X, Scale, Zero> one(__func__);
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X, Scale, Zero>), __func__, x, scale, zero_point);
  } else {
    using Real = detail::RealFor<T, Q>;
    const auto steps = axial::round(axial::cast<Real>(axial::lazy(x)) / detail::as_real<Real, T>("quantize", scale));
    return axial::eval(axial::cast<Q>(steps + detail::as_real<Real, Q>("quantize", zero_point)));
  }
}

/// `(x - zero_point) * scale` as the float `T`.
template <class T = float, class X, class Scale, class Zero = int, detail::if_shaped<X> = 0>
auto dequantize(const X& x, const Scale& scale, const Zero& zero_point = 0) {
  using Q = element_t<X>;
  using Rule =
      detail::FirstError<detail::Dense<X>, detail::OfKind<Q, detail::Integers>, detail::OfKind<T, detail::fn::Floats>,
                         detail::Quantizes<X, T, Scale>, detail::Quantizes<X, Q, Zero>>;
  const detail::AsOne<X, Scale, Zero> one(__func__);
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X, Scale, Zero>), __func__, x, scale, zero_point);
  } else {
    using Real = detail::RealFor<T, Q>;
    const auto steps = axial::cast<Real>(axial::lazy(x)) - detail::as_real<Real, Q>("dequantize", zero_point);
    return axial::eval(axial::cast<T>(steps * detail::as_real<Real, T>("dequantize", scale)));
  }
}

}  // namespace axial
