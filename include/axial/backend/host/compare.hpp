// The host's kernels that compare the entries of sequences. The two zeros are equal, and so are all NaNs.
#pragma once

#include <axial/backend/calls.hpp>
#include <axial/backend/host/picks.hpp>

namespace axial::detail::kernels::cpu {

struct Distinct {
  /// For each distinct entry, its first position and how often it occurs.
  PickTable first;
  PickTable counts;
  /// For each entry, its number among the distinct ones.
  PickTable inverse;
};

/// The distinct entries of each sequence, in rising order if `sorts`, and else in that of their first positions.
Distinct find_distinct(const Sequences& sequences, bool sorts);

/// The entries that are not among those of the same sequence of `removed`, nor, with `collapses`, repeats of the one
/// before. If `removed` has one sequence, that serves for all. Entries are single elements, and of one type unless both
/// are integers.
Selection select_absent(const Sequences& sequences, const Sequences& removed, bool collapses);

/// Ranks all entries along a packed axis, each of its sequences with these `lengths` by itself.
void sort_sequences(const TopK& call, const std::vector<std::int64_t>& lengths);

/// The edit distance between each pair of sequences, whose entries are single elements of one type.
void edit_distances(const Sequences& a, const Sequences& b, std::int64_t* distances);

}  // namespace axial::detail::kernels::cpu
