#include <algorithm>
#include <axial/ops/index/pick_dims.hpp>
#include <axial/ops/sequence/lengths.hpp>
#include <axial/ops/sequence/window.hpp>
#include <cstring>

namespace axial::detail {

void write_lengths(const Dims& dims, int axis, std::int64_t* lengths, std::int64_t more) {
  const std::int64_t count = dims.sequence_count(axis);
  if (const std::int64_t* own = dims.lengths(axis)) {
#pragma omp simd
    for (std::int64_t i = 0; i < count; ++i) lengths[i] = own[i] + more;
  } else {
    const std::int64_t length = dims.size(axis) + more;
#pragma omp simd
    for (std::int64_t i = 0; i < count; ++i) lengths[i] = length;
  }
}

void count_prefixes(const Dims& dims, const bool* mask, std::int64_t* lengths) {
  const int axis = dims.rank() - 1;
  const std::int64_t size = dims.size(axis);
  const auto* flags = reinterpret_cast<const std::uint8_t*>(mask);
  for (std::int64_t row = 0, count = dims.element_count(); row * size < count; ++row) {
    const std::uint8_t* const begin = flags + row * size;
    // Eight flags at a time, the first in the lowest byte. A prefix never rises.
    std::int64_t length = 0;
    std::uint64_t rises = 0;
    std::uint64_t before = 1;
    for (std::int64_t i = 0; i < size; i += 8) {
      const std::int64_t taken = std::min<std::int64_t>(size - i, 8);
      std::uint64_t word = 0;
      if (row * size + i + 8 <= count)
        std::memcpy(&word, begin + i, 8);
      else
        std::memcpy(&word, begin + i, static_cast<std::size_t>(taken));
      word &= ~std::uint64_t{0} >> (64 - 8 * taken);
      length += static_cast<std::int64_t>((word * 0x0101010101010101U) >> 56);
      rises |= word & ~(word << 8 | before);
      before = word >> 56;
    }
    lengths[row] = length;
    if (rises == 0) continue;
    const std::uint8_t* gap = std::find(begin, begin + size, 0);
    fail<ShapeError>("lengths_from_mask",
                     {"the mask along ", dims.name(axis), " is no prefix: sequence ", row, " is false at ", gap - begin,
                      " and true at ", std::find(gap, begin + size, 1) - begin});
  }
}

bool are_prefixes(const Dims& ids, int count) {
  const int first = ids.rank() - count;
  for (int axis = first + 1; axis < ids.rank(); ++axis) {
    if (ids.lengths(axis)) return false;
  }
  return ids.info(first).parent_bits < bit(first);
}

void write_flat_positions(const Dims& ids, int count, Signature whole, const std::vector<std::int64_t>& lengths,
                          std::int64_t* positions) {
  const int first = ids.rank() - count;
  const AxisBits parents = bit(first) - 1;
  const AxisBits all = bit(ids.rank()) - 1;
  std::int64_t inner = 1;
  for (int axis = first + 1; axis < ids.rank(); ++axis) inner *= ids.size(axis);
  Point point{};
  std::int64_t sequence = -1;
  ids.for_each_point(parents, point, [&] {
    std::int64_t next = positions ? 0 : ids.length(first, point) * inner;
    if (positions)
      ids.for_each_point(all & ~parents, point, [&] { *positions++ = ids.is_valid(point, all) ? next++ : 0; });
    if (next == lengths.data()[++sequence] || !ids.is_valid(point, parents)) return;
    fail<ShapeError>("unflatten_nd", {"sequence ", sequence, " along ", whole, " has length ", lengths.data()[sequence],
                                      ", but its parts make ", next});
  });
}

}  // namespace axial::detail
