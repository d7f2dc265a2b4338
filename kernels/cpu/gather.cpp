// Reads and writes rows or single elements by id.
#include <axial/backend/functions.hpp>

#include "memory.hpp"
#include "move.hpp"
#include "threads.hpp"

namespace axial::detail::kernels::cpu {
namespace {

enum Slot { direct_slot, indexed_slot, id_slot, limit_slot };

/// The offset in the indexed operand that the id at the cursor adds. Throws `BadId`.
std::int64_t id_offset(const Lookup& call, std::int64_t id_at, std::int64_t limit_at) {
  const std::int64_t id = static_cast<const std::int64_t*>(call.ids.data)[id_at];
  const auto* limits = static_cast<const std::int64_t*>(call.limits.data);
  const std::int64_t limit = limits ? limits[limit_at] : call.limit;
  if (id < 0 || id >= limit) throw BadId{true, id, limit};
  return id * call.id_stride;
}

/// Calls `single(direct, indexed)` for each pair of elements, or `row(direct, indexed, count)` with `Plane`s for those
/// that share an id. Threads take different parts of the operand `written`.
template <class Single, class Row>
BadId look_up(const Lookup& call, Slot written, Single single, Row row) {
  const Nest nest(call.domain, all_axes(call.domain),
                  {call.direct.strides, call.indexed.strides, call.ids.strides, call.limits.strides});
  const auto look_up_run = [&](const std::int64_t* at, std::int64_t count) {
    if (nest.column_stride(id_slot) == 0 && nest.column_stride(limit_slot) == 0) {
      const std::int64_t first = at[indexed_slot] + id_offset(call, at[id_slot], at[limit_slot]);
      return row(Plane{address(call.direct, at[direct_slot]), call.direct.type, 0, nest.column_stride(direct_slot)},
                 Plane{address(call.indexed, first), call.indexed.type, 0, nest.column_stride(indexed_slot)}, count);
    }
    with_type(call.direct.type, [&](auto element) {
      using T = decltype(element);
      for (std::int64_t i = 0; i < count; ++i) {
        const auto offset = [&](Slot slot) { return at[slot] + i * nest.column_stride(slot); };
        single(static_cast<T*>(call.direct.data)[offset(direct_slot)],
               static_cast<T*>(
                   call.indexed.data)[offset(indexed_slot) + id_offset(call, offset(id_slot), offset(limit_slot))]);
      }
    });
  };
  try {
    parallel(nest, volume(call.domain, all_axes(call.domain)), written, [&](const Window& window) {
      Cursor cursor = nest.start();
      nest.for_each_run(cursor, window, [&](std::int64_t count) { look_up_run(cursor.offsets.data(), count); });
    });
  } catch (const BadId& bad) {
    return bad;
  }
  return {false, 0, 0};
}

template <class T>
void add_to([[maybe_unused]] T& total, [[maybe_unused]] T value) {
  if constexpr (sizeof(T) >= 4) total = fn::Add::scalar(total, value);
}

void add_row(const Plane& direct, const Plane& indexed, std::int64_t count) {
  with_type(direct.type, [&](auto element) {
    using T = decltype(element);
    for (std::int64_t i = 0; i < count; ++i)
      add_to(static_cast<T*>(indexed.data)[i * indexed.column_stride],
             static_cast<const T*>(direct.data)[i * direct.column_stride]);
  });
}

}  // namespace

BadId run(const Gather& call) {
  return look_up(
      call, direct_slot, [](auto& direct, auto indexed) { direct = indexed; },
      [](const Plane& direct, const Plane& indexed, std::int64_t count) { move_plane(direct, indexed, 1, count); });
}

BadId run(const Scatter& call) {
  if (call.adds)
    return look_up(
        call, indexed_slot, [](auto direct, auto& indexed) { add_to(indexed, direct); }, add_row);
  return look_up(
      call, indexed_slot, [](auto direct, auto& indexed) { indexed = direct; },
      [](const Plane& direct, const Plane& indexed, std::int64_t count) { move_plane(indexed, direct, 1, count); });
}

}  // namespace axial::detail::kernels::cpu
