// Diagonals, bands and triangles.
#pragma once

#include <axial/ops/create.hpp>
#include <axial/ops/index/gather.hpp>
#include <axial/ops/math/elementwise.hpp>
#include <axial/rules/insert.hpp>

namespace axial {
namespace detail {

template <class S, class Row, class Column>
using Band = FirstError<AllPresent<S, mp_list<Row, Column>>, ToShape<Within<AxesOf<S>, mp_list<Row, Column>>>>;

/// The mask is constant along each diagonal, so it is a view of one line.
template <class Row, class Column, class X>
auto band(const char* operation, const X& x, std::int64_t lowest, std::int64_t highest) {
  using S = Band<shape_t<X>, Row, Column>;
  const std::int64_t rows = axial::size<Row>(x);
  auto line = detail::uninitialized<bool, Host>(operation, Shape<Batch>{Size<Batch>{rows + axial::size<Column>(x)}});
  for (std::int64_t i = 0; i < axial::size<Batch>(line); ++i)
    line.data()[i] = lowest <= i - rows && i - rows <= highest;
  Strides<2> strides{1, 1};
  strides[axis_position_v<S, Row>] = -1;
  return TensorOf<bool, space_t<X>, S>(detail::view_of(
      detail::send<space_t<X>>(std::move(line)), detail::derive<S>(operation, detail::shape_of(x)), strides, rows));
}

template <class Some>
struct PrimeAmong {
  template <class A>
  using fn = mp_if<mp_contains<Some, A>, Prime<A>, A>;
};

template <class S, class X, class... Along>
TensorLike<X, S> diagonal_of(const X& x, mp_list<Along...> /*axes*/) {
  const char* const operation = "diag";
  using Primed = mp_transform_q<PrimeAmong<mp_list<Along...>>, AxesOf<X>>;
  S shape{Unset{}};
  meet(detail::writer(operation, shape),
       {detail::source_for<AxesOf<S>>(x.shape()), {detail::dims(x.shape()), Places<Primed, AxesOf<S>>::value}});
  auto out = detail::filled<element_t<X>, space_t<X>>(operation, shape, 0);
  auto strides = detail::strides_for<shape_t<X>>(out);
  ((strides[axis_position_v<X, Along>] += detail::strides_of(out)[axis_position_v<S, Prime<Along>>]), ...);
  detail::copy_over(operation, x.shape(), detail::view_of(out, x.shape(), strides), x);
  return out;
}

}  // namespace detail

/// `x` on the diagonal of each of `Axes...`, by default all, with its `Prime`, which is added at the end. The rest is
/// 0.
template <class... Axes, class X, detail::if_shaped<X> = 0>
auto diag(const X& x) {
  using Plan = detail::DiagonalImpl<detail::Dense<X>, Axes...>;
  const detail::AsOne<X> one(__func__);
  if constexpr (is_error_v<typename Plan::type>)
    return detail::reject<typename Plan::type>(sizeof(detail::Raised<typename Plan::type, X>), __func__, x);
  else
    return detail::diagonal_of<typename Plan::type>(x, typename Plan::Named{});
}

/// A view of the entries with equal positions on `A` and `Other`, without `Other`. Their sizes and lengths must agree.
template <class A, class Other = Prime<A>, class X, detail::if_shaped<X> = 0>
auto diag_part(X&& x) {
  using Rule = detail::FirstError<detail::Band<detail::Dense<X>, A, Other>,
                                  rules::Rename<rules::Exclude<shape_t<X>, A>, Other, A>,
                                  detail::Childless<shape_t<X>, Other>, rules::Exclude<shape_t<X>, Other>>;
  const detail::AsOne<X> one(__func__);
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, x);
  } else {
    using Swapped = detail::mp_replace<detail::mp_replace<detail::AxesOf<X>, A, void>, Other, A>;
    Rule shape{detail::Unset{}};
    detail::meet(detail::writer("diag_part", shape),
                 {detail::source_for<detail::AxesOf<Rule>>(x.shape()),
                  {detail::dims(x.shape()), detail::Places<Swapped, detail::AxesOf<Rule>>::value}});
    auto strides = detail::strides_for<Rule>(x);
    strides[axis_position_v<Rule, A>] += detail::strides_of(x)[axis_position_v<X, Other>];
    return detail::view_of(x, std::move(shape), strides);
  }
}

/// True where the position on `Column`, less that on `Row`, is from `lowest` to `highest`. The mask has those two axes
/// of the shape or tensor `x`, and its space.
template <class Row, class Column, class X, detail::if_shaped<X> = 0>
auto band_mask(const X& x, [[maybe_unused]] std::int64_t lowest, [[maybe_unused]] std::int64_t highest) {
  using Rule = detail::Band<detail::Usable<X>, Row, Column>;
  const detail::AsOne<X> one(__func__);
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, x);
  else
    return detail::band<Row, Column>("band_mask", x, lowest, highest);
}

/// The band up to the diagonal `highest`.
template <class Row, class Column, class X, detail::if_shaped<X> = 0>
auto lower_triangle_mask(const X& x, std::int64_t highest = 0) {
  (void)sizeof(detail::Raised<detail::Band<detail::Usable<X>, Row, Column>, X>);
  return axial::band_mask<Row, Column>(x, INT64_MIN, highest);
}

/// The band from the diagonal `lowest` on.
template <class Row, class Column, class X, detail::if_shaped<X> = 0>
auto upper_triangle_mask(const X& x, std::int64_t lowest = 0) {
  (void)sizeof(detail::Raised<detail::Band<detail::Usable<X>, Row, Column>, X>);
  return axial::band_mask<Row, Column>(x, lowest, INT64_MAX);
}

/// `x` with zeros outside the band.
template <class Row, class Column, class X, detail::if_shaped<X> = 0>
auto band_part(const X& x, [[maybe_unused]] std::int64_t lowest, [[maybe_unused]] std::int64_t highest) {
  using Rule = detail::Band<detail::Dense<X>, Row, Column>;
  const detail::AsOne<X> one(__func__);
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, x);
  else
    return axial::where(detail::band<Row, Column>("band_part", x, lowest, highest), x, 0);
}

}  // namespace axial
