// Resampling, one axis at a time. Each sequence is resampled by itself.
#pragma once

#include <axial/backend/host/resampling.hpp>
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

/// The points for sequences of these `lengths`. The weights of `Nearest` are 0, and the others stay below 1 when they
/// are rounded to `type`.
Resampling resampling(Signature axis, const std::vector<std::int64_t>& lengths, const Stretch& stretch,
                      const Nearest& method, kernels::Type type);
Resampling resampling(Signature axis, const std::vector<std::int64_t>& lengths, const Stretch& stretch,
                      const Bilinear& method, kernels::Type type);

/// The entry at or before each point, or else that at or after it.
PickTable picks_near(const Resampling& lists, const std::vector<std::int64_t>& lengths, std::int64_t size, bool after);
Lists<double> weights_of(const Resampling& lists, const std::vector<std::int64_t>& lengths);

template <class A, class S, class X>
TensorLike<X, S> resampled_on_host(const char* operation, const X& x, S shape, const Resampling& lists) {
  constexpr int axis = axis_position_v<X, A>;
  auto out = detail::uninitialized<element_t<X>, Host>(operation, std::move(shape));
  // Both shapes have their axes at the same positions.
  kernels::cpu::Resample call{detail::domain(out.shape()),
                              axis,
                              detail::operand<AxesOf<S>>(operation, out),
                              detail::operand<AxesOf<X>>(operation, x),
                              {}};
  call.from = {axial::size<A>(x), call.in.strides[axis],
               lengths_operand(detail::source_for<AxesOf<X>>(x.shape()), axis)};
  kernels::cpu::run(call, lists);
  return out;
}

/// The result has elements of `T`, which only `Bilinear` may choose.
template <class A, class To, class T, class X, class Method>
auto resampled(const X& x, const Method& method, const Stretch& stretch) {
  const char* const operation = "resize";
  using Plan = Picking<shape_t<X>, A, To>;
  constexpr bool is_nearest = std::is_same_v<Method, Nearest>;
  constexpr bool is_on_host = std::is_same_v<space_t<X>, Host>;
  const std::int64_t size = stretch.new_length(&signature_of<A>, axial::size<A>(x));
  const std::vector<std::int64_t> lengths = Plan::lengths(x.shape());
  const Resampling lists = resampling(&signature_of<A>, lengths, stretch, method, kernel_type<T>);
  const auto shape = Plan::shape(operation, x.shape(), lists.counts, nullptr, size);
  if constexpr (is_on_host && std::is_floating_point_v<element_t<X>>) {
    if constexpr (is_nearest)
      return detail::resampled_on_host<A>(operation, x, shape, lists);
    else
      return detail::narrowed<T>(detail::resampled_on_host<A>(operation, x, shape, lists));
  } else if constexpr (is_nearest) {
    return Plan::take(operation, x, shape, picks_near(lists, lengths, size, false));
  } else if constexpr (is_on_host) {
    return detail::narrowed<T>(detail::resampled_on_host<A>(operation, axial::cast<float>(x), shape, lists));
  } else {
    const auto below = Plan::take(operation, x, shape, picks_near(lists, lengths, size, false));
    const auto above = Plan::take(operation, x, shape, picks_near(lists, lengths, size, true));
    const auto weight = axial::lazy(
        Plan::template table<kernels::Computed<T>, space_t<X>>(operation, shape, weights_of(lists, lengths)));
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
