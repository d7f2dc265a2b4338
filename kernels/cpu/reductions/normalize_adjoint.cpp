// Brings adjacent lines to the vector loop that finds their adjoints, and sums those of the gain and the bias.
#include <axial/backend/host/adjoints.hpp>
#include <vector>

#include "memory.hpp"
#include "simd/normalize.hpp"
#include "threads.hpp"

namespace axial::detail::kernels::cpu {
namespace {

bool is_softmax(const Normalize& call) {
  return call.kind == Normalization::softmax || call.kind == Normalization::log_softmax;
}

const Operand& source_of(const Normalize& call) { return is_softmax(call) ? call.out : call.in; }

bool suits_adjoint_loop(const NormalizeAdjoint& call) {
  const Domain& domain = call.domain;
  const Type type = source_of(call).type;
  const auto moves_along = [&](const Operand& operand) {
    Axes axes = 0;
    for (int axis = 0; axis < domain.rank; ++axis)
      axes |= domain.axes[axis].size > 1 && operand.strides[axis] != 0 ? axis_bit(axis) : 0;
    return axes;
  };
  const auto is_adjacent = [&](const Operand& operand) {
    return !operand.data || (operand.type == type && operand.strides[call.axis] == 1);
  };
  const auto is_one_line = [&](const Operand& operand) {
    return !operand.data || (operand.type == type && (moves_along(operand) & ~axis_bit(call.axis)) == 0);
  };
  for (int axis = 0; call.in_adjoint.data && axis < domain.rank; ++axis) {
    if (domain.axes[axis].size > 1 && call.in_adjoint.strides[axis] == 0) return false;
  }
  return (type == Type::f32 || type == Type::f64) &&
         (parents_of(domain, all_axes(domain)) & axis_bit(call.axis)) == 0 && is_adjacent(source_of(call)) &&
         is_adjacent(call.out_adjoint) && is_adjacent(call.in_adjoint) && is_adjacent(call.gain) &&
         is_one_line(call.gain) && is_one_line(call.gain_adjoint) && is_one_line(call.bias_adjoint);
}

/// Takes the lines of one window. Unless `totals` is null, it adds the gain's adjoint to them, and then the bias's.
template <class T>
void adjoin_lines(const NormalizeAdjoint& call, const Nest& nest, const Window& window, double* totals) {
  // After so many lines, the sums move on to the doubles, which keeps them accurate.
  constexpr std::int64_t block = 128;
  const auto adjoin = normalize_loops<T>().adjoin;
  const std::int64_t size = call.domain.axes[call.axis].size;
  const std::int64_t sum_count = totals ? 2 * size : 0;
  const Scratch<T> memory(sum_count);
  T* const sums = memory.data();
  std::fill_n(sums, sum_count, T{0});
  const auto flush = [&] {
#pragma omp simd
    for (std::int64_t i = 0; i < sum_count; ++i) {
      totals[i] += sums[i];
      sums[i] = 0;
    }
  };

  LineAdjoint<T> line{};
  line.kind = call.kind;
  line.epsilon = call.epsilon;
  line.adds = call.adds;
  line.gain = static_cast<const T*>(call.gain.data);
  if (call.gain_adjoint.data) line.gain_adjoint = sums;
  if (call.bias_adjoint.data) line.bias_adjoint = sums + size;
  std::int64_t done = 0;
  Cursor cursor = nest.start();
  nest.for_each_point(cursor, window, [&] {
    line.count = length_at(call.domain, call.axis, cursor.point);
    line.source = static_cast<const T*>(source_of(call).data) + cursor.offsets[0];
    line.out_adjoint = static_cast<const T*>(call.out_adjoint.data) + cursor.offsets[1];
    if (call.in_adjoint.data) line.in_adjoint = static_cast<T*>(call.in_adjoint.data) + cursor.offsets[2];
    adjoin(line);
    if (++done % block == 0) flush();
  });
  flush();
}

template <class T>
void adjoin_all_lines(const NormalizeAdjoint& call) {
  const Axes others = all_axes(call.domain) & ~axis_bit(call.axis);
  const Nest nest(call.domain, others, {source_of(call).strides, call.out_adjoint.strides, call.in_adjoint.strides});
  const std::int64_t size = call.domain.axes[call.axis].size;
  const double lines = volume(call.domain, others);
  const double cost = 6 * lines * static_cast<double>(size);
  if (cost == 0) return;
  if (!call.gain_adjoint.data && !call.bias_adjoint.data)
    return parallel(nest, cost, -1, [&](const Window& window) { adjoin_lines<T>(call, nest, window, nullptr); });

  // The shape alone decides how the sums are cut, so the number of threads changes no bit.
  const std::vector<Window> windows =
      nest.cut(static_cast<std::int64_t>(std::clamp(std::min(lines / 32, cost / 65536), 1.0, 64.0)), -1);
  const auto count = static_cast<std::int64_t>(windows.size());
  const Scratch<double> totals(count * 2 * size);
  parallel_for(threads_for(cost), count, [&](std::int64_t i) {
    std::fill_n(&totals[i * 2 * size], 2 * size, 0.0);
    adjoin_lines<T>(call, nest, windows.data()[i], &totals[i * 2 * size]);
  });
  for (std::int64_t part = 1; part < count; ++part) {
#pragma omp simd
    for (std::int64_t i = 0; i < 2 * size; ++i) totals[i] += totals[part * 2 * size + i];
  }
  const auto add_to = [&](const Operand& adjoint, const double* terms) {
    for (std::int64_t i = 0; adjoint.data && i < size; ++i)
      static_cast<T*>(adjoint.data)[i * adjoint.strides[call.axis]] += static_cast<T>(terms[i]);
  };
  add_to(call.gain_adjoint, &totals[0]);
  add_to(call.bias_adjoint, &totals[size]);
}

}  // namespace

bool run(const NormalizeAdjoint& call) {
  if (!suits_adjoint_loop(call)) return false;
  if (source_of(call).type == Type::f64)
    adjoin_all_lines<double>(call);
  else
    adjoin_all_lines<float>(call);
  return true;
}

}  // namespace axial::detail::kernels::cpu
