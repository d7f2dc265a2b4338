// Parts of an axis.
#pragma once

#include <axial/ops/index/gather.hpp>
#include <axial/ops/sequence/lengths.hpp>
#include <axial/rules/resize.hpp>

namespace axial {
namespace detail {

template <class S, class A, class X>
ViewLike<X, S> sliced(const char* operation, X&& x, std::int64_t begin, std::int64_t end, std::int64_t step = 1) {
  constexpr int axis = axis_position_v<X, A>;
  S shape{Unset{}};
  slice_dims(detail::writer(operation, shape), detail::source_for<AxesOf<S>>(x.shape()), axis, begin, end, step);
  auto strides = detail::strides_of(x);
  const std::int64_t offset = begin * strides[axis];
  if (step < end - begin) strides[axis] *= step;
  return detail::view_of(std::forward<X>(x), std::move(shape), strides, offset);
}

template <class S, class A, class X>
ViewLike<X, S> selected(X&& x, std::int64_t position, const char* operation = "select") {
  constexpr int axis = axis_position_v<X, A>;
  S shape{Unset{}};
  select_dims(detail::writer(operation, shape), detail::source_for<AxesOf<S>>(x.shape()), axis, position);
  return detail::view_of(std::forward<X>(x), std::move(shape), detail::strides_for<S>(x),
                         position * detail::strides_of(x)[axis]);
}

template <class S, class I>
using SelectAt = FirstError<S, Require<is_index_v<I>, errors::NotAnIndex<I>>, rules::Select<S, IndexedAxis<I>>>;

template <class A, class I, class... Fill>
struct Position : std::enable_if<!is_operand_v<Plain<A>> &&
                                     (std::is_integral_v<I> || std::is_same_v<I, Index<A>>)&&sizeof...(Fill) <= 1,
                                 int> {};
template <class A, class I, class... Fill>
using if_position = typename Position<A, I, Fill...>::type;

void check_not_empty(const char* operation, const Dims& dims, int axis);

}  // namespace detail

/// A view of one position of an axis, without that axis. It throws `IndexError` if the position is padding in any
/// sequence. Selecting the last parent of a ragged axis gives that sequence without its padding.
template <class X, class I, detail::if_shaped<X> = 0>
auto select(X&& x, [[maybe_unused]] I index) {
  using Rule = detail::SelectAt<detail::Dense<X>, I>;
  const detail::AsOne<X> one(__func__);
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, x);
  else
    return detail::selected<Rule, detail::IndexedAxis<I>>(std::forward<X>(x), index.value);
}

/// A copy of one position of an axis, with `fill` for each sequence that ends before it.
template <class X, class I, class Value, detail::if_shaped<X> = 0>
auto select([[maybe_unused]] const X& x, [[maybe_unused]] I index, [[maybe_unused]] Value fill) {
  using Result = detail::SelectAt<detail::Dense<X>, I>;
  using Rule = detail::FirstError<Result, detail::Accepts<element_t<X>, Value>, Result>;
  using A = detail::IndexedAxis<I>;
  const detail::AsOne<X> one(__func__);
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, x);
  } else if constexpr (!is_ragged_v<A>) {
    return detail::TensorLike<X, Rule>(detail::selected<Rule, A>(x, index.value));
  } else {
    // How far a batch happens to be padded must not matter, so a position past the padding fills too.
    if (index.value >= axial::size<A>(x)) {
      return detail::filled<element_t<X>, space_t<X>>("select", detail::derive<Rule>("select", x.shape()), fill);
    }
    const auto frame = detail::sliced<shape_t<X>, A>("select", x, index.value, index.value + 1);
    return detail::TensorLike<X, Rule>(detail::selected<Rule, A>(axial::fill_padding<A>(frame, fill), 0));
  }
}

/// The same two, with the axis named in the call.
template <class A, class X, class I, class... Fill, detail::if_shaped<X> = 0, detail::if_position<A, I, Fill...> = 0>
auto select(X&& x, [[maybe_unused]] I position, [[maybe_unused]] Fill... fill) {
  using Rule = detail::FirstError<rules::Select<detail::Dense<X>, A>, detail::Accepts<element_t<X>, Fill>...>;
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, x);
  else
    return axial::select(std::forward<X>(x), Index<A>{position}, fill...);
}

/// A view of every `step`th position from `begin` up to `end` of a run-time axis. Each length keeps what lies there.
template <class A, class X, detail::if_shaped<X> = 0>
auto slice(X&& x, [[maybe_unused]] std::int64_t begin, [[maybe_unused]] std::int64_t end,
           [[maybe_unused]] std::int64_t step = 1) {
  using Rule = rules::Slice<detail::Dense<X>, A>;
  const detail::AsOne<X> one(__func__);
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, x);
  else
    return detail::sliced<Rule, A>("slice", std::forward<X>(x), begin, end, step);
}

/// A view of a part of a static axis, which becomes `Sliced<A, Begin, End>`, or with a step, `Windowed<` that `, 1,
/// Step>`.
template <class A, int Begin, int End, int Step = 1, class X, detail::if_shaped<X> = 0>
auto slice(X&& x) {
  using Rule = rules::StridedSlice<detail::Dense<X>, A, Begin, End, Step>;
  const detail::AsOne<X> one(__func__);
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, x);
  else
    return detail::sliced<Rule, A>("slice", std::forward<X>(x), Begin, End, Step);
}

/// A view of a run-time part of any axis, under the name `To`. A static part of a `Concat` must be cut where it is.
template <class A, class To, class X, detail::if_shaped<X> = 0>
auto slice_as(X&& x, [[maybe_unused]] std::int64_t begin, [[maybe_unused]] std::int64_t end,
              [[maybe_unused]] std::int64_t step = 1) {
  using Rule = rules::SliceAs<detail::Dense<X>, A, To>;
  const detail::AsOne<X> one(__func__);
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, x);
  } else {
    constexpr std::int64_t start = detail::start_of_part<To>(typename detail::Leaves<Concat, A>::type{});
    if (start >= 0 && (begin != start || step != 1)) {
      detail::fail<IndexError>("slice_as", {&detail::signature_of<A>, " holds ", &detail::signature_of<To>, " from ",
                                            start, " on, but the slice starts at ", begin, " and steps by ", step});
    }
    return detail::sliced<Rule, A>("slice_as", std::forward<X>(x), begin, end, step);
  }
}

/// A copy of each sequence's last entry along `A`. An empty sequence throws `IndexError`.
template <class A, class X, detail::if_shaped<X> = 0>
auto last([[maybe_unused]] const X& x) {
  using Parents = rules::LengthsOf<detail::Dense<X>, A>;
  using Rule = rules::Gather<detail::Dense<X>, A, Parents>;
  const detail::AsOne<X> one(__func__);
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, x);
  } else {
    detail::check_not_empty("last", detail::dims(x.shape()), axis_position_v<X, A>);
    if constexpr (is_ragged_v<A>) {
      if constexpr (std::is_same_v<space_t<X>, Host> && std::is_same_v<Rule, rules::Select<shape_t<X>, A>>) {
        if (!detail::dims(x.shape()).lengths(axis_position_v<X, A>) && axial::size<A>(x) > 0)
          return detail::TensorLike<X, Rule>(detail::selected<Rule, A>(x, axial::size<A>(x) - 1));
      }
      auto positions = detail::uninitialized<Index<A>, Host>("last", detail::derive<Parents>("last", x.shape()));
      detail::write_lengths(detail::dims(x.shape()), axis_position_v<X, A>,
                            reinterpret_cast<std::int64_t*>(positions.data()), -1);
      const auto ids = detail::send<space_t<X>>(std::move(positions));
      return detail::gathered<Rule>("last", x, ids, detail::Trust::trusted);
    } else {
      return detail::TensorLike<X, Rule>(detail::selected<Rule, A>(x, axial::size<A>(x) - 1));
    }
  }
}

}  // namespace axial
