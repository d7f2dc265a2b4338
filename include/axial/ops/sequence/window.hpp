// Taking windows out of sequences.
#pragma once

#include <axial/ops/image/patches.hpp>
#include <axial/ops/index/gather.hpp>
#include <axial/ops/sequence/lengths.hpp>
#include <axial/rules/sequence.hpp>

namespace axial {
namespace detail {

template <class S, class A, class To, class X, class Start>
TensorLike<X, S> sliced_from(const char* operation, const X& x, const Start& start, std::int64_t size) {
  using Ids = typename SliceNdImpl<shape_t<X>, A, To, shape_t<Start>>::Ids;
  const Shape<To> line{Size<To>{size}};
  const auto over = detail::derive<ToShape<mp_remove<AxesOf<Ids>, To>>>(operation, x.shape(), start.shape());
  const auto ids_shape = detail::derive<Ids>(operation, over, line);
  S shape{Unset{}};
  meet(detail::writer(operation, shape),
       {detail::source_without<AxesOf<S>, A>(x.shape()), detail::source_for<AxesOf<S>>(ids_shape)});
  if (axial::size<A>(x) == 0) return detail::filled<element_t<X>, space_t<X>>(operation, shape, 0);
  const auto position = axial::cast<std::int64_t>(axial::lazy(axial::iota<To, space_t<X>>(ids_shape))) +
                        axial::cast<std::int64_t>(axial::lazy(start));
  const auto inside = axial::eval(position >= 0 && position < detail::lengths_in<A, space_t<X>>(operation, x.shape()));
  auto out = detail::looked_up<A>(operation, std::move(shape), x, axial::eval(axial::where(inside, position, 0)),
                                  Trust::trusted);
  axial::assign(out, axial::where(axial::lazy(inside), out, element_t<X>{}));
  return out;
}

/// The same from one position in all sequences, where a copy is cheaper than a table of positions.
template <class S, class A, class To, class X>
TensorLike<X, S> copied_from(const char* operation, const X& x, std::int64_t start, std::int64_t size) {
  using Part = ToShape<mp_replace<AxesOf<X>, A, Extended<A>>>;
  const auto others = detail::derive<ToShape<mp_remove<AxesOf<X>, A>>>(operation, x.shape());
  auto out = detail::filled<element_t<X>, space_t<X>>(
      operation, detail::derive<S>(operation, others, Shape<To>{Size<To>{size}}), 0);
  if (start <= -size || start >= axial::size<A>(x)) return out;
  const std::int64_t skipped = start > 0 ? start : 0;
  const std::int64_t zeros = skipped - start;
  const auto part = detail::resized<Part, A>(operation, x.shape(), [&](std::int64_t length) {
    return length <= skipped ? 0 : length - skipped < size - zeros ? length - skipped : size - zeros;
  });
  constexpr int axis = axis_position_v<X, A>;
  const auto to = detail::strides_for<ToShape<mp_replace<AxesOf<X>, A, To>>>(out);
  const auto from = detail::strides_of(x);
  detail::copy_over(operation, part, detail::view_of(out, part, to, zeros * to[axis]),
                    detail::view_of(x, part, from, skipped * from[axis]));
  return out;
}

/// Checks that `Start` holds positions along `A`.
template <class Start, class A>
using Positions = mp_if<std::is_same<element_t<Start>, Index<A>>, Ok, OfKind<element_t<Start>, Integers>>;

/// Whether only the first of the last `count` axes has padding, so that the valid entries along them all come first.
bool are_prefixes(const Dims& ids, int count);

/// Writes the position in its sequence of each entry of the last `count` axes of `ids`, whose other axes are the
/// parents of the whole axis. Throws unless the parts make up its `lengths`. For prefixes, `positions` may be
/// null.
void write_flat_positions(const Dims& ids, int count, Signature whole, const std::vector<std::int64_t>& lengths,
                          std::int64_t* positions);

}  // namespace detail

/// A copy of the `Sliding` windows of `x`: their positions and then their taps take the place of each axis. Each
/// sequence has zeros past its own ends.
template <class... Windows, class X, detail::if_shaped<X> = 0>
auto windowed_nd(const X& x) {
  using Rule = rules::WindowedNd<detail::Dense<X>, Windows...>;
  const detail::AsOne<X> one(__func__);
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, x);
  } else {
    return detail::TensorLike<X, Rule>(detail::patches_of<detail::AxesOf<X>, detail::AxesOf<X>>(
        "windowed_nd", x, element_t<X>{}, detail::mp_list<Windows...>{}));
  }
}

/// The entries along `A` from each position in the tensor `start` on, with zeros outside the sequence. They lie along
/// `To`, which is static, or else has the given `size`.
template <class A, class To = A, class X, class Start, class... Count, detail::if_shaped<X> = 0>
auto slice_nd(const X& x, const Start& start, [[maybe_unused]] Count... size) {
  using Result = rules::SliceNd<detail::Dense<X>, A, To, detail::Dense<Start>>;
  using Rule = detail::FirstError<
      Result, detail::SameSpace<X, Start>, detail::Positions<Start, A>, detail::OfKind<Count, detail::Integers>...,
      detail::Require<is_static_v<To> || sizeof...(Count) == 1, errors::MissingSize<To, shape_t<X>>>, Result>;
  const detail::AsOne<X, Start> one(__func__);
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X, Start>), __func__, x, start);
  else
    return detail::sliced_from<Rule, A, To>("slice_nd", x, start, axial::size<To>(Shape<To>{Size<To>{size}...}));
}

/// The positions from `begin` up to `end` of each sequence, which may lie outside it and then give zeros.
template <class A, class To = A, class X, detail::if_shaped<X> = 0>
auto slice_pad_zeros(const X& x, [[maybe_unused]] std::int64_t begin, [[maybe_unused]] std::int64_t end) {
  using Rule = rules::SliceNd<detail::Dense<X>, A, To, Shape<>>;
  const detail::AsOne<X> one(__func__);
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, x);
  } else {
    const char* const operation = "slice_pad_zeros";
    if (end < begin) {
      detail::fail<IndexError>(
          operation, {"the range along ", &detail::signature_of<A>, " from ", begin, " ends before, at ", end});
    }
    const std::int64_t size = detail::checked_affine(operation, &detail::signature_of<To>, begin, -1, end);
    if constexpr (std::is_same_v<space_t<X>, Host>)
      return detail::copied_from<Rule, A, To>(operation, x, begin, size);
    else
      return detail::sliced_from<Rule, A, To>(
          operation, x, detail::filled<std::int64_t, space_t<X>>(operation, Shape<>{}, begin), size);
  }
}

/// Splits each sequence along `A` into `Parts...` with lengths of its own, the first outermost. `sizes...` give those,
/// as for a `Shape`, and must multiply to the sequence's length.
template <class A, class... Parts, class X, class... Sizes, detail::if_shaped<X> = 0>
auto unflatten_nd(const X& x, const Sizes&... sizes) {
  using Plan = detail::UnflattenImpl<detail::Dense<X>, A, Parts...>;
  using Parents = rules::LengthsOf<shape_t<X>, A>;
  using Rule = detail::FirstError<typename Plan::type, rules::Construct<typename Plan::Ids, Parents, Sizes...>,
                                  typename Plan::type>;
  const detail::AsOne<X, Sizes...> one(__func__);
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X, Sizes...>), __func__, x, sizes...);
  } else {
    const char* const operation = "unflatten_nd";
    const auto parents = detail::derive<Parents>(operation, x.shape());
    const typename Plan::Ids parts{parents, sizes...};
    const bool is_copy = detail::are_prefixes(detail::dims(parts), sizeof...(Parts)) &&
                         (axial::size<Parts>(parts) * ...) <= axial::size<A>(x);
    const auto check = [&](std::int64_t* positions) {
      detail::write_flat_positions(detail::dims(parts), sizeof...(Parts), &detail::signature_of<A>,
                                   axial::lengths<A>(x), positions);
      Rule shape{detail::Unset{}};
      detail::meet(detail::writer(operation, shape), {detail::source_without<detail::AxesOf<Rule>, A>(x.shape()),
                                                      detail::source_for<detail::AxesOf<Rule>>(parts)});
      return shape;
    };
    if (is_copy) {
      const Rule shape = check(nullptr);
      constexpr int first = axis_position_v<X, A>;
      constexpr int last = first + sizeof...(Parts) - 1;
      const auto own = detail::strides_of(x);
      detail::Strides<rank_v<Rule>> strides{};
      for (int axis = rank_v<Rule> - 1; axis >= 0; --axis) {
        strides[axis] = axis >= last   ? own[axis - last + first]
                        : axis < first ? own[axis]
                                       : strides[axis + 1] * detail::dims(shape).size(axis + 1);
      }
      const auto view = detail::view_of(x, shape, strides);
      return detail::Relayout<detail::Plain<decltype(view)>>::apply(operation, view, shape);
    }
    auto ids = detail::uninitialized<std::int64_t, Host>(operation, parts);
    Rule shape = check(ids.data());
    return detail::looked_up<A>(operation, std::move(shape), x, detail::send<space_t<X>>(std::move(ids)),
                                detail::Trust::trusted);
  }
}

}  // namespace axial
