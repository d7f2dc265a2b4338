#include <axial/ops/index/filter.hpp>

namespace axial::detail {

std::vector<Picks> partition_picks(const char* operation, const Sequences& parts, std::int64_t count) {
  if (count < 0) fail<ShapeError>(operation, {"the number of parts is negative: ", count});
  std::vector<Picks> picks(static_cast<std::size_t>(count), Picks(parts.lengths.size()));
  for (std::size_t sequence = 0; sequence < parts.lengths.size(); ++sequence) {
    for (std::int64_t i = 0; i < parts.lengths[sequence]; ++i) {
      const std::int64_t part = kernels::integer_of(*parts.entry(sequence, i));
      if (part < 0 || part >= count)
        fail<IndexError>(operation, {"the part ", part, " at position ", i, " is not among the ", count, " parts"});
      picks.data()[part][sequence].push_back(i);
    }
  }
  return picks;
}

Picks nonzero_positions(const Dims& dims, const bool* values) {
  Picks positions(static_cast<std::size_t>(dims.rank()));
  Point point{};
  dims.for_each_point(bit(dims.rank()) - 1, point, [&] {
    if (!*values++) return;
    for (std::size_t axis = 0; axis < positions.size(); ++axis) positions[axis].push_back(point[axis]);
  });
  return positions;
}

}  // namespace axial::detail
