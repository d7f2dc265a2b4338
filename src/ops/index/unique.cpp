#include <algorithm>
#include <axial/ops/index/unique.hpp>
#include <numeric>

namespace axial::detail {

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

}  // namespace axial::detail
