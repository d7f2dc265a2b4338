// Resizing along one axis, and sampling images at any points.
#include "simd/resample.hpp"

#include <cmath>

#include "padding.hpp"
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

/// `value` or 0, without a branch, which no processor could predict for points near the edges.
template <class Real>
Real kept_if(bool condition, Real value) {
  using Word = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;
  return bit_cast<Real>(bit_cast<Word>(value) & (0 - Word{condition}));
}

/// The offsets of the two pixels that a point lies between, and the weight of the second.
template <class Real>
struct Neighbours {
  std::int64_t first;
  std::int64_t second;
  Real weight;

  /// A weight of 0 leaves out `b`, whatever it is.
  Real blend(Real a, Real b) const { return a * (1 - weight) + kept_if(weight != 0, b) * weight; }
};

/// The operands of the nest that belong to a `Coordinate`, of which that of the rows comes first.
enum Track { values_track, position_track, lengths_track, coordinate_tracks };
constexpr int first_coordinate_track = 2;
constexpr int sample_tracks = first_coordinate_track + 2 * coordinate_tracks;

template <class T, class Real>
void list_neighbours(Neighbours<Real>* list, std::int64_t count, const Coordinate& coordinate, const std::int64_t* at,
                     const std::int64_t* step) {
  const T* const values = static_cast<const T*>(coordinate.values.data) + at[values_track];
  const Real sign = coordinate.axis < 0 ? 1 : -1;
  const std::int64_t stride = coordinate.side.stride;
  const std::int64_t value_step = step[values_track];
  const std::int64_t position_step = step[position_track];
  const bool length_varies = step[lengths_track] != 0;
  std::int64_t position = at[position_track];
  std::int64_t last = length_of(coordinate.side, at[lengths_track]) - 1;
  for (std::int64_t i = 0; i < count; ++i, position += position_step) {
    if (length_varies) last = length_of(coordinate.side, at[lengths_track] + i * step[lengths_track]) - 1;
    const Real wanted = static_cast<Real>(position) + sign * values[i * value_step];
    const Real clipped = kept_if(wanted > 0, std::min(wanted, static_cast<Real>(last)));
    const std::int64_t below = std::min(static_cast<std::int64_t>(clipped), last);
    list[i] = {below * stride, std::min(below + 1, last) * stride,
               std::isnan(wanted) ? wanted : clipped - static_cast<Real>(below)};
  }
}

using Tracks = std::array<std::int64_t, sample_tracks>;

/// A run of points, each `step` further. With `HasChannels`, each has so many `channels`, `across` apart.
template <class T, bool HasChannels>
void sample_run(const Sample& call, Tracks at, const Tracks& step, std::int64_t points, const Tracks& across,
                std::int64_t channels) {
  // Finding the pixels of some points before reading any lets the processor wait for many at once.
  constexpr std::int64_t most = 32;
  Neighbours<Computed<T>> sides[2][most];
  for (std::int64_t first = 0; first < points; first += most) {
    const std::int64_t count = std::min(most, points - first);
    list_neighbours<T>(sides[0], count, call.row, &at[first_coordinate_track], &step[first_coordinate_track]);
    list_neighbours<T>(sides[1], count, call.column, &at[first_coordinate_track + coordinate_tracks],
                       &step[first_coordinate_track + coordinate_tracks]);
    for (std::int64_t point = 0; point < count; ++point) {
      const auto row = sides[0][point];
      const auto column = sides[1][point];
      for (std::int64_t i = 0; i < (HasChannels ? channels : 1); ++i) {
        const T* const in = static_cast<const T*>(call.in.data) + at[1] + point * step[1] + i * across[1];
        static_cast<T*>(call.out.data)[at[0] + point * step[0] + i * across[0]] =
            static_cast<T>(row.blend(column.blend(in[row.first + column.first], in[row.first + column.second]),
                                     column.blend(in[row.second + column.first], in[row.second + column.second])));
      }
    }
    for (int i = 0; i < sample_tracks; ++i) at[i] += count * step[i];
  }
}

template <class T>
void sample_images(const Sample& call) {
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
    nest.for_each_block(cursor, window, [&](std::int64_t rows, std::int64_t columns) {
      Tracks at;
      std::copy_n(cursor.offsets.begin(), sample_tracks, at.begin());
      if (has_channels) return sample_run<T, true>(call, at, down, rows, across, columns);
      // Short rows are walked by their columns.
      const bool turns = columns < 8 && rows > columns;
      for (std::int64_t run = 0; run < (turns ? columns : rows); ++run) {
        sample_run<T, false>(call, at, turns ? down : across, turns ? rows : columns, across, 1);
        for (int i = 0; i < sample_tracks; ++i) at[i] += turns ? across[i] : down[i];
      }
    });
  });
}

}  // namespace

void run(const Resample& call, const Resampling& lists) {
  if (volume(call.domain, all_axes(call.domain)) == 0) return;
  Resample filled = call;
  if (lists.shared_length > 0 && is_padding_cheap(call.domain, call.out.strides)) {
    filled.domain = with_padding(call.domain);
    filled.domain.axes[call.axis].size = lists.shared_count;
    filled.from = {lists.shared_length, call.from.stride, {}};
  }
  with_computed_float(call.out.type, [&](auto zero) { resample_lines<decltype(zero)>(filled, lists); });
}

void run(const Sample& call) {
  with_type(call.out.type, [&](auto zero) {
    if constexpr (is_float(type_of<decltype(zero)>)) sample_images<decltype(zero)>(call);
  });
}

}  // namespace axial::detail::kernels::cpu
