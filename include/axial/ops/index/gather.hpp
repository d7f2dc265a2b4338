// Looking entries up by id.
#pragma once

#include <axial/ops/layout/reshape_dims.hpp>
#include <axial/rules/slice.hpp>
#include <axial/tensor/transfer.hpp>

namespace axial {
namespace detail {

/// The lengths of `from`'s `axis`, as an operand over the shape that is derived from it.
kernels::Operand lengths_operand(const Source& from, int axis);

/// Ids that the library has made need no check, for which a GPU would have to be waited for.
enum class Trust : std::uint8_t { checked, trusted };

/// `x` at the positions `ids` along `A`, in a result with the given `shape`.
template <class A, class S, class X, class Ids>
TensorLike<X, S> looked_up(const char* operation, S shape, const X& x, const Ids& ids, Trust trust) {
  using Axes = AxesOf<S>;
  constexpr int axis = axis_position_v<X, A>;
  const Source from = detail::source_without<Axes, A>(x.shape());
  auto out = detail::uninitialized<element_t<X>, space_t<X>>(operation, std::move(shape));
  kernels::Gather call;
  call.domain = detail::domain(out.shape());
  call.id_stride = detail::strides_of(x)[axis];
  call.limit = trust == Trust::trusted ? kernels::no_limit : from.dims.size(axis);
  call.direct = detail::operand<Axes>(operation, out);
  call.indexed = detail::operand(operation, x, from);
  call.ids = detail::operand<Axes>(operation, ids);
  call.limits = trust == Trust::trusted ? kernels::Operand{} : lengths_operand(from, axis);
  const kernels::BadId bad = Backend<space_t<X>>::run(operation, call, kernels::Known<>{}, out.shape(), out, x, ids);
  if (bad.found) fail_on_id(operation, from.dims.name(axis), bad.id, bad.limit);
  return out;
}

template <class S, class X, class Ids>
S gathered_shape(const char* operation, const X& x, const Ids& ids) {
  using A = IndexedAxis<element_t<Ids>>;
  using Axes = AxesOf<S>;
  constexpr int axis = axis_position_v<X, A>;
  // The indexed axis is not the axis of that name that the ids may have.
  const Source from = detail::source_without<Axes, A>(x.shape());
  const Source from_ids = detail::source_for<Axes>(ids.shape());
  S shape{Unset{}};
  meet(detail::writer(operation, shape), {from, from_ids});
  if constexpr (std::is_same_v<A, Beam> && beam_place<Axes> >= 0)
    follow_beam_ids(detail::writer(operation, shape), beam_place<Axes>, from.dims, axis);
  if constexpr (!mp_empty<ChildrenOf<shape_t<X>, A>>::value) {
    const std::vector<Index<A>> indices = axial::to_vector(ids);
    std::vector<std::int64_t> values;
    values.reserve(indices.size());
    for (const Index<A> index : indices) values.push_back(index.value);
    gather_lengths(detail::writer(operation, shape), from, axis, from_ids, values.data());
  }
  return shape;
}

template <class S, class X, class Ids>
TensorLike<X, S> gathered(const char* operation, const X& x, const Ids& ids, Trust trust = Trust::checked) {
  return detail::looked_up<IndexedAxis<element_t<Ids>>>(operation, detail::gathered_shape<S>(operation, x, ids), x, ids,
                                                        trust);
}

}  // namespace detail

/// The entries of `x` that `ids` name. The element type of `ids` says which axis they index, and their own axes take
/// its place; other axes that both have are batch axes. An id outside its sequence throws `IndexError`.
template <class X, class Ids, detail::if_operand<X, Ids> = 0>
auto gather(const X& x, const Ids& ids) {
  using Id = element_t<Ids>;
  using Rule = detail::FirstError<detail::Dense<X>, detail::Dense<Ids>, detail::SameSpace<X, Ids>,
                                  detail::Require<detail::is_index_v<Id>, errors::NotAnIndex<Id>>,
                                  rules::Gather<shape_t<X>, detail::IndexedAxis<Id>, shape_t<Ids>>>;
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X, Ids>), __func__, x, ids);
  else
    return detail::gathered<Rule>("gather", x, ids);
}

}  // namespace axial
