#include <algorithm>
#include <axial/ops/index/pick_dims.hpp>
#include <axial/ops/sequence/lengths.hpp>
#include <axial/ops/sequence/window.hpp>

namespace axial::detail {

void count_prefixes(const Dims& dims, const bool* mask, std::int64_t* lengths) {
  const int axis = dims.rank() - 1;
  const std::int64_t size = dims.size(axis);
  for (std::int64_t row = 0; row * size < dims.element_count(); ++row) {
    const bool* begin = mask + row * size;
    const bool* gap = std::find(begin, begin + size, false);
    const bool* stray = std::find(gap, begin + size, true);
    if (stray != begin + size) {
      fail<ShapeError>("lengths_from_mask", {"the mask along ", dims.name(axis), " is no prefix: sequence ", row,
                                             " is false at ", gap - begin, " and true at ", stray - begin});
    }
    lengths[row] = gap - begin;
  }
}

void write_flat_positions(const Dims& ids, int count, Signature whole, const std::vector<std::int64_t>& lengths,
                          std::int64_t* positions) {
  const int first = ids.rank() - count;
  const AxisBits parents = bit(first) - 1;
  const AxisBits all = bit(ids.rank()) - 1;
  Point point{};
  ids.for_each_point(parents, point, [&] {
    std::int64_t next = 0;
    ids.for_each_point(all & ~parents, point, [&] { *positions++ = ids.is_valid(point, all) ? next++ : 0; });
    const auto sequence = static_cast<std::int64_t>(number_of(ids, parents, point));
    if (!ids.is_valid(point, parents) || next == lengths.data()[sequence]) return;
    fail<ShapeError>("unflatten_nd", {"sequence ", sequence, " along ", whole, " has length ", lengths.data()[sequence],
                                      ", but its parts make ", next});
  });
}

}  // namespace axial::detail
