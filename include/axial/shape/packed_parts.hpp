// A `Packed` axis remembers its sequences, so a shape that has one of its parts too must agree with it.
#pragma once

#include <axial/shape/dims.hpp>

namespace axial::detail {

/// Checks the axis `inner`, along which the sequences of `packed` lay.
inline void check_packed_inner(const DimsWriter& to, int packed, int outer, int inner) {
  const std::vector<std::int64_t> lengths = to.all_lengths(packed);
  const auto refuse = [&](std::int64_t sequence, const char* what, std::int64_t value) {
    fail<ShapeError>(to.operation(), {"sequence ", sequence, " in ", to.name(packed), " has length ",
                                      lengths.data()[sequence], ", but ", to.name(inner), what, value});
  };
  for (std::size_t i = 0; i < lengths.size(); ++i) {
    if (lengths[i] > to.size(inner)) refuse(static_cast<std::int64_t>(i), " has size ", to.size(inner));
  }
  if (outer < 0 || !to.is_parent(outer, inner) || !to.lengths(inner)) return;
  to.for_each_sequence(inner, [&](const Point& point) {
    const std::int64_t sequence = point.data()[outer];
    if (to.length(inner, point) != lengths.data()[sequence]) refuse(sequence, " has length ", to.length(inner, point));
  });
}

/// Throws unless each packed axis agrees with those of its parts that `to` has, and with other packings of its batch.
inline void check_packed_parts(const DimsWriter& to) {
  // An axis of nothing without a table, as in a default tensor, says nothing of its sequences.
  const auto says_nothing = [&](int axis) { return !to.stored_table(axis) && to.size(axis) == 0; };
  for (int axis = 0; axis < to.rank(); ++axis) {
    if (!to.is_packed(axis) || says_nothing(axis)) continue;
    const PackedParts& parts = to.info(axis).parts;
    const std::int64_t count = packed_count(to.stored_table(axis));
    if (parts.outer >= 0 && count != to.size(parts.outer)) {
      fail<ShapeError>(to.operation(), {"the number of sequences in ", to.name(axis), " is ", count, ", but ",
                                        to.name(parts.outer), " has size ", to.size(parts.outer)});
    }
    if (!says_nothing(parts.sibling) && count != packed_count(to.stored_table(parts.sibling))) {
      fail<ShapeError>(to.operation(), {"the numbers of sequences in ", to.name(parts.sibling), " and ", to.name(axis),
                                        " differ: ", packed_count(to.stored_table(parts.sibling)), " and ", count});
    }
    if (parts.inner >= 0) check_packed_inner(to, axis, parts.outer, parts.inner);
  }
}

}  // namespace axial::detail
