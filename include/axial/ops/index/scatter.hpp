// Writing entries by id, and what is composed from that.
#pragma once

#include <axial/ops/create.hpp>
#include <axial/ops/index/gather.hpp>
#include <axial/ops/layout/reshape.hpp>
#include <axial/ops/math/reduce.hpp>
#include <axial/rules/join.hpp>
#include <axial/shape/templates.hpp>

namespace axial {
namespace detail {

/// Writes or adds `updates` to the entries of `out` that `ids` name.
template <bool Adds, class Out, class Ids, class Updates>
void scatter_into(const char* operation, const Out& out, const Ids& ids, const Updates& updates,
                  Trust trust = Trust::checked) {
  using A = IndexedAxis<element_t<Ids>>;
  using Axes = AxesOf<rules::Gather<shape_t<Out>, A, shape_t<Ids>>>;
  constexpr int axis = axis_position_v<Out, A>;
  const Source to = detail::source_without<Axes, A>(out.shape());
  Extents<Axes> all;
  meet(detail::writer(operation, all),
       {to, detail::source_for<Axes>(ids.shape()), detail::source_for<Axes>(updates.shape())});
  if constexpr (std::is_same_v<A, Beam>)
    check_source(operation, to.dims.mark(axis).step, to.dims.size(axis), detail::beam_mark(ids.shape()));
  kernels::Scatter call;
  call.domain = detail::domain(all);
  call.id_stride = detail::strides_of(out)[axis];
  call.limit = trust == Trust::trusted ? kernels::no_limit : to.dims.size(axis);
  call.direct = detail::operand<Axes>(operation, updates);
  call.indexed = detail::operand(operation, out, to);
  call.ids = detail::operand<Axes>(operation, ids);
  call.limits = trust == Trust::trusted ? kernels::Operand{} : lengths_operand(to, axis);
  call.adds = Adds;
  const kernels::BadId bad =
      Backend<space_t<Out>>::run(operation, call, kernels::Known<Adds>{}, all, out, updates, ids);
  if (bad.found) fail_on_id(operation, to.dims.name(axis), bad.id, bad.limit);
}

/// A tensor of `T` to write to: a copy of `target`, or zeros if that is a shape.
template <class T, class Space, class Target>
TensorOf<T, Space, shape_t<Target>> writable(const char* operation, const Target& target) {
  if constexpr (is_shape_v<Target>)
    return detail::filled<T, Space>(operation, target, 0);
  else
    return axial::cast<T>(target);
}

template <class Target, class Ids, class Updates>
auto scattered_sum(const char* operation, const Target& target, const Ids& ids, const Updates& updates) {
  using T = element_t<Updates>;
  // No processor adds bytes or 16-bit floats atomically, and their sums would lose too much.
  using Sum = mp_if_c<sizeof(T) == 1, std::int32_t, kernels::Computed<T>>;
  auto out = detail::writable<Sum, space_t<Updates>>(operation, target);
  if constexpr (std::is_same_v<Sum, T>) {
    detail::scatter_into<true>(operation, out, ids, updates);
    return out;
  } else {
    detail::scatter_into<true>(operation, out, ids, axial::cast<Sum>(updates));
    return axial::cast<T>(out);
  }
}

template <class Ids>
using IdShape =
    FirstError<Dense<Ids>, Require<is_index_v<element_t<Ids>>, errors::NotAnIndex<element_t<Ids>>>, Dense<Ids>>;

template <class Target, class Ids, class Updates>
using Scattering =
    FirstError<shape_t<Target>, IdShape<Ids>, Dense<Updates>, SameSpace<Updates, Ids>,
               mp_if_c<is_shape_v<Target>, Ok, Alike<Target, Updates>>,
               rules::Scatter<shape_t<Target>, IndexedAxis<element_t<Ids>>, shape_t<Ids>, shape_t<Updates>>>;

/// Checks that `ids` and `values` have as many entries.
void check_list_sizes(std::size_t ids, std::size_t values);

template <class S, class Ids, class X>
TensorLike<X, S> stitched(const S& shape, const std::vector<Ids>& ids, const std::vector<X>& values) {
  check_list_sizes(ids.size(), values.size());
  auto out = detail::filled<element_t<X>, space_t<X>>("dynamic_stitch", shape, 0);
  for (std::size_t i = 0; i < ids.size(); ++i) detail::scatter_into<false>("dynamic_stitch", out, ids[i], values[i]);
  return out;
}

template <class Ids, class X>
struct StitchImpl {
  using A = IndexedAxis<element_t<Ids>>;
  using First = FrontOr<Within<AxesOf<X>, AxesOf<Ids>>>;
  using Axes = mp_if<std::is_void<First>, mp_push_front<AxesOf<X>, A>,
                     mp_replace<Without<AxesOf<X>, mp_remove<AxesOf<Ids>, First>>, First, A>>;
  using type = FirstError<IdShape<Ids>, Dense<X>, Scattering<MakeShape<Axes>, Ids, X>>;
};

}  // namespace detail

/// A copy of `target`, or zeros if that is a shape, with `updates` at the entries that `gather(target, ids)` would
/// read. Of the updates with one id, any one stays. An id outside its sequence throws `IndexError`.
template <class Target, class Ids, class Updates, detail::if_shaped<Target> = 0>
auto scatter(const Target& target, const Ids& ids, const Updates& updates) {
  using Rule = detail::Scattering<Target, Ids, Updates>;
  const detail::AsOne<Target, Ids, Updates> one(__func__);
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, Target, Ids, Updates>), __func__, target, ids, updates);
  } else {
    auto out = detail::writable<element_t<Updates>, space_t<Updates>>("scatter", target);
    detail::scatter_into<false>("scatter", out, ids, updates);
    return out;
  }
}

/// The same, but all updates are added. It is the adjoint of `gather`.
template <class Target, class Ids, class Updates, detail::if_shaped<Target> = 0>
auto scatter_add(const Target& target, const Ids& ids, const Updates& updates) {
  using Rule = detail::FirstError<detail::Scattering<Target, Ids, Updates>,
                                  detail::OfKind<element_t<Updates>, detail::fn::Numbers>>;
  const detail::AsOne<Target, Ids, Updates> one(__func__);
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, Target, Ids, Updates>), __func__, target, ids, updates);
  else
    return detail::scattered_sum("scatter_add", target, ids, updates);
}

/// The axes of `ids` and then the one that they index, with 1 at each id. `parts...` give its size, as for a `Shape`.
template <class T = float, class Ids, class... Parts, detail::if_operand<Ids> = 0>
auto one_hot(const Ids& ids, const Parts&... parts) {
  using A = detail::IndexedAxis<element_t<Ids>>;
  using Result = detail::Completed<rules::Insert<detail::IdShape<Ids>, A, -1>, A, Parts...>;
  using Rule = detail::FirstError<detail::IdShape<Ids>, detail::Unsharded<Parts, detail::mp_list<A>>..., Result,
                                  detail::Storable<T, space_t<Ids>>, rules::Scatter<Result, A, shape_t<Ids>, Shape<>>>;
  const detail::AsOne<Ids> one(__func__);
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, Ids>), __func__, ids, parts...);
  } else {
    auto out = detail::filled<T, space_t<Ids>>("one_hot", Rule{ids.shape(), parts...}, 0);
    detail::scatter_into<false>("one_hot", out, ids, axial::ones<T, space_t<Ids>>(Shape<>{}));
    return out;
  }
}

/// For ids into `B` along `A`, the ids into `A` along `B` that undo them. Throws `IndexError` for no permutation.
template <class A, class Ids, detail::if_operand<Ids> = 0>
auto invert_permutation(const Ids& ids) {
  using B = detail::IndexedAxis<element_t<Ids>>;
  using Rule = detail::FirstError<detail::Present<detail::IdShape<Ids>, A>,
                                  rules::Scatter<rules::Rename<shape_t<Ids>, A, B>, B, shape_t<Ids>, shape_t<Ids>>>;
  const detail::AsOne<Ids> one(__func__);
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, Ids>), __func__, ids);
  } else {
    const char* const operation = "invert_permutation";
    auto out =
        detail::filled<Index<A>, space_t<Ids>>(operation, detail::split_shape<Rule, A, 1>(operation, ids.shape()), -1);
    detail::scatter_into<false>(operation, out, ids, axial::iota<A>(ids));
    const auto least = detail::reduced<Shape<>, Index<A>, detail::kernels::Reduction::min>("min", out);
    if (axial::item(detail::peek(least)).value < 0) {
      detail::fail<IndexError>(
          operation, {"the ids along ", &detail::signature_of<A>, " are no permutation: one of them is repeated"});
    }
    return out;
  }
}

/// Zeros of the given shape, into which each of `values` is scattered by its `ids`, in order.
template <class S, class Ids, class X, detail::if_shaped<S> = 0>
auto dynamic_stitch(const S& shape, const std::vector<Ids>& ids, const std::vector<X>& values) {
  using Rule = detail::Scattering<shape_t<S>, Ids, X>;
  const detail::AsOne<S, Ids, X> one(__func__);
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, S, Ids, X>), __func__, shape, ids, values);
  else
    return detail::stitched(detail::shape_of(shape), ids, values);
}

/// The same, where the indexed axis takes the place of the axes of the ids. Unless it is static, it ends at the largest
/// id.
template <class Ids, class X, detail::if_operand<Ids, X> = 0>
auto dynamic_stitch(const std::vector<Ids>& ids, const std::vector<X>& values) {
  using Rule = typename detail::StitchImpl<Ids, X>::type;
  const detail::AsOne<Ids, X> one(__func__);
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, Ids, X>), __func__, ids, values);
  } else {
    using A = detail::IndexedAxis<element_t<Ids>>;
    std::int64_t size = is_static_v<A> ? static_size_v<A> : 0;
    for (std::size_t i = 0; !is_static_v<A> && i < ids.size(); ++i) {
      const std::int64_t largest = axial::item(axial::max<AllAxes>(ids[i])).value;
      if (largest >= size) size = largest < INT64_MAX ? largest + 1 : largest;
    }
    const shape_t<X> first = values.empty() ? shape_t<X>{detail::Unset{}} : values.front().shape();
    return detail::stitched(detail::completed<Rule, A>(first, Size<A>{size}), ids, values);
  }
}

}  // namespace axial
