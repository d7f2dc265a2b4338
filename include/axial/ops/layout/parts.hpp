// Views of the parts of an axis, and with an axis of size 1 more or fewer.
#pragma once

#include <axial/ops/layout/regroup.hpp>
#include <axial/ops/layout/slice.hpp>
#include <axial/rules/join.hpp>
#include <tuple>

namespace axial {
namespace detail {

/// Throws unless the sizes of the parts make up the axis.
void check_part_sizes(const Dims& dims, int axis, const std::vector<std::int64_t>& sizes);
std::vector<std::int64_t> equal_part_sizes(const Dims& dims, int axis, std::int64_t count);
void check_size_one(const Dims& dims, int axis);

template <class A, class X>
std::vector<ViewLike<X, shape_t<X>>> parts_of(X&& x, const std::vector<std::int64_t>& sizes) {
  check_part_sizes(detail::dims(x.shape()), axis_position_v<X, A>, sizes);
  std::vector<ViewLike<X, shape_t<X>>> parts;
  std::int64_t begin = 0;
  for (const std::int64_t size : sizes) {
    parts.push_back(detail::sliced<shape_t<X>, A>("split_into", x, begin, begin + size));
    begin += size;
  }
  return parts;
}

template <class X>
ViewLike<X, shape_t<X>> squeezed(X&& x, mp_list<> /*gone*/) {
  return x;
}
template <class X, class A, class... Rest>
auto squeezed(X&& x, mp_list<A, Rest...> /*gone*/) {
  check_size_one(detail::dims(x.shape()), axis_position_v<X, A>);
  return detail::squeezed(detail::selected<rules::Select<shape_t<X>, A>, A>(x, 0, "squeeze"), mp_list<Rest...>{});
}

}  // namespace detail

/// A `std::vector` of `select(x, i)` for each position of `A`.
template <class A, class X, detail::if_shaped<X> = 0>
auto unstack([[maybe_unused]] X&& x) {
  using Rule = rules::Select<detail::Dense<X>, A>;
  if constexpr (is_error_v<Rule>) {
    return std::vector<Invalid>(sizeof(Rule));
  } else {
    std::vector<detail::ViewLike<X, Rule>> entries;
    for (std::int64_t i = 0; i < axial::size<A>(x); ++i) entries.push_back(detail::selected<Rule, A>(x, i, "unstack"));
    return entries;
  }
}

/// A `std::vector` of slices of the run-time axis `A`, with `sizes` that add up to its own.
template <class A, class X, detail::if_shaped<X> = 0>
auto split_into([[maybe_unused]] X&& x, [[maybe_unused]] const std::vector<std::int64_t>& sizes) {
  using Rule = rules::Slice<detail::Dense<X>, A>;
  if constexpr (is_error_v<Rule>)
    return std::vector<Invalid>(sizeof(Rule));
  else
    return detail::parts_of<A>(x, sizes);
}

/// The same for `count` parts of one size.
template <class A, class X, class Integer, detail::if_shaped<X> = 0,
          std::enable_if_t<std::is_integral_v<Integer>, int> = 0>
auto split_into([[maybe_unused]] X&& x, [[maybe_unused]] Integer count) {
  using Rule = rules::Slice<detail::Dense<X>, A>;
  if constexpr (is_error_v<Rule>)
    return std::vector<Invalid>(sizeof(Rule));
  else
    return detail::parts_of<A>(
        x, detail::equal_part_sizes(detail::dims(x.shape()), axis_position_v<X, A>, static_cast<std::int64_t>(count)));
}

/// A `std::tuple` of views, in which the static `Parts...` take the place of `A`, one after another. It undoes
/// `concat`.
template <class A, class... Parts, class X, detail::if_shaped<X> = 0>
auto split_into([[maybe_unused]] X&& x) {
  using Rule = detail::SplitInto<detail::Dense<X>, A, Parts...>;
  if constexpr (is_error_v<Rule>) {
    (void)sizeof(Rule);
    return detail::mp_fill<std::tuple<Parts...>, Invalid>{};
  } else {
    detail::check_part_sizes(detail::dims(x.shape()), axis_position_v<X, A>, {static_size_v<Parts>...});
    std::int64_t end = 0;
    const auto next = [&](auto part) {
      using Part = typename decltype(part)::type;
      end += static_size_v<Part>;
      return detail::sliced<rules::SliceAs<Rule, A, Part>, A>("split_into", x, end - static_size_v<Part>, end);
    };
    return std::tuple<decltype(next(detail::mp_identity<Parts>{}))...>{next(detail::mp_identity<Parts>{})...};
  }
}

/// A view without `Axes...`, whose sizes and lengths must be 1. With none named, the axes of the static size 1 go: a
/// batch of one stays.
template <class... Axes, class X, detail::if_shaped<X> = 0>
auto squeeze(X&& x) {
  using Plan = detail::SqueezeImpl<detail::Dense<X>, Axes...>;
  const detail::AsOne<X> one(__func__);
  if constexpr (is_error_v<typename Plan::type>)
    return detail::reject<typename Plan::type>(sizeof(detail::Raised<typename Plan::type, X>), __func__, x);
  else
    return detail::squeezed(x, typename Plan::Named{});
}

/// Adds `A` if it has the static size 1, and else `Broadcast<A>`, at `Position` or as `copy_add_dim_by_tag` does. Gives
/// a view, or a tensor for an rvalue tensor.
template <class A, int Position = detail::by_default, class X, detail::if_shaped<X> = 0>
auto expand_dims(X&& x) {
  using Rule = rules::Insert<detail::Dense<X>, detail::mp_if<detail::IsUnit<A>, A, Broadcast<A>>, Position>;
  const detail::AsOne<X> one(__func__);
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, x);
  else
    return detail::reshaped(std::forward<X>(x), detail::derive<Rule>("expand_dims", x.shape()),
                            detail::strides_for<Rule>(x));
}

/// A view of each sequence without its first `Before` and last `After` entries. It undoes `pad`.
template <class A, int Before, int After, class X, detail::if_shaped<X> = 0>
auto crop(X&& x) {
  using Rule = rules::Crop<detail::Dense<X>, A, Before, After>;
  const detail::AsOne<X> one(__func__);
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, x);
  } else {
    const auto strides = detail::strides_of(x);
    const auto shorten = [](std::int64_t length) { return detail::affine_size(length, 1, -Before - After); };
    return detail::view_of(x, detail::resized<Rule, A>("crop", x.shape(), shorten), strides,
                           Before * strides[axis_position_v<X, A>]);
  }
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
