// The checks and strides of the operations that give views.
#include <axial/ops/layout/reshape.hpp>
#include <axial/ops/layout/squeeze.hpp>
#include <axial/ops/layout/unstack.hpp>

namespace axial::detail {

bool merged_stride(const Dims& dims, const std::int64_t* strides, const int* parts, int count, std::int64_t& stride) {
  stride = 1;
  std::int64_t inner = 1;
  for (int i = count - 1; i >= 0; --i) {
    const std::int64_t size = dims.size(parts[i]);
    if (size == 1) continue;
    if (inner == 1) stride = strides[parts[i]];
    if (strides[parts[i]] != stride * inner) return false;
    inner *= size;
  }
  return true;
}

void check_not_empty(const char* operation, const Dims& dims, int axis) {
  if (least_length(dims, axis) > 0) return;
  dims.for_each_sequence(axis, [&](const Point& point) {
    if (dims.length(axis, point) > 0) return;
    fail<IndexError>(operation, {"sequence ", dims.sequence_at(axis, point), " along ", dims.name(axis),
                                 " has length 0, and needs at least 1"});
  });
}

void check_size_one(const Dims& dims, int axis) {
  if (dims.size(axis) != 1) fail<ShapeError>("squeeze", {dims.name(axis), " has size ", dims.size(axis), ", not 1"});
}

void check_part_sizes(const Dims& dims, int axis, const std::vector<std::int64_t>& sizes) {
  std::int64_t total = 0;
  for (const std::int64_t size : sizes) {
    if (size < 0) fail<ShapeError>("split_into", {"the size of a part of ", dims.name(axis), " is negative: ", size});
    total = checked_affine("split_into", dims.name(axis), total, 1, size);
  }
  if (total != dims.size(axis))
    fail<ShapeError>("split_into", {dims.name(axis), " has size ", dims.size(axis), ", but its parts make ", total});
}

std::vector<std::int64_t> equal_part_sizes(const Dims& dims, int axis, std::int64_t count) {
  if (count < 1 || dims.size(axis) % count != 0) {
    fail<ShapeError>("split_into", {dims.name(axis), " of size ", dims.size(axis), " has no ", count, " equal parts"});
  }
  return std::vector<std::int64_t>(static_cast<std::size_t>(count), dims.size(axis) / count);
}

}  // namespace axial::detail
