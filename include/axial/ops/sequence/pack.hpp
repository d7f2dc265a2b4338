// Packing sequences one behind another, and unpacking them. Both are copies by offset: the host has one for each
// sequence, and the other spaces one for each entry.
#pragma once

#include <axial/ops/create.hpp>
#include <axial/ops/index/offsets.hpp>
#include <axial/ops/sequence/pack_dims.hpp>
#include <axial/rules/regroup.hpp>

namespace axial {
namespace detail {

/// `out = x[origin + ids]`, where `ids` stand for the axes of `x` that `S` lacks, and are not negative.
template <class S, class X, class Offsets>
TensorLike<X, S> gather_offsets(const char* operation, S shape, const X& x, std::int64_t origin, std::int64_t stride,
                                const Offsets& ids) {
  using Axes = AxesOf<S>;
  auto out = detail::uninitialized<element_t<X>, space_t<X>>(operation, std::move(shape));
  kernels::Gather call{};
  call.domain = detail::domain(out.shape());
  call.id_stride = stride;
  call.limit = kernels::no_limit;
  call.direct = detail::operand<Axes>(operation, out);
  call.indexed = detail::operand<Axes>(operation, x);
  call.ids = detail::operand<Axes>(operation, ids);
  if (detail::element_count(out.shape()) > 0)
    call.indexed.data = static_cast<element_t<X>*>(call.indexed.data) + origin;
  Backend<space_t<X>>::run(operation, call, kernels::Known<>{}, out.shape(), out, x, ids);
  return out;
}

/// The offsets of `call` for the sequences of a `packed` axis, as a tensor with that `shape`. A GPU lists them itself.
template <class Space, class S>
TensorOf<std::int64_t, Space, S> packing_offsets(const char* operation, S shape, const Dims& dims, int packed,
                                                 kernels::ListPacked call) {
  call.count = detail::element_count(shape);
  if constexpr (has_fused_calls_v<Space>) {
    if (const Table& table = dims.table(packed); table && call.count > 0) {
      auto offsets = detail::uninitialized<std::int64_t, Space>(operation, std::move(shape));
      call.out = offsets.data();
      call.sequences = static_cast<std::int64_t>(table->values.size());
      call.lengths = table.get();
      Backend<Space>::run(operation, call, kernels::Known<>{}, offsets.shape(), offsets);
      return offsets;
    }
  }
  auto offsets = detail::uninitialized<std::int64_t, Host>(operation, std::move(shape));
  std::int64_t* next = offsets.data();
  std::int64_t start = call.origin;
  for (const std::int64_t length : dims.all_lengths(packed)) {
    for (std::int64_t t = 0; t < (call.packs ? length : call.padded_size); ++t) *next++ = start + t * call.inner_stride;
    start += call.packs ? call.outer_stride : length;
  }
  return detail::send<Space>(std::move(offsets));
}

/// Where each sequence starts along a `packed` axis, over the axis `Outer` of `padded`.
template <class Outer, class Padded>
auto packed_starts(const char* operation, const Padded& padded, const Dims& dims, int packed) {
  auto starts = detail::uninitialized<std::int64_t, Host>(operation, detail::derive<Shape<Outer>>(operation, padded));
  write_sequence_starts(dims, packed, starts.data());
  return starts;
}

template <class S, class Outer, class Inner, class X>
TensorLike<X, S> packed(const X& x) {
  const char* const operation = "copy_time_flattened";
  constexpr int outer = axis_position_v<X, Outer>;
  constexpr int inner = axis_position_v<X, Inner>;
  S shape{Unset{}};
  pack_dims(detail::writer(operation, shape), detail::source_for<AxesOf<S>>(x.shape()), outer, inner);
  if constexpr (std::is_same_v<space_t<X>, Host>) {
    auto out = detail::uninitialized<element_t<X>, Host>(operation, std::move(shape));
    auto strides = detail::strides_for<shape_t<X>>(out);
    strides[inner] = detail::strides_of(out)[0];
    detail::scatter_offsets(operation, detail::view_of(out, x.shape(), strides), x, strides[inner],
                            detail::packed_starts<Outer>(operation, x.shape(), detail::dims(out.shape()), 0));
    return out;
  } else {
    const auto strides = detail::strides_of(x);
    const auto lowest = [&](int axis, std::int64_t size) {
      return strides.data()[axis] < 0 ? strides.data()[axis] * (size - 1) : 0;
    };
    const std::int64_t origin = lowest(outer, axial::size<Outer>(x)) + lowest(inner, axial::size<Inner>(x));
    kernels::ListPacked call{};
    call.packs = true;
    call.origin = -origin;
    call.outer_stride = strides[outer];
    call.inner_stride = strides[inner];
    const auto offsets = detail::packing_offsets<space_t<X>>(
        operation, detail::derive<Shape<Packed<Outer, Inner>>>(operation, shape), detail::dims(shape), 0, call);
    return detail::gather_offsets(operation, std::move(shape), x, origin, 1, offsets);
  }
}

template <class S, class Outer, class Inner, class X>
TensorLike<X, S> unpacked(const X& x) {
  const char* const operation = "copy_time_unflattened";
  constexpr int axis = axis_position_v<X, Packed<Outer, Inner>>;
  S shape{Unset{}};
  unpack_dims(detail::writer(operation, shape), detail::source_for<AxesOf<S>>(x.shape()), axis);
  if constexpr (std::is_same_v<space_t<X>, Host>) {
    auto strides = detail::strides_for<S>(x);
    strides[axis + 1] = detail::strides_of(x)[axis];
    return detail::gather_offsets(operation, shape, detail::view_of(x, shape, strides), 0, strides[axis + 1],
                                  detail::packed_starts<Outer>(operation, shape, detail::dims(x.shape()), axis));
  } else {
    kernels::ListPacked call{};
    call.padded_size = axial::size<Inner>(shape);
    call.inner_stride = 1;
    const auto offsets = detail::packing_offsets<space_t<X>>(
        operation, detail::derive<Shape<Outer, Inner>>(operation, shape), detail::dims(x.shape()), axis, call);
    return detail::gather_offsets(operation, std::move(shape), x, 0, detail::strides_of(x)[axis], offsets);
  }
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
