// Reductions, products, norms, scans and rankings. Which axes they run along is part of a kernel's type.
#pragma once

#include <axial/backend/cuda/normalize.cuh>
#include <axial/backend/cuda/product.hpp>
#include <axial/backend/cuda/reduce.cuh>
#include <axial/backend/cuda/scan.cuh>
#include <axial/backend/cuda/top_k.cuh>

#include "layouts.cuh"

namespace suite {

/// Returns false, and does nothing, unless the call is of `Kind` and keeps just the axes `Kept...`.
template <Reduction Kind, class T, int... Kept>
bool try_reduce(const Reduce& call) {
  using L = gpu::Layout<ThreeAxes, gpu::Placement<false, Kept...>, Any>;
  if (call.kind != Kind || call.gone != (7 & ~(axis_bit(Kept) | ...))) return false;
  Resident resident;
  const Operand* const operands[] = {&call.out, &call.in};
  const Domain on_device = resident.domain_for<L>(call.domain);
  if (gpu::count_of(call.result) > 0) gpu::reduce<gpu::Reducer<Kind, T>, T, L>(on_device, operands);
  return true;
}

template <class T>
bool run_reduce(const Reduce& call) {
  using R = Reduction;
  if constexpr (has_all_variants<T>) {
    leave_out_unless(try_reduce<R::sum, T, 0, 1>(call) || try_reduce<R::mean, T, 0, 1>(call) ||
                     try_reduce<R::prod, T, 0, 1>(call) || try_reduce<R::max, T, 0, 1>(call) ||
                     try_reduce<R::min, T, 0, 1>(call) || try_reduce<R::argmax, T, 0, 1>(call) ||
                     try_reduce<R::argmin, T, 0, 2>(call) || try_reduce<R::sum, T, 0, 2>(call) ||
                     try_reduce<R::mean, T, 2>(call));
  } else {
    // One that compares and one that adds, of which one runs along rows and the other along columns.
    constexpr R comparisons[] = {R::argmin, R::max, R::argmax, R::min};
    constexpr R comparison = comparisons[turn<T> % 4];
    constexpr R other = std::is_same_v<T, bool> ? R::max : R::sum;
    leave_out_unless(try_reduce<comparison, T, 0, 1 + turn<T> % 2>(call) ||
                     try_reduce<other, T, 0, 2 - turn<T> % 2>(call));
  }
  return (call.kind != R::argmax && call.kind != R::argmin) || gpu::count_of(call.result) == 0 || gpu::all_found(call);
}

/// The kernel for what cuBLAS cannot do.
template <class T, int... Kept>
void multiply_by_reducing(const Product& call) {
  using L = gpu::Layout<gpu::Outline<Full, Ragged, Ragged, Ragged>, gpu::Placement<false, Kept...>, Any, Any>;
  leave_out_unless(call.summed == (15 & ~(axis_bit(Kept) | ...)));
  Resident resident;
  const Operand* const operands[] = {&call.out, &call.left, &call.right};
  gpu::reduce<gpu::Reducer<Reduction::sum, T>, T, L>(resident.domain_for<L>(call.domain), operands);
}

template <class T>
void run_product(const Product& call) {
  if (call.out_count == 0) return;
  if constexpr (is_float(type_of<T>)) {
    Resident resident;
    if (gpu::multiply(call, resident.domain(call.domain))) return;
  }
  if constexpr (has_all_variants<T>)
    multiply_by_reducing<T, 1, 2>(call);
  else if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool>)
    multiply_by_reducing<T, 0, 1, 2>(call);
  else
    throw LeftOut{};
}

template <Normalization Kind, int Axis, bool HasGain, bool HasBias, class T>
bool try_normalize(Normalize call) {
  using L = AnyLayout<ThreeAxes, 4>;
  if (call.kind != Kind || call.axis != Axis) return false;
  leave_out_unless(gpu::count_of(call.domain) > 0);
  if ((call.gain.data != nullptr) != HasGain || (call.bias.data != nullptr) != HasBias) return false;
  Resident resident;
  call.domain = resident.domain_for<L>(call.domain);
  gpu::normalize<Kind, Axis, HasGain, HasBias, T, L>(call);
  return true;
}

template <class T>
void run_normalize(const Normalize& call) {
  using N = Normalization;
  if constexpr (has_all_variants<T>) {
    leave_out_unless(
        try_normalize<N::softmax, 2, false, false, T>(call) ||
        try_normalize<N::log_softmax, 2, false, false, T>(call) ||
        try_normalize<N::layer_norm, 2, true, true, T>(call) || try_normalize<N::l2, 2, false, false, T>(call) ||
        try_normalize<N::softmax, 1, false, false, T>(call) || try_normalize<N::rms_norm, 0, false, false, T>(call));
  } else {
    constexpr N softmax = turn<T> % 2 == 0 ? N::log_softmax : N::softmax;
    if (try_normalize<softmax, 2, false, false, T>(call)) return;
    constexpr N kind = turn<T> % 2 == 0 ? N::rms_norm : N::layer_norm;
    leave_out_unless(try_normalize<kind, 2, kind == N::rms_norm, false, T>(call));
  }
}

using LineLayout = AnyLayout<ThreeAxes, 2>;

template <class T>
void run_scan(Scan call) {
  Resident resident;
  call.domain = resident.domain_for<LineLayout>(call.domain);
  if (gpu::count_of(call.domain) == 0) return;
  if constexpr (has_all_variants<T>) {
    if (call.axis == 1) return gpu::scan<T, LineLayout, 1>(call);
  }
  leave_out_unless(call.axis == 2);
  if constexpr (!std::is_same_v<T, bool>) gpu::scan<T, LineLayout, 2>(call);
}

template <class T>
void run_top_k(TopK call) {
  Resident resident;
  call.domain = resident.domain_for<LineLayout>(call.domain);
  if (call.count == 0) return;
  if constexpr (has_all_variants<T>) {
    if (call.axis == 1) return gpu::top<T, LineLayout, 1>(call);
  }
  leave_out_unless(call.axis == 2);
  gpu::top<T, LineLayout, 2>(call);
}

}  // namespace suite
