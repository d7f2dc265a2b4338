// Looks rows or single elements up by id.
#include "memory.hpp"
#include "move.hpp"
#include "nest.hpp"

namespace axial::detail::kernels::cpu {
namespace {

enum Slot { out_slot, in_slot, id_slot, limit_slot };

/// The offset in the input that the id at the cursor adds. Throws `BadId`.
std::int64_t id_offset(const Gather& call, std::int64_t id_at, std::int64_t limit_at) {
  const std::int64_t id = static_cast<const std::int64_t*>(call.ids.data)[id_at];
  const auto* limits = static_cast<const std::int64_t*>(call.limits.data);
  const std::int64_t limit = limits ? limits[limit_at] : call.limit;
  if (id < 0 || id >= limit) throw BadId{true, id, limit};
  return id * call.id_stride;
}

template <class T>
void gather_singly(const Gather& call, const Nest& nest, const std::int64_t* at, std::int64_t count) {
  for (std::int64_t i = 0; i < count; ++i) {
    const auto offset = [&](Slot slot) { return at[slot] + i * nest.column_stride(slot); };
    static_cast<T*>(call.out.data)[offset(out_slot)] =
        static_cast<const T*>(call.in.data)[offset(in_slot) + id_offset(call, offset(id_slot), offset(limit_slot))];
  }
}

void gather_run(const Gather& call, const Nest& nest, const std::int64_t* at, std::int64_t count) {
  if (nest.column_stride(id_slot) != 0 || nest.column_stride(limit_slot) != 0) {
    return with_type(call.in.type, [&](auto element) { gather_singly<decltype(element)>(call, nest, at, count); });
  }
  const std::int64_t row = at[in_slot] + id_offset(call, at[id_slot], at[limit_slot]);
  move_run(address(call.out, at[out_slot]), call.out.type, nest.column_stride(out_slot), address(call.in, row),
           call.in.type, nest.column_stride(in_slot), count);
}

}  // namespace

BadId run(const Gather& call) {
  const Nest nest(call.domain, all_axes(call.domain),
                  {call.out.strides, call.in.strides, call.ids.strides, call.limits.strides});
  try {
    nest.parallel(volume(call.domain, all_axes(call.domain)), out_slot, [&](const Window& window) {
      Cursor cursor = nest.start();
      nest.for_each_run(cursor, window,
                        [&](std::int64_t count) { gather_run(call, nest, cursor.offsets.data(), count); });
    });
  } catch (const BadId& bad) {
    return bad;
  }
  return {false, 0, 0};
}

}  // namespace axial::detail::kernels::cpu
