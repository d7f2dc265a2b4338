// What happens to sizes and lengths when shapes meet by name.
#pragma once

#include <axial/shape/extents.hpp>
#include <axial/shape/packed_parts.hpp>

namespace axial::detail {

/// The table of `from`'s `axis` for its `place` in `to`. It repeats along new parents, and keeps the longest length
/// along parents that are gone.
inline Table carried(const DimsWriter& to, int place, const Source& from, int axis) {
  const Table& table = from.dims.stored_table(axis);
  if (!table) return nullptr;
  const AxisInfo& info = from.dims.info(axis);
  bool same_parents = info.parent_count == to.info(place).parent_count;
  AxisBits gone = 0;
  for (int i = 0; i < info.parent_count; ++i) {
    const int parent = from.places[info.parents[i]];
    same_parents = same_parents && parent == to.info(place).parents[i];
    if (parent < 0) gone |= bit(info.parents[i]);
  }
  if (same_parents) return table;
  return to.make_table(place, to.tabulate(place, [&](const Point& derived) {
    Point point = from.trace_back(derived);
    std::int64_t longest = 0;
    from.dims.for_each_point(gone, point, [&] {
      const std::int64_t length = from.dims.length(axis, point);
      if (length > longest && from.dims.is_valid(point, info.parent_bits)) longest = length;
    });
    return longest;
  }));
}

/// Sets a size, or checks it if the axis is among the `known` ones.
inline void agree_on_size(const DimsWriter& to, int place, std::int64_t size, AxisBits& known) {
  if ((known & bit(place)) == 0) {
    to.set_size(place, size);
    known |= bit(place);
  } else if (size != to.size(place)) {
    fail<ShapeError>(to.operation(), {"the sizes of ", to.name(place), " differ: ", to.size(place), " and ", size});
  }
}

/// Throws unless two tables for the packed `axis` of `dims` have the same sequences.
inline void check_same_packing(const char* operation, const Dims& dims, int axis, const Table& a, const Table& b) {
  if (same_packing(a, b, dims.size(axis))) return;
  if (packed_count(a) != packed_count(b)) {
    fail<ShapeError>(operation, {"the numbers of sequences in ", dims.name(axis), " differ: ", packed_count(a), " and ",
                                 packed_count(b)});
  }
  const std::vector<std::int64_t> ours = packed_lengths(a, dims.size(axis));
  const std::vector<std::int64_t> theirs = packed_lengths(b, dims.size(axis));
  std::size_t i = 0;
  while (ours[i] == theirs[i]) ++i;
  fail<ShapeError>(operation, {"the lengths in ", dims.name(axis), " differ: ", ours[i], " and ", theirs[i],
                               " for sequence ", static_cast<std::int64_t>(i)});
}

/// The same as `agree_on_size` for `from`'s `axis`, and for what else it remembers.
inline void agree_on_axis(const DimsWriter& to, const Source& from, int axis, AxisBits& known) {
  const int place = from.places[axis];
  if (from.dims.has_mark(axis)) to.set_mark(place, common_mark(to.operation(), to.mark(place), from.dims.mark(axis)));
  agree_on_size(to, place, from.dims.size(axis), known);
  if (!to.has_origin(place) || !from.dims.has_origin(axis) || !from.dims.origin(axis)) return;
  if (!to.origin(place)) to.set_origin(place, from.dims.origin(axis));
  check_same_packing(to.operation(), to, place, to.origin(place), from.dims.origin(axis));
}

inline void meet_sizes(const DimsWriter& to, const Source& from, AxisBits& known) {
  for (int axis = 0; axis < from.dims.rank(); ++axis) {
    if (from.places[axis] >= 0) agree_on_axis(to, from, axis, known);
  }
}

inline int shared_parent_count(const Source& from, int axis) {
  const AxisInfo& info = from.dims.info(axis);
  int count = 0;
  for (int i = 0; i < info.parent_count; ++i) count += from.places[info.parents[i]] >= 0 ? 1 : 0;
  return count;
}

/// Checks the lengths of `from`'s `axis` against those settled in `to`: equal if `exact`, and else long enough.
inline void check_lengths(const DimsWriter& to, int place, const Source& from, int axis, bool exact) {
  const Table theirs = carried(to, place, from, axis);
  if (theirs == to.stored_table(place) || (!exact && !theirs)) return;
  if (to.is_packed(place)) return check_same_packing(to.operation(), to, place, to.stored_table(place), theirs);
  to.for_each_sequence(place, [&](const Point& point) {
    const std::int64_t sequence = to.sequence_at(place, point);
    const std::int64_t needed = to.length(place, point);
    const std::int64_t found = theirs ? theirs->values.data()[sequence] : to.size(place);
    if (found == needed || (!exact && found > needed)) return;
    fail<ShapeError>(to.operation(), {"the lengths of ", to.name(place), " differ: ", needed, " and ", found,
                                      " for sequence ", sequence});
  });
}

/// Gives each axis of `to`, but for the `settled` ones, the lengths of the source in which it has the most parents,
/// and checks the other sources against them.
inline void meet_lengths(const DimsWriter& to, const Source* sources, int count, AxisBits settled = 0) {
  std::array<int, max_joint_rank> leaders{};
  for (int place = 0; place < to.rank(); ++place) {
    int& leader = leaders.data()[place] = -1;
    if (to.info(place).table_slot < 0 || (settled & bit(place)) != 0) continue;
    for (int i = 0, most = -1; i < count; ++i) {
      const int axis = sources[i].axis_for(place);
      if (axis < 0 || shared_parent_count(sources[i], axis) <= most) continue;
      most = shared_parent_count(sources[i], axis);
      leader = i;
    }
    if (leader >= 0) to.set_table(place, carried(to, place, sources[leader], sources[leader].axis_for(place)));
  }
  // Only now is it known which sequences lie in the padding of a ragged parent, and so do not count.
  for (int place = 0; place < to.rank(); ++place) {
    const int leader = leaders.data()[place];
    if (leader < 0) continue;
    const int most = shared_parent_count(sources[leader], sources[leader].axis_for(place));
    for (int i = 0; i < count; ++i) {
      const int axis = sources[i].axis_for(place);
      if (i == leader || axis < 0) continue;
      check_lengths(to, place, sources[i], axis, shared_parent_count(sources[i], axis) == most);
    }
  }
}

/// The axes of one operation, which may relate a packed batch to another batch.
inline void meet_axes(const DimsWriter& to, std::initializer_list<Source> sources) {
  AxisBits known = 0;
  for (const Source& source : sources) meet_sizes(to, source, known);
  // One source has had its count checked. The joint axes of a product may overflow where its result does not,
  // but no such product could finish.
  if (sources.size() > 1) to.check_element_count();
  meet_lengths(to, sources.begin(), static_cast<int>(sources.size()));
}

/// The axes of a shape.
inline void meet(const DimsWriter& to, std::initializer_list<Source> sources) {
  meet_axes(to, sources);
  check_packed_parts(to);
}

/// Fills `to` from the shapes `from...`, by name, and throws `ShapeError` where they disagree.
template <class Axes, class... From>
void meet_into([[maybe_unused]] const char* operation, [[maybe_unused]] Extents<Axes>& to,
               [[maybe_unused]] const Extents<From>&... from) {
  if constexpr (!mp_all_of<Axes, IsStatic>::value) {
    detail::meet_axes(detail::writer(operation, to), {detail::source_for<Axes>(from)...});
  }
}

/// The list `Axes` with the sizes and lengths of `from...`: what one operation ranges over.
template <class Axes, class... From>
Extents<Axes> joint(const char* operation, const Extents<From>&... from) {
  Extents<Axes> result;
  detail::meet_into(operation, result, from...);
  return result;
}

/// Whether two shapes of one type have the same sizes and lengths.
inline bool same_dims(const Dims& a, const Dims& b) {
  bool same = true;
  for (int axis = 0; axis < a.rank(); ++axis) same = same && a.size(axis) == b.size(axis);
  for (int axis = 0; same && axis < a.rank(); ++axis) {
    if (a.info(axis).table_slot < 0 || a.stored_table(axis) == b.stored_table(axis)) continue;
    if (a.is_packed(axis)) same = same_packing(a.stored_table(axis), b.stored_table(axis), a.size(axis));
    a.for_each_sequence(axis,
                        [&](const Point& point) { same = same && a.length(axis, point) == b.length(axis, point); });
  }
  return same;
}

}  // namespace axial::detail
