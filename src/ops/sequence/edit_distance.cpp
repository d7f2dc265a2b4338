#include <algorithm>
#include <axial/ops/sequence/edit_distance.hpp>
#include <numeric>

namespace axial::detail {

void edit_distances(const Sequences& a, const Sequences& b, std::int64_t* distances) {
  std::vector<std::int64_t> row;
  for (std::size_t sequence = 0; sequence < a.lengths.size(); ++sequence) {
    // The distances from the first `i` entries of `a` to each prefix of `b`.
    row.resize(static_cast<std::size_t>(std::max<std::int64_t>(b.lengths[sequence], 0)) + 1);
    std::iota(row.begin(), row.end(), 0);
    const std::uint64_t* others = b.entry(sequence, 0);
    for (std::int64_t i = 0; i < a.lengths[sequence]; ++i) {
      const std::uint64_t key = *a.entry(sequence, i);
      std::int64_t diagonal = std::exchange(row[0], i + 1);
      for (std::size_t j = 1; j < row.size(); ++j) {
        diagonal =
            std::exchange(row[j], std::min({row[j] + 1, row[j - 1] + 1, diagonal + (key == others[j - 1] ? 0 : 1)}));
      }
    }
    distances[sequence] = row.back();
  }
}

}  // namespace axial::detail
