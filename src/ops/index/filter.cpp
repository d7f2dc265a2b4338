#include <axial/ops/index/filter.hpp>

namespace axial::detail {

std::vector<PickTable> partition_picks(const char* operation, const Sequences& parts, std::int64_t count) {
  if (count < 0) fail<ShapeError>(operation, {"the number of parts is negative: ", count});
  kernels::cpu::Partition found = kernels::cpu::partition(parts, count);
  if (found.bad_position >= 0) {
    fail<IndexError>(operation, {"the part ", found.bad_part, " at position ", found.bad_position, " is not among the ",
                                 count, " parts"});
  }
  return std::move(found.tables);
}

std::vector<PickTable> nonzero_positions(const Dims& dims, const bool* values) {
  std::vector<std::int64_t> sizes(static_cast<std::size_t>(dims.rank()));
  for (int axis = 0; axis < dims.rank(); ++axis) sizes.data()[axis] = dims.size(axis);
  const std::int64_t count = dims.element_count();
  const Selection picks({{}, values, kernels::Type::boolean, {count}, count, 1});
  return kernels::cpu::unravel(kernels::cpu::list_picks(picks), sizes);
}

}  // namespace axial::detail
