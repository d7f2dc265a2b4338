// The kernels of a backward pass. They take any layout, so they also get the cases that the others leave out.
#pragma once

#include <axial/backend/cuda/any_layout.hpp>
#include <axial/backend/cuda/runtime.hpp>

#include "layouts.cuh"

namespace suite {

/// Runs `untyped()` if `typed()` leaves its case out.
template <class Typed, class Untyped>
void typed_or(const Typed& typed, const Untyped& untyped) {
  try {
    typed();
  } catch (const LeftOut&) {
    untyped();
  }
}

template <class Call>
auto run_anywhere(Call call) {
  Resident resident;
  call.domain = resident.domain(call.domain);
  if constexpr (std::is_same_v<Call, AttentionAdjoint>) {
    if (PackedSequences& packed = call.sequences; packed.axis >= 0) {
      packed.query_lengths = resident.table(packed.query_lengths, packed.count);
      packed.key_lengths = resident.table(packed.key_lengths, packed.count);
    }
  } else {
    leave_out_unless(gpu::count_of(call.domain) > 0);
  }
  return gpu::any_layout::run(call);
}

inline bool is_long_float(Type type) { return type == Type::f32 || type == Type::f64; }

inline void fold_anywhere(Reduction kind, const Domain& domain, Axes gone, const Operand& out, const Operand& in,
                          const Operand* factor = nullptr) {
  leave_out_unless(is_long_float(in.type) && gpu::count_of(domain) > 0 &&
                   (kind == Reduction::sum || kind == Reduction::mean || kind == Reduction::prod));
  Resident resident;
  gpu::any_layout::run(gpu::any_layout::Fold{kind, resident.domain(domain), gone, out, in, factor});
}

}  // namespace suite
