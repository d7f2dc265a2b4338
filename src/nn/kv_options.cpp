#include <algorithm>
#include <axial/backend/replay.hpp>
#include <axial/nn/kv_options.hpp>

namespace axial::detail {

void check_positions(const Dims& dims, int axis, const std::vector<std::int64_t>& lengths, std::int64_t capacity) {
  const char* const operation = "KvCache::attend";
  const std::int64_t* const own = dims.info(axis).parent_count > 0 ? dims.lengths(axis) : nullptr;
  const std::int64_t size = own ? dims.size(axis) : dims.length(axis, Point{});
  if (!own && size == capacity) return;
  if (captured_replays()) {
    fail<ShapeError>(operation, {"a replay may see any length, so a bias or a mask needs the cache's capacity ",
                                 capacity, " along ", dims.name(axis), " and no padding, but has size ", size});
  }
  if (!own) {
    const std::int64_t longest = lengths.empty() ? size : *std::max_element(lengths.begin(), lengths.end());
    if (size == longest) return;
    fail<ShapeError>(operation, {"a bias or a mask has size ", size, " along ", dims.name(axis),
                                 ", but the cache holds ", longest, " positions and has the capacity ", capacity});
  }
  for (std::size_t i = 0; i < lengths.size(); ++i) {
    if (own[i] == lengths[i]) continue;
    fail<ShapeError>(operation, {"the lengths of ", dims.name(axis), " differ: ", lengths[i], " in the cache and ",
                                 own[i], " for sequence ", static_cast<std::int64_t>(i)});
  }
}

}  // namespace axial::detail
