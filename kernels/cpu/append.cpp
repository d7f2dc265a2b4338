// Writes keys and values into the slots of a cache.
#include "move.hpp"
#include "threads.hpp"

namespace axial::detail::kernels::cpu {

void run(const Append& call) {
  enum Track { key_track, value_track, pool_track, entry_track };
  const Domain& domain = call.domain;
  const bool is_listed = call.slot_count > 0;
  const std::int64_t* const lengths = call.true_lengths ? call.true_lengths : call.lengths;
  // The slot of each entry, or the first new one of each sequence.
  const std::int64_t* const slots = is_listed ? static_cast<const std::int64_t*>(call.slots.data) : lengths;
  static constexpr std::int64_t by_sequence[max_joint_rank] = {1};
  Operand pool = call.key_pool;
  if (!is_listed && call.time_axis >= 0) pool.strides[call.time_axis] = call.slot_stride;
  const Nest nest(domain, all_axes(domain),
                  {call.keys.strides, call.values.strides, pool.strides, is_listed ? call.slots.strides : by_sequence});

  parallel(nest, 2 * volume(domain, all_axes(domain)), -1, [&](const Window& window) {
    Cursor cursor = nest.start();
    // A rectangle whose elements all count from one of the `slots`.
    const auto write = [&](std::int64_t row, std::int64_t column, std::int64_t rows, std::int64_t columns) {
      const auto offset = [&](Track track) {
        return cursor.offsets[track] + row * nest.row_stride(track) + column * nest.column_stride(track);
      };
      const auto plane = [&](void* data, Type type, Track track) {
        return Plane{data, type, nest.row_stride(track), nest.column_stride(track)};
      };
      const std::int64_t place = offset(pool_track) + slots[offset(entry_track)] * call.slot_stride;
      move_plane(plane(pool.data, pool.type, pool_track).at(place),
                 plane(call.keys.data, call.keys.type, key_track).at(offset(key_track)), rows, columns);
      move_plane(plane(call.value_pool, pool.type, pool_track).at(place),
                 plane(call.values.data, call.values.type, value_track).at(offset(value_track)), rows, columns);
    };
    nest.for_each_block(cursor, window, [&](std::int64_t rows, std::int64_t columns) {
      const std::int64_t height = nest.row_stride(entry_track) == 0 ? rows : 1;
      const std::int64_t width = nest.column_stride(entry_track) == 0 ? columns : 1;
      for (std::int64_t row = 0; row < rows; row += height) {
        for (std::int64_t column = 0; column < columns; column += width) write(row, column, height, width);
      }
    });
  });

  for (Point point{}; !is_listed && call.lengths && point[0] < domain.axes[0].size; ++point[0])
    call.lengths[point[0]] = lengths[point[0]] + (call.time_axis < 0 ? 1 : length_at(domain, call.time_axis, point));
}

}  // namespace axial::detail::kernels::cpu
