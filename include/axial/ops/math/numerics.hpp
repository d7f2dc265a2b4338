// Quantisation, and the check for NaN and infinities.
#pragma once

#include <axial/ops/math/reduce.hpp>
#include <axial/tensor/transfer.hpp>
#include <string_view>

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

/// Throws `Error` if a valid entry is NaN or infinite; the message calls the tensor `name`. Gives a view of `x`, or a
/// tensor for an rvalue tensor.
template <class X, detail::if_shaped<X> = 0>
auto check_numerics(X&& x, [[maybe_unused]] std::string_view name = "the tensor") {
  using Rule = detail::FirstError<detail::Dense<X>, detail::OfKind<element_t<X>, detail::fn::Floats>>;
  const detail::AsOne<X> one(__func__);
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, x);
  } else {
    const auto is_finite = axial::eval(axial::abs(axial::lazy(x)) < std::numeric_limits<float>::infinity());
    if (!detail::is_traced_v<space_t<X>> && !axial::item(axial::all<AllAxes>(is_finite))) {
      std::int64_t nans = 0;
      std::int64_t infinities = 0;
      for (const auto value : axial::to_vector(x)) {
        nans += std::isnan(static_cast<double>(value)) ? 1 : 0;
        infinities += std::isinf(static_cast<double>(value)) ? 1 : 0;
      }
      detail::fail<Error>("check_numerics", {std::string(name).c_str(), " ", axial::to_string(x.shape()).c_str(),
                                             " holds ", nans, " NaN and ", infinities, " infinite entries"});
    }
    return detail::reshaped(std::forward<X>(x), x.shape(), detail::strides_of(x));
  }
}

}  // namespace axial
