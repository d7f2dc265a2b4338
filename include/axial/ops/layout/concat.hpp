// Concatenating and stacking. The parts may differ in their order of axes.
#pragma once

#include <axial/ops/index/offsets.hpp>
#include <axial/ops/layout/concat_dims.hpp>
#include <axial/ops/math/operators.hpp>
#include <axial/ops/sequence/lengths.hpp>
#include <axial/rules/join.hpp>

namespace axial {
namespace detail {

/// Joins tensors along the axis `To` of `S`. `each(visit)` calls `visit(mp_identity<A>{}, x)` for each, where `A` is
/// its joined axis, or `void` for a part of a stack.
template <class S, class To, class T, class Space, class Each>
TensorOf<T, Space, S> joined(const char* operation, const Each& each) {
  constexpr int place = axis_position_v<S, To>;
  std::vector<JoinPart> parts;
  each([&](auto along, const auto& x) {
    using A = typename decltype(along)::type;
    parts.push_back({detail::source_without<AxesOf<S>, A>(x.shape()), place_of<AxesOf<decltype(x)>, A>});
  });
  S shape{Unset{}};
  join_dims(detail::writer(operation, shape), place, parts);
  auto out = detail::uninitialized<T, Space>(operation, std::move(shape));
  const std::int64_t stride = detail::strides_of(out)[place];

  // After a part with padding, each sequence goes on at a place of its own.
  using Parents = rules::LengthsOf<S, To>;
  std::int64_t start = 0;
  std::size_t left = parts.size();
  bool is_even = true;
  [[maybe_unused]] auto starts =
      detail::uninitialized<std::int64_t, Host>(operation, detail::derive<Parents>(operation, out.shape()));
  each([&](auto along, const auto& x) {
    using A = typename decltype(along)::type;
    using Axes = AxesOf<decltype(x)>;
    constexpr int axis = place_of<Axes, A>;
    auto strides = detail::strides_for<shape_t<decltype(x)>>(out);
    if constexpr (axis >= 0) strides[axis] = stride;
    const auto part = detail::view_of(out, x.shape(), strides, is_even ? start * stride : 0);
    // The padding of a part lands in that of the result, or where a later part will.
    if (is_even) detail::copy_over(operation, x.shape(), part, x, /*may_write_padding=*/true);
    --left;
    if constexpr (axis >= 0 && is_ragged_v<To>) {
      if (!is_even) detail::scatter_offsets(operation, part, x, stride, axial::to<Space>(starts));
      if (left > 0 && (!is_even || detail::dims(x.shape()).lengths(axis))) {
        if (std::exchange(is_even, false)) detail::fill_all(operation, starts, start);
        starts += detail::lengths_in<A, Host>(operation, x.shape());
      }
    }
    start += axis >= 0 ? detail::dims(x.shape()).size(axis) : 1;
  });
  return out;
}

template <class Visit, class... Along, class... Xs>
void visit_parts(const Visit& visit, mp_list<Along...> /*axes*/, const Xs&... xs) {
  (visit(mp_identity<Along>{}, xs), ...);
}

template <class S, class Plan, class X, class... Others>
TensorLike<X, S> join_all(const char* operation, const X& x, const Others&... others) {
  return detail::joined<S, typename Plan::To, element_t<X>, space_t<X>>(
      operation, [&](const auto& visit) { detail::visit_parts(visit, typename Plan::Axes{}, x, others...); });
}

template <class A, class... Xs>
struct Stacking {
  using To = A;
  using Axes = mp_fill<mp_list<Xs...>, void>;
};

template <class S, class To, class Along, class Range>
auto join_range(const char* operation, const Range& xs) {
  using X = typename Range::value_type;
  return detail::joined<S, To, element_t<X>, space_t<X>>(operation, [&](const auto& visit) {
    for (const X& x : xs) visit(mp_identity<Along>{}, x);
  });
}

}  // namespace detail

/// Joins along one axis, or along one of each tensor; the other axes must be the same. A run-time axis keeps its name,
/// and else the result has `Concat<...>`. Ragged sequences are joined without a gap, and the padded sizes add up.
template <class... Axes, class X, class... Others, detail::if_operand<X> = 0>
auto concat(const X& x, const Others&... others) {
  using Plan = detail::JoinImpl<detail::mp_list<Axes...>, detail::Dense<X>, detail::Dense<Others>...>;
  using Rule = detail::FirstError<typename Plan::type, detail::Alike<X, Others...>, typename Plan::type>;
  const detail::AsOne<X, Others...> one(__func__);
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X, Others...>), __func__, x, others...);
  else
    return detail::join_all<Rule, Plan>("concat", x, others...);
}

/// The same for any number of tensors or views, along a run-time axis. None give run-time sizes of 0.
template <class A, class X, detail::if_operand<X> = 0>
auto concat(const std::vector<X>& xs) {
  using Rule = detail::FirstError<detail::Resizable<detail::Dense<X>, A>, rules::Join<Shape<A>, detail::Dense<X>>>;
  const detail::AsOne<X> one(__func__);
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, xs);
  else
    return detail::join_range<Rule, A, A>("concat", xs);
}

template <class A, class X, detail::if_operand<X> = 0>
auto concat(std::initializer_list<X> xs) {
  using Rule = detail::FirstError<detail::Resizable<detail::Dense<X>, A>, rules::Join<Shape<A>, detail::Dense<X>>>;
  const detail::AsOne<X> one(__func__);
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, std::vector<X>(xs));
  else
    return detail::join_range<Rule, A, A>("concat", xs);
}

/// The tensors as the entries of the new first axis `A`. Ragged axes under `A` may differ in size, and get lengths.
template <class A, class X, class... Others, detail::if_operand<X> = 0>
auto stack(const X& x, const Others&... others) {
  using Result = rules::Stack<A, detail::Dense<X>, detail::Dense<Others>...>;
  using Rule = detail::FirstError<Result, detail::Alike<X, Others...>, Result>;
  const detail::AsOne<X, Others...> one(__func__);
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X, Others...>), __func__, x, others...);
  else
    return detail::join_all<Rule, detail::Stacking<A, X, Others...>>("stack", x, others...);
}

template <class A, class X, detail::if_operand<X> = 0>
auto stack(const std::vector<X>& xs) {
  using Rule = typename detail::StackImpl<A, detail::Dense<X>>::type;
  const detail::AsOne<X> one(__func__);
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, xs);
  else
    return detail::join_range<Rule, A, void>("stack", xs);
}

template <class A, class X, detail::if_operand<X> = 0>
auto stack(std::initializer_list<X> xs) {
  using Rule = typename detail::StackImpl<A, detail::Dense<X>>::type;
  const detail::AsOne<X> one(__func__);
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, std::vector<X>(xs));
  else
    return detail::join_range<Rule, A, void>("stack", xs);
}

}  // namespace axial
