// The memory of a `KvCache`: a pool of slots for the keys, and one for the values.
#pragma once

#include <axial/nn/kv_ledger.hpp>
#include <axial/tensor/view.hpp>

namespace axial::detail {

/// Each row of a pool has `lines`, one for each head. A line has `slots`, and a slot has `width` elements.
struct PoolLayout {
  std::int64_t lines;
  std::int64_t slots;
  std::int64_t width;

  std::int64_t offset(std::int64_t row, std::int64_t line, std::int64_t slot) const {
    return ((row * lines + line) * slots + slot) * width;
  }
};

/// A pool on the host. Its elements are bytes.
struct HostPool {
  std::byte* data;
  const Block* block;
  std::int64_t rows;
  PoolLayout layout;
};

/// Host memory that is resident only where it has been written to.
Allocation reserve_pages(const char* operation, std::int64_t count, std::size_t element_size);

void copy_slots(const HostPool& to, const HostPool& from, const std::vector<SlotRun>& runs) noexcept;

/// The same for the rows that a cache keeps, which become the first rows. `to` may be `from`. Meanwhile it gives the
/// pages of `from` that are no longer needed back to the system.
void move_rows(const HostPool& to, const HostPool& from, const std::vector<SlotRun>& rows) noexcept;

struct PoolLine : Dynamic {};
struct PoolEntry : Dynamic {};

/// The first axis of a `Pool` is the batch, and the one before its last has the slots.
template <class Pool>
class CachePools {
  using T = element_t<Pool>;
  using Space = space_t<Pool>;
  using S = shape_t<Pool>;
  static constexpr bool is_host = std::is_same_v<Space, Host>;

 public:
  CachePools() = default;

  /// Their memory has `room` for that many rows.
  CachePools(const char* operation, const S& shape, std::int64_t room)
      : keys(reserved(operation, shape, room)), values(reserved(operation, shape, room)), room_(room) {}

  /// A copy. On the host it has only the slots that the ledger, if there is one, has in use.
  static CachePools copy_of(const CachePools& other, [[maybe_unused]] const Ledger* ledger) {
    const std::int64_t rows = rows_of(other.keys.shape());
    if constexpr (is_host) {
      if (ledger) {
        CachePools copy("KvCache", other.keys.shape(), rows);
        copy.copy_from("KvCache", other, ledger->rows_in_place());
        return copy;
      }
    }
    return {other.keys, other.values, rows};
  }

  /// Takes the new `shape`, with the rows that the `change` keeps and those that it takes from `other`.
  void rearrange(const char* operation, const S& shape, const RowChange& change, const CachePools& other) {
    const std::int64_t rows = rows_of(shape);
    const bool stays = rows <= room_ && layout_of(shape).slots == layout_of(keys.shape()).slots && !is_traced_v<Space>;
    // On the host, spare rows are only addresses.
    const std::int64_t ample = is_host && rows > room_ ? room_ + room_ / 2 : 0;
    CachePools next = stays ? CachePools(aliased(keys, shape), aliased(values, shape), room_)
                            : CachePools(operation, shape, rows > ample ? rows : ample);
    // First, as `other` may be this, whose pages are about to go.
    next.copy_from(operation, other, change.joined);
    if constexpr (is_host) {
      move_rows(on_host(next.keys), on_host(keys), change.kept);
      move_rows(on_host(next.values), on_host(values), change.kept);
    } else {
      next.copy_from(operation, *this, change.kept);
    }
    *this = std::move(next);
  }

  Pool keys;
  Pool values;

 private:
  CachePools(Pool given_keys, Pool given_values, std::int64_t room)
      : keys(std::move(given_keys)), values(std::move(given_values)), room_(room) {}

  static std::int64_t rows_of(const S& shape) { return detail::dims(shape).size(0); }

  static PoolLayout layout_of(const S& shape) {
    const Dims dims = detail::dims(shape);
    std::int64_t lines = 1;
    for (int axis = 1; axis < dims.rank() - 2; ++axis) lines *= dims.size(axis);
    return {lines, dims.size(dims.rank() - 2), dims.size(dims.rank() - 1)};
  }

  static Pool reserved(const char* operation, S shape, std::int64_t room) {
    std::int64_t count = detail::checked_count(operation, shape);
    if (const std::int64_t rows = rows_of(shape); room > rows && rows > 0) count = count / rows * room;
    Allocation memory =
        is_host ? reserve_pages(operation, count, sizeof(T)) : Backend<Space>::allocate(operation, count, sizeof(T));
    return Access::make<Pool>(std::move(shape), std::move(memory.storage), static_cast<T*>(memory.data));
  }

  static Pool aliased(Pool& pool, const S& shape) {
    return Access::make<Pool>(shape, Access::storage(pool), pool.data());
  }

  static HostPool on_host(const Pool& pool) {
    PoolLayout layout = layout_of(pool.shape());
    layout.width *= std::int64_t{sizeof(T)};
    return {reinterpret_cast<std::byte*>(const_cast<T*>(pool.data())), Access::storage(pool).block(),
            rows_of(pool.shape()), layout};
  }

  void copy_from([[maybe_unused]] const char* operation, const CachePools& other, const std::vector<SlotRun>& runs) {
    if constexpr (is_host) {
      copy_slots(on_host(keys), on_host(other.keys), runs);
      copy_slots(on_host(values), on_host(other.values), runs);
    } else {
      const PoolLayout to = layout_of(keys.shape());
      const PoolLayout from = layout_of(other.keys.shape());
      for (const SlotRun& run : runs) {
        if (run.count == 0 || (keys.data() == other.keys.data() && run.to_row == run.from_row && !is_traced_v<Space>))
          continue;
        const Shape<PoolLine, PoolEntry> part{Size<PoolLine>{to.lines}, Size<PoolEntry>{run.count * to.width}};
        const auto copy = [&](Pool& out, const Pool& in) {
          detail::copy_over(
              operation, part,
              detail::view_of(out, part, {to.slots * to.width, 1}, to.offset(run.to_row, 0, run.to_slot)),
              detail::view_of(in, part, {from.slots * from.width, 1}, from.offset(run.from_row, 0, run.from_slot)));
        };
        copy(keys, other.keys);
        copy(values, other.values);
      }
    }
  }

  std::int64_t room_ = 0;
};

}  // namespace axial::detail
