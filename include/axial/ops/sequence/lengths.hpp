// Reading and changing the lengths of sequences.
#pragma once

#include <axial/ops/create.hpp>
#include <axial/rules/slice.hpp>

namespace axial {
namespace detail {

/// Writes the length of each sequence along the ragged `axis`, plus `more`.
void write_lengths(const Dims& dims, int axis, std::int64_t* lengths, std::int64_t more = 0);

template <class A, class Space, class S>
auto lengths_in(const char* operation, const S& shape) {
  const auto parents = detail::derive<rules::LengthsOf<S, A>>(operation, shape);
  if constexpr (is_ragged_v<A>) {
    auto out = detail::uninitialized<std::int64_t, Host>(operation, parents);
    write_lengths(detail::dims(shape), axis_position_v<S, A>, out.data());
    return detail::send<Space>(std::move(out));
  } else {
    return axial::full<std::int64_t, Space>(parents, axial::size<A>(shape));
  }
}

/// `shape` with full sequences along the list `Some`.
template <class Some, class S>
S without_padding(S shape) {
  const DimsWriter to = detail::writer("fill_padding", shape);
  for (int axis = 0; axis < to.rank(); ++axis) {
    if (to.info(axis).ragged && (axis_set<AxesOf<S>, Some> & bit(axis)) != 0) to.set_table(axis, nullptr);
  }
  return shape;
}

template <class A, class X>
auto view_with_lengths(X&& x, const std::vector<std::int64_t>& lengths) {
  shape_t<X> shape = x.shape();
  const DimsWriter to = detail::writer("with_lengths", shape);
  set_lengths(to, axis_position_v<X, A>, lengths);
  check_packed_parts(to);
  return detail::view_of(std::forward<X>(x), std::move(shape), detail::strides_of(x));
}

/// Counts the leading true entries in each row of a dense `mask` whose last axis is the one asked about.
void count_prefixes(const Dims& dims, const bool* mask, std::int64_t* lengths);

}  // namespace detail

/// The lengths of `A` as a tensor of `int64_t` over its parents.
template <class A, class X, detail::if_shaped<X> = 0>
auto lengths_tensor(const X& x) {
  using Rule = detail::FirstError<detail::Present<detail::Usable<X>, A>, rules::LengthsOf<shape_t<X>, A>>;
  const detail::AsOne<X> one(__func__);
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, x);
  else
    return detail::lengths_in<A, space_t<X>>("lengths_tensor", detail::shape_of(x));
}

/// A view of `x` in which `A` has other lengths, each at most its padded size.
template <class A, class X, class Integer = std::int64_t, detail::if_shaped<X> = 0>
auto with_lengths(X&& x, const std::vector<Integer>& lengths) {
  using Rule = detail::FirstError<rules::WithLengths<detail::Dense<X>, A>, detail::OfKind<Integer, detail::Integers>>;
  const detail::AsOne<X, Integer> one(__func__);
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X, Integer>), __func__, x, lengths);
  else
    return detail::view_with_lengths<A>(std::forward<X>(x), Lengths<A>(lengths).values);
}

// The axis of the lengths is deduced, so that a braced list cannot mean this overload.
template <class A, class X, class Of, detail::if_shaped<X> = 0>
auto with_lengths(X&& x, [[maybe_unused]] const Lengths<Of>& lengths) {
  using Rule = detail::FirstError<rules::WithLengths<detail::Dense<X>, A>, detail::Present<Shape<Of>, A>>;
  const detail::AsOne<X> one(__func__);
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, x);
  else
    return detail::view_with_lengths<A>(std::forward<X>(x), lengths.values);
}

/// The same with a tensor of integers over some or all of the parents of `A`.
template <class A, class X, class L, detail::if_shaped<X> = 0, detail::if_operand<L> = 0>
auto with_lengths(X&& x, const L& lengths) {
  using Rule = detail::FirstError<rules::WithLengths<detail::Dense<X>, A, detail::Dense<L>>,
                                  detail::OfKind<element_t<L>, detail::Integers>>;
  const detail::AsOne<X, L> one(__func__);
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X, L>), __func__, x, lengths);
  } else {
    using Parents = rules::LengthsOf<shape_t<X>, A>;
    const auto parents = detail::derive<Parents>("with_lengths", x.shape(), lengths.shape());
    const auto values = axial::to_vector(axial::copy_compatible_to(lengths, parents, unbroadcast));
    return detail::view_with_lengths<A>(std::forward<X>(x), Lengths<A>(values).values);
  }
}

/// True where `A` is valid, over `A` and its parents. The mask itself has no padding along `A`.
template <class A, class X, detail::if_shaped<X> = 0>
auto sequence_mask(const X& x) {
  using Rule = rules::SequenceMask<detail::Usable<X>, A>;
  const detail::AsOne<X> one(__func__);
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, x);
  } else {
    const auto valid = detail::derive<Rule>("sequence_mask", detail::shape_of(x));
    auto mask = axial::zeros<bool, space_t<X>>(detail::without_padding<detail::mp_list<A>>(valid));
    detail::copy_over("sequence_mask", valid, mask, detail::Scalar<bool>{true});
    return mask;
  }
}

/// The same with `Broadcast` axes, in the order of `x`. By default `A` is the axis with the time role.
template <class A = TimeRole, class X, detail::if_shaped<X> = 0>
auto get_sequence_mask_broadcast(const X& x) {
  using Along = detail::mp_if<std::is_same<A, TimeRole>, detail::WithRole<detail::Usable<X>, TimeRole>, A>;
  using Rule =
      detail::FirstError<Along, rules::WithLengths<detail::Usable<X>, detail::AxisOrVoid<Along>>,
                         rules::CompatibleTo<rules::SequenceMask<shape_t<X>, detail::AxisOrVoid<Along>>, shape_t<X>>>;
  const detail::AsOne<X> one(__func__);
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, x);
  else
    return detail::relayout<Rule>(__func__, axial::sequence_mask<Along>(x));
}

/// The number of true entries along `A`, as a tensor of `int64_t`. A mask that is no prefix throws `ShapeError`.
template <class A, class X, detail::if_shaped<X> = 0>
auto lengths_from_mask(const X& mask) {
  using Rule = detail::FirstError<detail::Present<detail::Dense<X>, A>, detail::Childless<shape_t<X>, A>,
                                  detail::OfKind<element_t<X>, detail::fn::Bools>, rules::Select<shape_t<X>, A>>;
  const detail::AsOne<X> one(__func__);
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, mask);
  } else {
    const char* const operation = "lengths_from_mask";
    const auto rows = detail::zero_padded(operation, axial::copy_move_axis<A, -1>(mask));
    auto lengths = detail::filled<std::int64_t, Host>(operation, detail::derive<Rule>(operation, mask.shape()), 0);
    detail::count_prefixes(detail::dims(rows.shape()), rows.data(), lengths.data());
    return detail::send<space_t<X>>(std::move(lengths));
  }
}

/// A copy with `value` in the padding of `Axes...`, by default all of them, whose sequences are then full.
template <class... Axes, class X, class Value, detail::if_shaped<X> = 0>
auto fill_padding(const X& x, [[maybe_unused]] Value value) {
  using Named = detail::mp_if_c<sizeof...(Axes) == 0, detail::AxesOf<X>, detail::Selected<detail::AxesOf<X>, Axes...>>;
  using Rule = detail::FirstError<detail::AllFound<detail::Dense<X>, Named>, detail::Accepts<element_t<X>, Value>>;
  const detail::AsOne<X> one(__func__);
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, x);
  } else {
    auto out =
        detail::filled<element_t<X>, space_t<X>>("fill_padding", detail::without_padding<Named>(x.shape()), value);
    detail::copy_over("fill_padding", x.shape(), out, x);
    return out;
  }
}

}  // namespace axial
