#include <algorithm>
#include <axial/ops/index/pick_dims.hpp>
#include <axial/ops/sequence/lengths.hpp>
#include <axial/ops/sequence/window.hpp>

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
    // Without a branch for each entry: a prefix never rises.
    std::int64_t length = begin[0];
    std::uint8_t rises = 0;
#pragma omp simd if (size >= 32) reduction(+ : length) reduction(| : rises)
    for (std::int64_t i = 1; i < size; ++i) {
      length += begin[i];
      rises |= static_cast<std::uint8_t>(begin[i] & ~begin[i - 1]);
    }
    lengths[row] = length;
    if (rises == 0) continue;
    const std::uint8_t* gap = std::find(begin, begin + size, 0);
    fail<ShapeError>("lengths_from_mask",
                     {"the mask along ", dims.name(axis), " is no prefix: sequence ", row, " is false at ", gap - begin,
                      " and true at ", std::find(gap, begin + size, 1) - begin});
  }
}

void write_flat_positions(const Dims& ids, int count, Signature whole, const std::vector<std::int64_t>& lengths,
                          std::int64_t* positions) {
  const int first = ids.rank() - count;
  const AxisBits parents = bit(first) - 1;
  const AxisBits all = bit(ids.rank()) - 1;
  // Unless a later part has padding, the valid entries of a sequence come first.
  bool is_prefix = (ids.info(first).parent_bits & ~parents) == 0;
  std::int64_t inner = 1;
  for (int axis = first + 1; axis < ids.rank(); ++axis) {
    is_prefix = is_prefix && !ids.lengths(axis);
    inner *= ids.size(axis);
  }
  const std::int64_t row = ids.size(first) * inner;
  Point point{};
  ids.for_each_point(parents, point, [&] {
    std::int64_t next = 0;
    if (is_prefix) {
      next = ids.length(first, point) * inner;
      for (std::int64_t i = 0; i < row; ++i) *positions++ = i < next ? i : 0;
    } else {
      ids.for_each_point(all & ~parents, point, [&] { *positions++ = ids.is_valid(point, all) ? next++ : 0; });
    }
    const auto sequence = static_cast<std::int64_t>(number_of(ids, parents, point));
    if (next == lengths.data()[sequence] || !ids.is_valid(point, parents)) return;
    fail<ShapeError>("unflatten_nd", {"sequence ", sequence, " along ", whole, " has length ", lengths.data()[sequence],
                                      ", but its parts make ", next});
  });
}

}  // namespace axial::detail
