// Other orders and names for the same elements: `transpose`, `rename`, `split` and `merge`.
#pragma once

#include <axial/ops/layout/reshape_dims.hpp>
#include <axial/rules/regroup.hpp>
#include <axial/tensor/view.hpp>

namespace axial {
namespace detail {

/// Splits the axis `Whole` of `from` into the `Count` axes that stand in its place in `S`.
template <class S, class Whole, int Count, class From, class... Sized>
S split_shape(const char* operation, const From& from, Size<Sized>... sizes) {
  S shape{Unset{}};
  const DimsWriter to = detail::writer(operation, shape);
  (to.set_size(axis_position_v<S, Sized>, sizes.value), ...);
  split_dims(to, detail::source_for<AxesOf<S>>(from), axis_position_v<From, Whole>, Count,
             axis_set<AxesOf<S>, mp_list<Sized...>>);
  if constexpr (IsPacked<Whole>::value && Count > 1) {
    constexpr int place = axis_position_v<From, Whole>;
    if (place_of<AxesOf<S>, mp_front<Whole>> == place || place_of<AxesOf<S>, mp_second<Whole>> == place + Count - 1)
      check_even_packing(to, detail::dims(from), place, Count, place_of<AxesOf<S>, mp_front<Whole>> == place);
  }
  return shape;
}

template <class S, class Whole, int Count, class X, class... Sized>
auto split_as(const char* operation, X&& x, Size<Sized>... sizes) {
  constexpr int place = axis_position_v<X, Whole>;
  S shape = detail::split_shape<S, Whole, Count>(operation, x.shape(), sizes...);
  const Dims to = detail::dims(shape);
  auto strides = detail::strides_for<S>(x);
  std::int64_t stride = detail::strides_of(x)[place];
  for (int part = place + Count - 1; part >= place; stride *= to.size(part--)) strides.data()[part] = stride;
  return detail::reshaped(std::forward<X>(x), std::move(shape), strides);
}

/// Whether one stride steps through the `count` axes `parts` of a view, and if so, that `stride`.
bool merged_stride(const Dims& dims, const std::int64_t* strides, const int* parts, int count, std::int64_t& stride);

template <class S, class To, class X, class First, class... Rest>
auto merge_into(const char* operation, X&& x, mp_list<First, Rest...> /*parts*/) {
  using Parts = mp_list<First, Rest...>;
  using Adjacent = ToShape<Splice<Without<AxesOf<X>, mp_list<Rest...>>, First, Parts>>;
  constexpr int place = axis_position_v<S, To>;
  S shape{Unset{}};
  merge_dims(detail::writer(operation, shape), place, detail::source_for<AxesOf<S>>(x.shape()),
             axis_set<AxesOf<X>, Parts>, axis_position_v<X, First>);
  if constexpr (IsPacked<To>::value && sizeof...(Rest) > 0) {
    if constexpr (std::is_same_v<mp_front<To>, First>)
      pack_evenly(detail::writer(operation, shape), place, detail::extent<First>(x.shape()));
  }
  const auto dense = detail::strides_of(shape);
  const auto copy = [&] { return detail::reshaped(detail::relayout<Adjacent>(operation, x), shape, dense); };
  if constexpr (is_view_v<Plain<X>>) {
    // Only the strides tell whether this is a copy, so it is read-only: a write could get lost.
    using Result = ViewOf<const element_t<X>, space_t<X>, S>;
    auto strides = detail::strides_for<S>(x);
    const bool in_place = merged_stride(detail::dims(x.shape()), x.strides().data(), Places<Parts, AxesOf<X>>::value,
                                        1 + sizeof...(Rest), strides[place]);
    return in_place ? Result(detail::view_of(x, shape, strides)) : Result(copy());
  } else if constexpr (std::is_same_v<Adjacent, shape_t<X>>) {
    return detail::reshaped(std::forward<X>(x), shape, dense);
  } else {
    return copy();
  }
}

}  // namespace detail

/// A view with the axes in the order `Order...`, which names them all.
template <class... Order, class X, detail::if_shaped<X> = 0>
auto transpose(X&& x) {
  using Rule = rules::Transpose<detail::Dense<X>, Order...>;
  const detail::AsOne<X> one(__func__);
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, x);
  else
    return detail::view_of(std::forward<X>(x), detail::derive<Rule>("transpose", x.shape()),
                           detail::strides_for<Rule>(x));
}

/// Calls `From` by the name `To`. The sizes must agree; if `To` cannot hold the lengths, every sequence must be full.
/// Gives a view, or a tensor for an rvalue tensor.
template <class From, class To, class X, detail::if_shaped<X> = 0>
auto rename(X&& x) {
  using Rule = rules::Rename<detail::Dense<X>, From, To>;
  const detail::AsOne<X> one(__func__);
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, x);
  else
    return detail::split_as<Rule, From, 1>("rename", std::forward<X>(x));
}

/// Splits `A` into `Parts...`, the first outermost. Run-time parts take a `Size`, but for one, which is inferred.
/// The first part takes the lengths, which must divide. Gives a view, or a tensor for an rvalue tensor.
template <class A, class... Parts, class X, class... Sized, detail::if_shaped<X> = 0>
auto split(X&& x, [[maybe_unused]] Size<Sized>... sizes) {
  using Result = rules::Split<detail::Dense<X>, A, Parts...>;
  using Rule = detail::FirstError<
      Result, typename detail::SplitSizesImpl<detail::mp_list<Parts...>, detail::mp_list<Sized...>>::type, Result>;
  const detail::AsOne<X> one(__func__);
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, x);
  else
    return detail::split_as<Rule, A, sizeof...(Parts)>("split", std::forward<X>(x), sizes...);
}

/// Merges `Parts...` into `To`, in the first part's place. It copies only if the parts are not adjacent in memory.
/// Gives a read-only view for a view, a view for an lvalue tensor that needs no copy, and else a tensor.
template <class To, class... Parts, class X, detail::if_shaped<X> = 0>
auto merge_as(X&& x) {
  using Rule = rules::MergeAs<detail::Dense<X>, To, Parts...>;
  using Named = detail::Selected<detail::AxesOf<X>, Parts...>;
  const detail::AsOne<X> one(__func__);
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, x);
  else
    return detail::merge_into<Rule, To>("merge_as", std::forward<X>(x), Named{});
}

/// `merge_as<Merged<Parts...>, Parts...>(x)`.
template <class... Parts, class X, detail::if_shaped<X> = 0>
auto merge(X&& x) {
  using Rule = rules::Merge<detail::Dense<X>, Parts...>;
  using Named = detail::Selected<detail::AxesOf<X>, Parts...>;
  const detail::AsOne<X> one(__func__);
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, x);
  else
    return detail::merge_into<Rule, detail::mp_rename<Named, Merged>>("merge", std::forward<X>(x), Named{});
}

/// `split` of the axis with the feature role. Gives a shape for a shape, and else a new tensor.
template <class... Parts, class X, class... Sized, detail::if_shaped<X> = 0>
auto copy_split_feature_dim([[maybe_unused]] const X& x, [[maybe_unused]] Size<Sized>... sizes) {
  using A = detail::WithRole<detail::Usable<X>, FeatureRole>;
  using Result = rules::Split<shape_t<X>, detail::AxisOrVoid<A>, Parts...>;
  using Rule = detail::FirstError<
      A, Result, typename detail::SplitSizesImpl<detail::mp_list<Parts...>, detail::mp_list<Sized...>>::type, Result>;
  if constexpr (is_error_v<Rule>) {
    (void)sizeof(detail::Raised<Rule, X>);
    return detail::relayout<Rule>(__func__, x);
  } else if constexpr (detail::is_shape_v<X>) {
    return detail::split_shape<Rule, A, sizeof...(Parts)>("copy_split_feature_dim", x, sizes...);
  } else {
    return detail::split_as<Rule, A, sizeof...(Parts)>("copy_split_feature_dim", detail::TensorLike<X, shape_t<X>>(x),
                                                       sizes...);
  }
}

}  // namespace axial
