// Running sums, and the largest and smallest entries.
#pragma once

#include <axial/ops/layout/slice.hpp>
#include <axial/rules/resize.hpp>

namespace axial {

/// Which entries a running sum includes.
enum class Running : std::uint8_t { inclusive, exclusive, reversed, reversed_exclusive };

/// What `top_k` and `bottom_k` give.
template <class Values, class Indices>
struct Ranked {
  Values values;
  Indices indices;
};

namespace detail {

template <class A, class X>
TensorLike<X, shape_t<X>> scanned(const X& x, Running which) {
  constexpr int axis = axis_position_v<X, A>;
  auto out = detail::uninitialized<element_t<X>, space_t<X>>("cumsum", x.shape());
  const kernels::Scan call{detail::domain(x.shape()),
                           axis,
                           which == Running::exclusive || which == Running::reversed_exclusive,
                           which == Running::reversed || which == Running::reversed_exclusive,
                           detail::operand<AxesOf<X>>("cumsum", out),
                           detail::operand<AxesOf<X>>("cumsum", x)};
  Backend<space_t<X>>::run("cumsum", call, kernels::Known<axis>{}, x.shape(), out, x);
  return out;
}

template <class A, class X, class... Children>
TensorLike<X, shape_t<X>> scanned(const X& x, Running which, mp_list<Children...> /*children*/) {
  if constexpr (sizeof...(Children) == 0) {
    return detail::scanned<A>(x, which);
  } else {
    // Along a parent, the padding lies between valid entries, and zeros stand for it.
    return detail::reshaped(detail::scanned<A>(axial::fill_padding<Children...>(x, 0), which), x.shape(), {});
  }
}

template <class S, class A, class To, class X>
Ranked<TensorLike<X, S>, TensorOf<Index<A>, space_t<X>, S>> ranked(const char* operation, const X& x, std::int64_t k,
                                                                   bool largest) {
  constexpr int axis = axis_position_v<X, A>;
  if (k > axial::size<A>(x) && !is_ragged_v<To>) {
    fail<ShapeError>(operation, {"cannot take ", k, " entries of ", &signature_of<A>, " of size ", axial::size<A>(x)});
  }
  const S shape =
      detail::resized<S, A>(operation, x.shape(), [&](std::int64_t length) { return length < k ? length : k; });
  auto indices = detail::uninitialized<Index<A>, space_t<X>>(operation, shape);
  // Both shapes have their axes at the same positions.
  const kernels::TopK call{detail::domain(x.shape()),
                           axis,
                           largest,
                           axial::size<To>(shape),
                           detail::operand<AxesOf<S>>(operation, indices),
                           detail::operand<AxesOf<X>>(operation, x)};
  Backend<space_t<X>>::run(operation, call, kernels::Known<axis>{}, x.shape(), indices, x);
  return {detail::looked_up<A>(operation, shape, x, indices, Trust::trusted), std::move(indices)};
}

/// `K...` is the type of the count, or nothing for a static `To`.
template <class X, class A, class To, class... K>
using Ranking = FirstError<
    rules::TopK<Dense<X>, A, To>,
    mp_if_c<sizeof...(K) == 0, Require<is_static_v<To>, errors::MissingSize<To, shape_t<X>>>, Resizable<Shape<To>, To>>,
    OfKind<K, Integers>..., rules::TopK<Dense<X>, A, To>>;

}  // namespace detail

/// The running sum along `A`, within each sequence. Floats are added as doubles, and integers wrap around.
template <class A, class X, detail::if_shaped<X> = 0>
auto cumsum(const X& x, [[maybe_unused]] Running which = Running::inclusive) {
  using Rule =
      detail::FirstError<detail::Present<detail::Dense<X>, A>, detail::OfKind<element_t<X>, detail::fn::Numbers>>;
  const detail::AsOne<X> one(__func__);
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, x);
  else
    return detail::scanned<A>(x, which, detail::ChildrenOf<shape_t<X>, A>{});
}

/// The largest entries along `A`, in falling order, and their positions. They lie along `To`, which is static, or has
/// the size `k`. NaN is largest, and of equal entries the first comes first. A sequence with fewer entries gives them
/// all if `To` is ragged, and else throws `ShapeError`.
template <class A, class To = A, class X, class... K, detail::if_shaped<X> = 0>
auto top_k(const X& x, [[maybe_unused]] K... k) {
  using Rule = detail::Ranking<X, A, To, K...>;
  const detail::AsOne<X> one(__func__);
  if constexpr (is_error_v<Rule>)
    return detail::all_failed(Ranked<Invalid, Invalid>{},
                              detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, x));
  else
    return detail::ranked<Rule, A, To>("top_k", x, axial::size<To>(Shape<To>{Size<To>{k}...}), true);
}

/// The same for the smallest entries, in rising order.
template <class A, class To = A, class X, class... K, detail::if_shaped<X> = 0>
auto bottom_k(const X& x, [[maybe_unused]] K... k) {
  using Rule = detail::Ranking<X, A, To, K...>;
  const detail::AsOne<X> one(__func__);
  if constexpr (is_error_v<Rule>)
    return detail::all_failed(Ranked<Invalid, Invalid>{},
                              detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, x));
  else
    return detail::ranked<Rule, A, To>("bottom_k", x, axial::size<To>(Shape<To>{Size<To>{k}...}), false);
}

}  // namespace axial
