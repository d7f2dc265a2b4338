// Rotary position embeddings. A line is the pairs of one head at one position.
#include "simd/rotate.hpp"

#include <limits>

#include "memory.hpp"
#include "move.hpp"
#include "threads.hpp"

namespace axial::detail::kernels::cpu {
namespace {

/// The cosines and sines of the positions along an axis. Each keeps those of its latest offset, so the heads share
/// them, whatever the order in memory.
template <class T>
class TurnTable {
 public:
  explicit TurnTable(const Rotate& call)
      : call_(call),
        pairs_(call.domain.axes[call.pair_axis].size),
        positions_(call.domain.axes[call.position_axis].size),
        turns_(positions_ * 2 * pairs_),
        held_(positions_) {
    std::fill_n(held_.data(), positions_, std::numeric_limits<double>::quiet_NaN());
  }

  /// The cosines, and then the sines.
  const T* at(std::int64_t position, std::int64_t offset) {
    T* const turns = &turns_[position * 2 * pairs_];
    const double place = static_cast<double>(position) + static_cast<double>(offset);
    if (held_[position] != place) rotate_loops<T>().tabulate(turns, call_.frequencies, pairs_, place, call_.scale);
    held_[position] = place;
    return turns;
  }

 private:
  const Rotate& call_;
  std::int64_t pairs_;
  std::int64_t positions_;
  Scratch<T> turns_;
  Scratch<double> held_;
};

enum RotateTrack { turned_track, given_track, offset_track, position_track };

/// The lines that are converted or transposed together.
constexpr std::int64_t staged_lines = 16;

std::int64_t offset_at(const Rotate& call, std::int64_t place) {
  std::int64_t offset = call.offset;
  if (!call.offsets.data) return offset;
  if (call.offsets.type == Type::i64) return static_cast<const std::int64_t*>(call.offsets.data)[place];
  convert(&offset, Type::i64, address(call.offsets, place), call.offsets.type, 1);
  return offset;
}

template <class T>
void rotate_lines(const Rotate& call, const Nest& nest, const Window& window) {
  const std::int64_t pairs = call.domain.axes[call.pair_axis].size;
  const std::int64_t out_step = call.out.strides[call.pair_axis];
  const std::int64_t in_step = call.in.strides[call.pair_axis];
  const auto both_are = [&](std::int64_t step, std::int64_t distance) {
    return out_step == step && in_step == step && call.out_distance == distance && call.in_distance == distance;
  };
  const bool are_neighbours = both_are(2, 1);
  const bool is_contiguous = are_neighbours || both_are(1, pairs);
  const bool is_direct = is_contiguous && call.in.type == type_of<T>;
  const auto turn = are_neighbours ? rotate_loops<T>().turn_neighbours : rotate_loops<T>().turn_halves;
  TurnTable<T> table(call);
  const Scratch<T> buffer(is_direct ? 0 : staged_lines * 2 * pairs);
  const Plane staged{buffer.data(), type_of<T>, 2 * pairs, 1};
  Cursor cursor = nest.start();

  const auto offset = [&](RotateTrack track, std::int64_t line) {
    return cursor.offsets[track] + line * nest.column_stride(track);
  };
  const auto turn_line = [&](std::int64_t line, void* out, const void* in) {
    const T* const turns = table.at(offset(position_track, line), offset_at(call, offset(offset_track, line)));
    turn(static_cast<T*>(out), static_cast<const T*>(in), turns, pairs);
  };
  const auto move_lines = [&](const Plane& to, std::int64_t to_distance, const Plane& from, std::int64_t from_distance,
                              std::int64_t lines) {
    move_plane(to, from, lines, is_contiguous ? 2 * pairs : pairs);
    if (!is_contiguous) move_plane(to.at(to_distance), from.at(from_distance), lines, pairs);
  };
  nest.for_each_run(cursor, window, [&](std::int64_t lines) {
    for (std::int64_t first = 0; first < lines; first += is_direct ? 1 : staged_lines) {
      void* const out = address(call.out, offset(turned_track, first));
      void* const in = address(call.in, offset(given_track, first));
      if (is_direct) {
        turn_line(first, out, in);
        continue;
      }
      const std::int64_t count = std::min(staged_lines, lines - first);
      move_lines(staged, pairs, {in, call.in.type, nest.column_stride(given_track), is_contiguous ? 1 : in_step},
                 call.in_distance, count);
      for (std::int64_t i = 0; i < count; ++i) turn_line(first + i, &buffer[i * 2 * pairs], &buffer[i * 2 * pairs]);
      move_lines({out, call.out.type, nest.column_stride(turned_track), is_contiguous ? 1 : out_step},
                 call.out_distance, staged, pairs, count);
    }
  });
}

}  // namespace

void run(const Rotate& call) {
  const Axes all = all_axes(call.domain);
  const double cost = 3 * volume(call.domain, all);
  if (cost == 0) return;
  std::int64_t positions[max_joint_rank] = {};
  positions[call.position_axis] = 1;
  const Nest nest(call.domain, all & ~axis_bit(call.pair_axis),
                  {call.out.strides, call.in.strides, call.offsets.strides, positions});
  parallel(nest, cost, turned_track, [&](const Window& window) {
    with_computed_float(call.in.type, [&](auto zero) { rotate_lines<decltype(zero)>(call, nest, window); });
  });
}

}  // namespace axial::detail::kernels::cpu
