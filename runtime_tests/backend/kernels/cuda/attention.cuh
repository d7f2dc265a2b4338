// Attention, whose options are part of a kernel's type.
#pragma once

#include <axial/backend/cuda/attention_choice.cuh>

#include "layouts.cuh"

namespace suite {

/// Returns false, and does nothing, unless the call has these options. `Depth` is also the width of a value, or -1.
template <class T, bool IsCausal, bool HasBias, bool HasMask, bool IsPacked = false, std::int64_t Depth = -1,
          bool HasWindow = HasMask>
bool try_attention(Attention call) {
  enum Axis { query = 2, key, depth, value };
  constexpr int causal = IsCausal ? query : -1;
  constexpr int packed = IsPacked ? query : -1;
  constexpr Axes query_axes = axis_bit(1) | axis_bit(query);
  using Sequence = mp_if_c<IsPacked, Full, Ragged>;
  using Features = gpu::AxisOutline<Depth, false, 0>;
  using L = mp_push_back<AnyLayout<gpu::Outline<Full, Full, Sequence, Sequence, Features, Features>, 6>,
                         gpu::Placement<true, gpu::larger(causal, packed)>>;
  if (call.causal_axis != causal || call.sequences.axis != packed || (call.bias.strides[key] != 0) != HasBias ||
      (call.mask.strides[key] != 0) != HasMask || (call.window != INT64_MAX && !HasWindow))
    return false;
  leave_out_unless(call.query_axes == query_axes && call.value_axes == axis_bit(value));
  Resident resident;
  call.domain = resident.domain_for<L>(call.domain);
  if (IsPacked) {
    call.sequences.query_lengths = resident.table(call.sequences.query_lengths, call.sequences.count);
    call.sequences.key_lengths = resident.table(call.sequences.key_lengths, call.sequences.count);
  }
  if (const std::int64_t count = gpu::count_of(call.domain, ~(axis_bit(key) | axis_bit(depth))); count > 0) {
    gpu::attention<T, L, HasBias, HasMask>(
        call, Known<int{key}, int{depth}, causal, packed, query_axes, axis_bit(value), HasWindow>{}, count);
  }
  return true;
}

/// A run-time depth would bring in the tensor cores' kernels for every bound on it, so 16-bit floats get a static one.
template <class T>
void run_attention(const Attention& call) {
  if constexpr (has_all_variants<T>) {
    leave_out_unless(try_attention<T, true, true, true>(call) || try_attention<T, true, false, false>(call) ||
                     try_attention<T, true, true, true, true>(call));
  } else if constexpr (!is_short_float(type_of<T>)) {
    leave_out_unless(try_attention<T, false, false, false>(call));
  } else if constexpr (turn<T> % 2 == 0) {
    leave_out_unless(try_attention<T, true, false, false, false, 40>(call));
  } else {
    leave_out_unless(try_attention<T, true, true, true, false, 8>(call));
  }
}

}  // namespace suite
