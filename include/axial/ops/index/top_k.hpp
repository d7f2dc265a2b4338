// The largest and the smallest entries.
#pragma once

#include <axial/ops/layout/slice.hpp>
#include <axial/rules/resize.hpp>

namespace axial {

/// What `top_k` and `bottom_k` give.
template <class Values, class Indices>
struct Ranked {
  Values values;
  Indices indices;
};

namespace detail {

/// The call that fills `indices`, whose axes have the positions of those of `x`.
template <class A, class Indices, class X>
kernels::TopK ranking_call(const char* operation, const Indices& indices, const X& x, bool largest) {
  kernels::TopK call;
  call.domain = detail::domain(x.shape());
  call.axis = axis_position_v<X, A>;
  call.largest = largest;
  call.count = detail::dims(indices.shape()).size(call.axis);
  call.out = detail::operand<AxesOf<Indices>>(operation, indices);
  call.in = detail::operand<AxesOf<X>>(operation, x);
  return call;
}

/// The positions of the first entries along `A` in order, as many as `shape` has in its place.
template <class A, class S, class X>
TensorOf<Index<A>, space_t<X>, S> first_positions(const char* operation, const S& shape, const X& x, bool largest) {
  auto indices = detail::uninitialized<Index<A>, space_t<X>>(operation, detail::for_own_positions<A>(shape));
  Backend<space_t<X>>::run(operation, detail::ranking_call<A>(operation, indices, x, largest),
                           kernels::Known<axis_position_v<X, A>>{}, x.shape(), indices, x);
  return indices;
}

template <class S, class A, class To, class X>
Ranked<TensorLike<X, S>, TensorOf<Index<A>, space_t<X>, S>> ranked(const char* operation, const X& x, std::int64_t k,
                                                                   bool largest) {
  if (k > axial::size<A>(x) && !is_ragged_v<To>) {
    fail<ShapeError>(operation, {"cannot take ", k, " entries of ", &signature_of<A>, " of size ", axial::size<A>(x)});
  }
  const S shape =
      detail::resized<S, A>(operation, x.shape(), [&](std::int64_t length) { return length < k ? length : k; });
  auto indices = detail::first_positions<A>(operation, shape, x, largest);
  return {detail::looked_up<A>(operation, shape, x, indices, Trust::trusted), std::move(indices)};
}

/// `K...` is the type of the count, or nothing for a static `To`.
template <class X, class A, class To, class... K>
using Ranking = FirstError<
    rules::TopK<Dense<X>, A, To>,
    mp_if_c<sizeof...(K) == 0, Require<is_static_v<To>, errors::MissingSize<To, shape_t<X>>>, Resizable<Shape<To>, To>>,
    OfKind<K, Integers>..., rules::TopK<Dense<X>, A, To>>;

}  // namespace detail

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
