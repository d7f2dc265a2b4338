// Packing sequences one behind another, and unpacking them. Both are gathers by offset.
#pragma once

#include <axial/ops/create.hpp>
#include <axial/rules/regroup.hpp>
#include <axial/shape/pack.hpp>

namespace axial {
namespace detail {

/// `out = x[origin + offsets]`, where `offsets` stand for the axes of `x` that `S` lacks, and are not negative.
template <class S, class X, class Offsets>
TensorLike<X, S> gather_offsets(const char* operation, S shape, const X& x, std::int64_t origin, std::int64_t stride,
                                Offsets offsets) {
  using Axes = AxesOf<S>;
  const auto ids = detail::send<space_t<X>>(std::move(offsets));
  auto out = detail::uninitialized<element_t<X>, space_t<X>>(operation, std::move(shape));
  kernels::Gather call{{detail::domain(out.shape()),
                        stride,
                        kernels::no_limit,
                        detail::operand<Axes>(operation, out),
                        detail::operand<Axes>(operation, x),
                        detail::operand<Axes>(operation, ids),
                        {}}};
  if (detail::element_count(out.shape()) > 0)
    call.indexed.data = static_cast<element_t<X>*>(call.indexed.data) + origin;
  Backend<space_t<X>>::run(operation, call, out.shape(), out, x, ids);
  return out;
}

template <class S, class Outer, class Inner, class X>
TensorLike<X, S> packed(const X& x) {
  const char* const operation = "copy_time_flattened";
  constexpr int outer = axis_position_v<X, Outer>;
  constexpr int inner = axis_position_v<X, Inner>;
  S shape{Unset{}};
  pack_dims(detail::writer(operation, shape), detail::source_for<AxesOf<S>>(x.shape()), outer, inner);
  const auto strides = detail::strides_of(x);
  const auto lowest = [&](int axis, std::int64_t size) {
    return strides.data()[axis] < 0 ? strides.data()[axis] * (size - 1) : 0;
  };
  const std::int64_t origin = lowest(outer, axial::size<Outer>(x)) + lowest(inner, axial::size<Inner>(x));
  auto offsets = detail::uninitialized<std::int64_t, Host>(
      operation, detail::derive<Shape<Packed<Outer, Inner>>>(operation, shape));
  std::int64_t* next = offsets.data();
  std::int64_t start = -origin;
  for (const std::int64_t length : detail::dims(shape).all_lengths(0)) {
    for (std::int64_t t = 0; t < length; ++t) *next++ = start + t * strides[inner];
    start += strides[outer];
  }
  return detail::gather_offsets(operation, std::move(shape), x, origin, 1, std::move(offsets));
}

template <class S, class Outer, class Inner, class X>
TensorLike<X, S> unpacked(const X& x) {
  const char* const operation = "copy_time_unflattened";
  constexpr int axis = axis_position_v<X, Packed<Outer, Inner>>;
  S shape{Unset{}};
  unpack_dims(detail::writer(operation, shape), detail::source_for<AxesOf<S>>(x.shape()), axis);
  const std::vector<std::int64_t> starts = sequence_starts(detail::dims(x.shape()), axis);
  auto offsets =
      detail::uninitialized<std::int64_t, Host>(operation, detail::derive<Shape<Outer, Inner>>(operation, shape));
  std::int64_t* next = offsets.data();
  for (std::size_t b = 0; b + 1 < starts.size(); ++b) {
    for (std::int64_t t = 0; t < axial::size<Inner>(shape); ++t) *next++ = starts[b] + t;
  }
  return detail::gather_offsets(operation, std::move(shape), x, 0, detail::strides_of(x)[axis], std::move(offsets));
}

}  // namespace detail

/// Packs the valid entries of the batch and time axes into `Packed<Batch, Time>`, which goes first.
template <class X, detail::if_shaped<X> = 0>
auto copy_time_flattened(const X& x) {
  using Parts = detail::FlattenTimeImpl<detail::Dense<X>>;
  using Rule = typename Parts::type;
  const detail::AsOne<X> one(__func__);
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, x);
  else
    return detail::packed<Rule, typename Parts::Outer, typename Parts::Inner>(x);
}

/// The inverse: the two axes take the place of the `Packed` one, padded as they were.
template <class X, detail::if_shaped<X> = 0>
auto copy_time_unflattened(const X& x) {
  using Parts = detail::UnflattenTimeImpl<detail::Dense<X>>;
  using Rule = typename Parts::type;
  const detail::AsOne<X> one(__func__);
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, x);
  else
    return detail::unpacked<Rule, typename Parts::Outer, typename Parts::Inner>(x);
}

}  // namespace axial
