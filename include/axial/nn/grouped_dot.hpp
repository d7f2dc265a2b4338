// The product of a mixture of experts.
#pragma once

#include <axial/ops/index/gather.hpp>
#include <axial/rules/contract.hpp>

namespace axial {
namespace detail {

template <class X, class W, class Ids, class In>
struct GroupedDotImpl {
  using Id = element_t<Ids>;
  /// The weights of all rows, which are never made.
  using Picked = rules::Gather<shape_t<W>, IndexedAxis<Id>, shape_t<Ids>>;
  using Result = rules::Dot<Dense<X>, Picked, In>;
  using type =
      FirstError<Dense<X>, Dense<W>, Dense<Ids>, SameSpace<X, Ids>, Require<is_index_v<Id>, errors::NotAnIndex<Id>>,
                 Result, Present<Dense<X>, In>, Require<!has_axis_v<Ids, In>, errors::ExtraAxis<In, shape_t<Ids>>>,
                 Childless<Dense<X>, In>, NoneOf<mp_copy_if<AxesOf<W>, IsRagged>, errors::RaggedWeight>, Alike<X, W>,
                 OfKind<element_t<X>, fn::Floats>, Result>;
};

template <class S, class In, class X, class W, class Ids>
TensorLike<X, S> grouped_product(const char* operation, const X& x, const W& w, const Ids& ids) {
  using Expert = IndexedAxis<element_t<Ids>>;
  using Picked = typename GroupedDotImpl<X, W, Ids, In>::Picked;
  using Axes = Union<AxesOf<X>, AxesOf<Picked>>;
  const auto joint = detail::joint<Axes>(operation, x.shape(), detail::gathered_shape<Picked>(operation, w, ids));
  auto out = detail::uninitialized<element_t<X>, space_t<X>>(operation, detail::derive<S>(operation, joint));
  kernels::GroupedProduct call;
  call.domain = detail::domain(joint);
  call.axis = static_cast<int>(mp_find<Axes, In>::value);
  call.columns = axis_set<Axes, Without<Axes, mp_append<AxesOf<X>, AxesOf<Ids>>>>;
  call.id_stride = detail::strides_of(w)[axis_position_v<W, Expert>];
  call.limit = axial::size<Expert>(w);
  call.out = detail::operand<Axes>(operation, out);
  call.left = detail::operand<Axes>(operation, x);
  call.right = detail::operand(operation, w, detail::source_without<Axes, Expert>(w.shape()));
  call.ids = detail::operand<Axes>(operation, ids);
  const kernels::BadId bad = Backend<space_t<X>>::run(operation, call, kernels::Known<>{}, joint, out, x, w, ids);
  if (bad.found) fail_on_id(operation, &signature_of<Expert>, bad.id, bad.limit);
  return out;
}

}  // namespace detail

/// `dot<In>(x, gather(w, ids))` for floats, without the copies of `w`. For `x[Batch, Time, In]`, `w[Expert, In, Out]`
/// and `ids[Batch, Time, Choice]` into `Expert`, it gives `[Batch, Time, Choice, Out]`. It reads only the experts that
/// are named. An id outside them throws `IndexError`.
template <class In, class X, class W, class Ids, class... None,
          std::enable_if_t<sizeof...(None) == 0, detail::if_operand<X, W, Ids>> = 0>
auto grouped_dot(const X& x, const W& w, const Ids& ids, None... /*none*/) {
  using Rule = typename detail::GroupedDotImpl<X, W, Ids, In>::type;
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X, W, Ids>), __func__, x, w, ids);
  else
    return detail::grouped_product<Rule, In>("grouped_dot", x, w, ids);
}

}  // namespace axial
