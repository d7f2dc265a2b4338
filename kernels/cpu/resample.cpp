// Resizing along one axis, and sampling images at any points.
#include "simd/resample.hpp"

#include <cmath>

#include "parts.hpp"

namespace axial::detail::kernels::cpu {
namespace {

std::int64_t length_of(const SampledAxis& axis, std::int64_t sequence) {
  return axis.lengths.data ? static_cast<const std::int64_t*>(axis.lengths.data)[sequence] : axis.size;
}

template <class T>
void resample_lines(const Resample& call, const Resampling& lists) {
  const Domain& domain = call.domain;
  Axes parents = parents_of(domain, all_axes(domain));
  for (int axis = 0; axis < domain.rank; ++axis) parents |= call.from.lengths.strides[axis] != 0 ? axis_bit(axis) : 0;
  // An entry is the adjacent elements of the last axes, of which the first may be ragged.
  Axes outer = all_axes(domain) & ~axis_bit(call.axis);
  int ragged = -1;
  std::int64_t unit = 1;
  for (int axis = domain.rank - 1; axis > call.axis && ragged < 0 && (parents & axis_bit(axis)) == 0; --axis) {
    if (call.in.strides[axis] != unit && domain.axes[axis].size != 1) break;
    outer &= ~axis_bit(axis);
    if (domain.axes[axis].lengths)
      ragged = axis;
    else
      unit *= domain.axes[axis].size;
  }
  const Nest nest(domain, outer, {call.out.strides, call.in.strides, call.from.lengths.strides}, parents);
  const auto resample = resample_loops<T>().resample;
  parallel_in_parts(nest, 2 * volume(domain, all_axes(domain)), [&](const Window& window, const Part& part) {
    Cursor cursor = nest.start();
    const auto resample_run = [&](std::int64_t lines) {
      const std::int64_t length = length_of(call.from, cursor.offsets[2]);
      const auto [begin, end] = part.of(length_at(domain, call.axis, cursor.point));
      const std::int64_t step = call.out.strides[call.axis];
      const std::int64_t width = ragged < 0 ? unit : unit * length_at(domain, ragged, cursor.point);
      if (begin == end || width == 0) return;
      resample(
          {{static_cast<T*>(call.out.data) + cursor.offsets[0] + begin * step, nest.column_stride(0), step,
            end - begin},
           {static_cast<const T*>(call.in.data) + cursor.offsets[1], nest.column_stride(1), call.from.stride, length},
           lines,
           width,
           lists.points_for(length) + begin});
    };
    if (nest.ends_in(parents))
      nest.for_each_point(cursor, window, [&] { resample_run(1); });
    else
      nest.for_each_run(cursor, window, resample_run);
  });
}

/// The offsets of the two pixels that a point lies between, and the weight of the second.
template <class Real>
struct Neighbours {
  std::int64_t first;
  std::int64_t second;
  Real weight;

  /// A weight of 0 leaves out `b`, whatever it is.
  Real blend(Real a, Real b) const { return weight == 0 ? a : a * (1 - weight) + b * weight; }
};

/// The operands of the nest that belong to a `Coordinate`, of which that of the rows comes first.
enum Track { values_track, position_track, lengths_track, coordinate_tracks };
constexpr int first_coordinate_track = 2;
constexpr int sample_tracks = first_coordinate_track + 2 * coordinate_tracks;

template <class T>
[[gnu::always_inline]] inline Neighbours<Computed<T>> neighbours_at(const Coordinate& coordinate,
                                                                    const std::int64_t* at) {
  using Real = Computed<T>;
  const Real value = static_cast<const T*>(coordinate.values.data)[at[values_track]];
  const Real wanted = coordinate.axis < 0 ? value : static_cast<Real>(at[position_track]) - value;
  const std::int64_t last = length_of(coordinate.side, at[lengths_track]) - 1;
  // In this order, NaN goes to the first pixel. It comes back with the weight.
  const Real position = std::min(std::max(Real{0}, wanted), static_cast<Real>(last));
  const std::int64_t below = std::min(static_cast<std::int64_t>(position), last);
  return {below * coordinate.side.stride, std::min(below + 1, last) * coordinate.side.stride,
          std::isnan(wanted) ? wanted : position - static_cast<Real>(below)};
}

template <class T>
void sample_images(const Sample& call) {
  using Tracks = std::array<std::int64_t, sample_tracks>;
  std::int64_t positions[2][max_joint_rank] = {};
  if (call.row.axis >= 0) positions[0][call.row.axis] = 1;
  if (call.column.axis >= 0) positions[1][call.column.axis] = 1;
  const Nest nest(
      call.domain, all_axes(call.domain),
      {call.out.strides, call.in.strides, call.row.values.strides, positions[0], call.row.side.lengths.strides,
       call.column.values.strides, positions[1], call.column.side.lengths.strides});
  Tracks down;
  Tracks across;
  for (int i = 0; i < sample_tracks; ++i) {
    down[i] = nest.row_stride(i);
    across[i] = nest.column_stride(i);
  }
  const bool has_channels =
      std::all_of(across.begin() + first_coordinate_track, across.end(), [](std::int64_t step) { return step == 0; });
  parallel(nest, 16 * volume(call.domain, all_axes(call.domain)), 0, [&](const Window& window) {
    Cursor cursor = nest.start();
    const auto sample_run = [&](Tracks at, const Tracks& step, std::int64_t points, std::int64_t channels) {
      for (std::int64_t point = 0; point < points; ++point) {
        const auto row = neighbours_at<T>(call.row, &at[first_coordinate_track]);
        const auto column = neighbours_at<T>(call.column, &at[first_coordinate_track + coordinate_tracks]);
        for (std::int64_t i = 0; i < channels; ++i) {
          const T* const in = static_cast<const T*>(call.in.data) + at[1] + i * across[1];
          static_cast<T*>(call.out.data)[at[0] + i * across[0]] =
              static_cast<T>(row.blend(column.blend(in[row.first + column.first], in[row.first + column.second]),
                                       column.blend(in[row.second + column.first], in[row.second + column.second])));
        }
#pragma GCC unroll 8
        for (int i = 0; i < sample_tracks; ++i) at[i] += step[i];
      }
    };
    nest.for_each_block(cursor, window, [&](std::int64_t rows, std::int64_t columns) {
      Tracks at;
      std::copy_n(cursor.offsets.begin(), sample_tracks, at.begin());
      if (has_channels) return sample_run(at, down, rows, columns);
      for (std::int64_t row = 0; row < rows; ++row) {
        sample_run(at, across, columns, 1);
        for (int i = 0; i < sample_tracks; ++i) at[i] += down[i];
      }
    });
  });
}

}  // namespace

void run(const Resample& call, const Resampling& lists) {
  if (volume(call.domain, all_axes(call.domain)) == 0) return;
  with_computed_float(call.out.type, [&](auto zero) { resample_lines<decltype(zero)>(call, lists); });
}

void run(const Sample& call) {
  with_type(call.out.type, [&](auto zero) {
    if constexpr (is_float(type_of<decltype(zero)>)) sample_images<decltype(zero)>(call);
  });
}

}  // namespace axial::detail::kernels::cpu
