// Resampling, one axis at a time. Each sequence is resampled by itself.
#pragma once

#include <axial/ops/image/blend.hpp>
#include <axial/ops/index/pick.hpp>
#include <axial/ops/math/reduce.hpp>

namespace axial {

/// Where the new position `i` lies among the old ones, for a stretch by `factor`.
enum class Grid : std::uint8_t {
  half_pixel,     // (i + 0.5) / factor - 0.5
  align_corners,  // the first and last positions coincide
  asymmetric,     // i / factor
};

enum class Rounding : std::uint8_t { half_down, half_up, down, up };

/// Takes the entry at the rounded position.
struct Nearest {
  Grid grid = Grid::half_pixel;
  Rounding rounding = Rounding::half_up;
};

/// Interpolates between the two neighbours along each resized axis.
struct Bilinear {
  Grid grid = Grid::half_pixel;
};

namespace detail {

/// A new size for every sequence, or else a factor for each one's length.
struct Stretch {
  std::int64_t size;
  double factor;

  /// Throws unless the stretch is possible.
  std::int64_t new_length(Signature axis, std::int64_t length) const;
};

void check_factor(Signature axis, double factor);

/// The old position of each new entry, between 0 and the last.
Lists<double> sample_points(Signature axis, const std::vector<std::int64_t>& lengths, const Stretch& stretch,
                            Grid grid);
Picks rounded_points(const Lists<double>& points, Rounding rounding);
/// Each stays below 1 when it is rounded to `type`.
Lists<double> fractions_of(Lists<double> points, kernels::Type type);

/// The result has elements of `T`, which only `Bilinear` may choose.
template <class A, class To, class T, class X, class Method>
auto resampled(const X& x, const Method& method, const Stretch& stretch) {
  const char* const operation = "resize";
  using Plan = Picking<shape_t<X>, A, To>;
  const std::int64_t size = stretch.new_length(&signature_of<A>, axial::size<A>(x));
  const Lists<double> points = sample_points(&signature_of<A>, Plan::lengths(x.shape()), stretch, method.grid);
  if constexpr (std::is_same_v<Method, Nearest>) {
    return Plan::take(operation, x, rounded_points(points, method.rounding), size);
  } else {
    const auto below = Plan::take(operation, x, rounded_points(points, Rounding::down), size);
    const auto above = Plan::take(operation, x, below.shape(), rounded_points(points, Rounding::up));
    const auto weight = axial::lazy(Plan::template table<kernels::Computed<T>, space_t<X>>(
        operation, below.shape(), fractions_of(points, kernel_type<T>)));
    return axial::eval(axial::cast<T>(detail::blended(detail::widened(below), detail::widened(above), weight)));
  }
}

/// Only the last axis rounds its result to `T`.
template <class T, class X, class Method, class A, class... Rest>
TensorOf<T, space_t<X>, shape_t<X>> resampled_to(const X& x, const Method& method, Size<A> size, Size<Rest>... rest) {
  if constexpr (sizeof...(Rest) == 0) {
    return detail::resampled<A, A, T>(x, method, {size.value, -1});
  } else {
    return detail::resampled_to<T>(detail::resampled<A, A, kernels::Computed<T>>(x, method, {size.value, -1}), method,
                                   rest...);
  }
}

template <class X, class Method, class A>
using Resamples =
    FirstError<Childless<shape_t<X>, A>,
               Require<mp_contains<mp_list<Nearest, Bilinear>, Method>::value, errors::BadResampling<Method>>,
               OfKind<element_t<X>, mp_if<std::is_same<Method, Nearest>, fn::Anything, fn::Floats>>>;

}  // namespace detail

/// Resamples run-time axes to new sizes, with `Nearest{}` or `Bilinear{}`. Every sequence is stretched to the full
/// size.
template <class X, class Method, class... Axes, detail::if_shaped<X> = 0>
auto resize(const X& x, const Method& method, [[maybe_unused]] Size<Axes>... sizes) {
  using Rule =
      detail::FirstError<detail::AllPresent<detail::Dense<X>, detail::mp_list<Axes...>>,
                         detail::Require<(sizeof...(Axes) > 0), errors::NoAxisNamed<shape_t<X>>>,
                         rules::ResizeAtRunTime<detail::Dense<X>, Axes>..., detail::Resamples<X, Method, Axes>...>;
  const detail::AsOne<X, Method> one(__func__);
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X, Method>), __func__, x, method);
  else
    return detail::resampled_to<element_t<X>>(x, method, sizes...);
}

/// Resamples any axis `A` to `To`, which is static, or else has a `Size`.
template <class A, class To, class X, class Method, class... Sized, detail::if_shaped<X> = 0>
auto resize_as(const X& x, const Method& method, [[maybe_unused]] Size<Sized>... size) {
  using Rule = detail::FirstError<rules::Resize<detail::Dense<X>, A, To>, rules::Construct<Shape<To>, Size<Sized>...>,
                                  detail::Resamples<X, Method, A>>;
  const detail::AsOne<X, Method> one(__func__);
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X, Method>), __func__, x, method);
  else
    return detail::resampled<A, To, element_t<X>>(x, method, {axial::size<To>(Shape<To>{size...}), -1});
}

/// Resamples each sequence to `Factor` times its length, along `Affine<A, Factor, 0>`.
template <class A, int Factor, class X, class Method, detail::if_shaped<X> = 0>
auto resize_by(const X& x, const Method& method) {
  using Rule = detail::FirstError<rules::Tile<detail::Dense<X>, A, Factor>, detail::Resamples<X, Method, A>>;
  const detail::AsOne<X, Method> one(__func__);
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X, Method>), __func__, x, method);
  else
    return detail::resampled<A, rules::AffineOf<A, Factor, 0>, element_t<X>>(x, method, {0, Factor});
}

/// The same for any factor along a run-time axis, which keeps its name. The lengths are rounded down.
template <class A, class X, class Method, detail::if_shaped<X> = 0>
auto resize_by(const X& x, const Method& method, [[maybe_unused]] double factor) {
  using Rule = detail::FirstError<rules::ResizeAtRunTime<detail::Dense<X>, A>, detail::Resamples<X, Method, A>>;
  const detail::AsOne<X, Method> one(__func__);
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X, Method>), __func__, x, method);
  } else {
    detail::check_factor(&detail::signature_of<A>, factor);
    return detail::resampled<A, A, element_t<X>>(x, method, {0, factor});
  }
}

}  // namespace axial
