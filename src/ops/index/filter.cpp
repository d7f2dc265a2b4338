// The parts of the value-dependent operations that need no types.
#include <algorithm>
#include <axial/ops/index/filter.hpp>
#include <numeric>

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

UniquePicks unique_picks(const Sequences& sequences, UniqueOrder order) {
  const Picks empty(sequences.lengths.size());
  UniquePicks picks{empty, empty, empty};
  for (std::size_t sequence = 0; sequence < empty.size(); ++sequence) {
    const auto less = [&](std::int64_t a, std::int64_t b) {
      return std::lexicographical_compare(sequences.entry(sequence, a), sequences.entry(sequence, a + 1),
                                          sequences.entry(sequence, b), sequences.entry(sequence, b + 1));
    };
    std::vector<std::int64_t> sorted(static_cast<std::size_t>(std::max<std::int64_t>(sequences.lengths[sequence], 0)));
    std::iota(sorted.begin(), sorted.end(), 0);
    std::stable_sort(sorted.begin(), sorted.end(), less);

    // The runs of equal entries, each of which starts with the first of them.
    std::vector<std::pair<const std::int64_t*, std::int64_t>> runs;
    for (const std::int64_t& position : sorted) {
      if (runs.empty() || less(*runs.back().first, position)) runs.emplace_back(&position, 0);
      ++runs.back().second;
    }
    if (order == UniqueOrder::first_seen)
      std::sort(runs.begin(), runs.end(), [](const auto& a, const auto& b) { return *a.first < *b.first; });
    picks.inverse[sequence].resize(sorted.size());
    for (const auto& [positions, count] : runs) {
      for (std::int64_t i = 0; i < count; ++i)
        picks.inverse[sequence].data()[positions[i]] = static_cast<std::int64_t>(picks.first[sequence].size());
      picks.first[sequence].push_back(*positions);
      picks.counts[sequence].push_back(count);
    }
  }
  return picks;
}

Picks difference_picks(const Sequences& sequences, const Sequences& removed) {
  Picks picks(sequences.lengths.size());
  for (std::size_t sequence = 0; sequence < picks.size(); ++sequence) {
    if (sequences.lengths[sequence] < 0) continue;
    std::vector<std::uint64_t> keys(removed.entry(sequence, 0), removed.entry(sequence, removed.lengths[sequence]));
    std::sort(keys.begin(), keys.end());
    for (std::int64_t i = 0; i < sequences.lengths[sequence]; ++i) {
      if (!std::binary_search(keys.begin(), keys.end(), *sequences.entry(sequence, i))) picks[sequence].push_back(i);
    }
  }
  return picks;
}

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
