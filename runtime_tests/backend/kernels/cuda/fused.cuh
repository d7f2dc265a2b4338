// The fused calls whose kernels are templates.
#pragma once

#include <axial/backend/cuda/append.cuh>
#include <axial/backend/cuda/rotate.cuh>
#include <axial/backend/cuda/windows.cuh>

#include "layouts.cuh"

namespace suite {

using Sequences = gpu::Outline<Full, Ragged, Full>;

template <class Word>
void run_append(Append call) {
  using L = AnyLayout<Sequences, 5>;
  Resident resident;
  call.domain = resident.domain_for<L>(call.domain);
  gpu::append<Word, L, 1, 2>(call);
}

template <class T>
void run_rotate(Rotate call) {
  using L = mp_push_back<AnyLayout<Sequences, 3>, gpu::Placement<true, 1>, gpu::Placement<true, 2>>;
  Resident resident;
  call.domain = resident.domain_for<L>(call.domain);
  if (gpu::count_of(call.domain) > 0) gpu::rotate<T, std::int64_t, L, 1, 2>(call);
}

template <int Axis, const Slide& S, bool IsRagged>
using WindowOf = KnownWindow<Axis, S.taps, S.stride, S.dilation, S.before, IsRagged>;

template <Windowing Kind, class T>
bool try_windows(SlideWindows call, Windowing kind) {
  using Down = WindowOf<1, slide_down, true>;
  using Across = WindowOf<2, slide_across, false>;
  using L = gpu::Layout<gpu::Outline<Full, Ragged, Full, Full>, Any, Any, gpu::Placement<false, 3>,
                        gpu::WindowTracks<Down>::Position, gpu::WindowTracks<Across>::Position,
                        gpu::WindowTracks<Down>::Lengths, gpu::WindowTracks<Across>::Lengths>;
  if (kind != Kind) return false;
  Resident resident;
  call.domain = resident.domain_for<L>(call.domain);
  if (gpu::count_of(call.domain) > 0) gpu::slide_windows<Kind, T, L, Down, Across>(call);
  return true;
}

template <class T>
void run_windows(const SlideWindows& call, Windowing kind) {
  using W = Windowing;
  if constexpr (has_all_variants<T>) {
    leave_out_unless(try_windows<W::weighted_sum, T>(call, kind) || try_windows<W::mean, T>(call, kind));
  } else if constexpr (std::is_same_v<T, bool>) {
    throw LeftOut{};
  } else {
    leave_out_unless(try_windows < turn<T> % 2 == 0 ? W::max : W::weighted_sum, T > (call, kind));
  }
}

}  // namespace suite
