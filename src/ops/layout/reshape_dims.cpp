#include <algorithm>
#include <axial/ops/layout/reshape_dims.hpp>

#include "ops/layout/sparse_lengths.hpp"

namespace axial::detail {
namespace {

/// A packed `axis` keeps its sequences under another name that is packed, or `Prime` of such a name.
void pass_packing(const DimsWriter& to, const Dims& from, int axis) {
  if (!from.is_packed(axis) && !from.has_origin(axis)) return;
  const Table& table = from.is_packed(axis) ? from.stored_table(axis) : from.origin(axis);
  if (to.is_packed(axis)) to.set_table(axis, table);
  if (to.has_origin(axis)) to.set_origin(axis, table);
}

}  // namespace

void inherit_sizes(const DimsWriter& to, const Source& from, AxisBits changed) {
  for (int axis = 0; axis < from.dims.rank(); ++axis) {
    const int place = from.places[axis];
    if (place < 0) continue;
    to.set_mark(place, from.dims.mark(axis));
    if ((changed & bit(axis)) != 0) continue;
    to.set_size(place, from.dims.size(axis));
    if (to.has_origin(place) && from.dims.has_origin(axis)) to.set_origin(place, from.dims.origin(axis));
  }
}

bool can_hold_lengths(const Dims& to, int place, const Source& from, int axis) {
  bool can = to.info(place).ragged;
  const AxisInfo& info = from.dims.info(axis);
  for (int i = 0; i < info.parent_count; ++i) {
    const int parent = from.places[info.parents[i]];
    can = can && parent >= 0 && to.is_parent(parent, place);
  }
  return can;
}

bool has_same_parents(const Dims& to, int place, const Source& from, int axis) {
  const AxisInfo& ours = to.info(place);
  const AxisInfo& theirs = from.dims.info(axis);
  return ours.ragged && std::equal(theirs.parents, theirs.parents + theirs.parent_count, ours.parents,
                                   ours.parents + ours.parent_count, [&](int parent, int own) {
                                     return from.places[parent] == own && from.dims.size(parent) == to.size(own);
                                   });
}

std::int64_t least_length(const Dims& dims, int axis) {
  std::int64_t least = dims.size(axis);
  if (!dims.lengths(axis)) return least;
  for (const std::int64_t length : dims.table(axis)->values) least = std::min(least, length);
  return least;
}

void split_dims(const DimsWriter& to, const Source& from, int whole, int count, AxisBits sized) {
  inherit_sizes(to, from, bit(whole));
  // Even under its own name, a renamed beam is of no step.
  for (int part = 0; part < count; ++part) to.set_mark(whole + part, count == 1 ? BeamMark{} : from.dims.mark(whole));
  const std::int64_t total = from.dims.size(whole);
  const Signature name = from.dims.name(whole);
  int open = -1;
  for (int part = 0; part < count; ++part) {
    if (to.info(whole + part).size_slot >= 0 && (sized & bit(whole + part)) == 0) open = whole + part;
  }
  if (open >= 0) to.set_size(open, 1);
  to.check_element_count();
  std::int64_t product = 1;
  for (int part = 0; part < count; ++part) product *= to.size(whole + part);
  if (open >= 0 && product == 0) {
    fail<ShapeError>(to.operation(), {"the size of ", to.name(open), " cannot be inferred: ", name, " has size ", total,
                                      " and another part has size 0"});
  }
  if (open >= 0 ? total % product != 0 : total != product) {
    fail<ShapeError>(to.operation(),
                     {name, " has size ", total, ", but ", count == 1 ? Word(to.name(whole)) : "its parts",
                      open >= 0    ? " need a multiple of "
                      : count == 1 ? " has size "
                                   : " make ",
                      product});
  }
  if (open >= 0) to.set_size(open, total / product);
  inherit_lengths(to, from, bit(whole), stay);

  std::int64_t inner = 1;
  for (int part = 1; part < count; ++part) inner *= to.size(whole + part);
  if (inner == 1) pass_packing(to, from.dims, whole);
  if (inner == 1 && can_hold_lengths(to, whole, from, whole) && from.dims.lengths(whole)) {
    to.set_table(whole, carried(to, whole, from, whole));
  } else if (inner > 0 && from.dims.lengths(whole)) {
    from.dims.for_each_sequence(whole, [&](const Point& point) {
      const std::int64_t length = from.dims.length(whole, point);
      if (length % inner == 0) return;
      fail<ShapeError>(to.operation(), {"the length ", length, " of ", name, " is no multiple of ", inner});
    });
    pass_lengths(to, whole, from, whole, [&](std::int64_t length) { return length / inner; });
  }
  check_packed_parts(to);
}

void check_even_packing(const DimsWriter& to, const Dims& from, int whole, int count, bool keeps_outer) {
  std::int64_t expected = 1;
  for (int part = keeps_outer ? 1 : count - 1; part < count; ++part) expected *= to.size(whole + part);
  const std::vector<std::int64_t> lengths = from.all_lengths(whole);
  for (std::size_t i = 0; i < lengths.size(); ++i) {
    if (lengths[i] == expected) continue;
    fail<ShapeError>(to.operation(), {"sequence ", static_cast<std::int64_t>(i), " in ", from.name(whole),
                                      " has length ", lengths[i], ", but the parts give it ", expected,
                                      ". Use copy_time_unflattened, or split into axes of other names"});
  }
}

void pack_evenly(const DimsWriter& to, int place, std::int64_t count) {
  const std::int64_t length = count > 0 ? to.size(place) / count : 0;
  set_packed_lengths(to, place, std::vector<std::int64_t>(static_cast<std::size_t>(count), length), length);
}

void merge_dims(const DimsWriter& to, int place, const Source& from, AxisBits parts, int first) {
  inherit_sizes(to, from, parts);
  std::int64_t inner = 1;
  for (int axis = 0; axis < from.dims.rank(); ++axis) {
    if ((parts & bit(axis)) == 0) continue;
    if (axis != first) inner *= from.dims.size(axis);
    if (from.dims.has_mark(axis)) to.set_mark(place, from.dims.mark(axis));
  }
  to.set_size(place, from.dims.size(first) * inner);
  inherit_lengths(to, from, parts, stay);
  pass_lengths(to, place, from, first, [&](std::int64_t length) { return length * inner; });
  check_packed_parts(to);
}

std::int64_t checked_affine(const char* operation, Signature axis, std::int64_t size, std::int64_t mul,
                            std::int64_t add) {
  std::int64_t result = 0;
  if (__builtin_mul_overflow(size, mul, &result) || __builtin_add_overflow(result, add, &result)) {
    fail<ShapeError>(operation, {"the size of ", axis, " overflows: ", size, " times ", mul, " plus ", add});
  }
  return result;
}

void slice_dims(const DimsWriter& to, const Source& from, int axis, std::int64_t begin, std::int64_t end,
                std::int64_t step) {
  if (step < 1)
    fail<ShapeError>(to.operation(), {"the step along ", from.dims.name(axis), " must be at least 1, but is ", step});
  if (begin < 0 || begin > end || end > from.dims.size(axis)) {
    fail<IndexError>(to.operation(), {"the range from ", begin, " to ", end, " is not within ", from.dims.name(axis),
                                      " of size ", from.dims.size(axis)});
  }
  inherit_sizes(to, from, bit(axis));
  const auto kept_before = [&](std::int64_t limit) {
    return limit <= begin || end == begin ? 0 : ((limit < end ? limit : end) - begin - 1) / step + 1;
  };
  to.set_size(axis, kept_before(end));
  inherit_lengths(to, from, bit(axis), [&](Point& point, const Point& /*derived*/) {
    point.data()[axis] = begin + point.data()[axis] * step;
    return true;
  });
  pass_lengths(to, axis, from, axis, kept_before);
  if (to.is_packed(axis) && from.places[axis] == axis && from.dims.stored_table(axis)) {
    const SparseLengths& whole = sparse_lengths(from.dims, axis);
    SparseLengths part;
    part.count = whole.count;
    const auto first = std::upper_bound(whole.ends.begin(), whole.ends.end(), begin) - whole.ends.begin();
    for (auto i = static_cast<std::size_t>(first); i < whole.ends.size() && whole.start(i) < end; ++i)
      add_sequence(part, whole.numbers[i], kept_before(whole.ends[i]) - kept_before(whole.start(i)));
    to.set_table(axis, packed_table(std::move(part), from.dims.stored_table(axis)->padded_size));
  }
  check_packed_parts(to);
}

void select_dims(const DimsWriter& to, const Source& from, int axis, std::int64_t position) {
  const Dims& dims = from.dims;
  Point selected{};
  selected.data()[axis] = position;
  check_point(to.operation(), dims, selected, bit(axis));
  if (least_length(dims, axis) <= position) {
    dims.for_each_sequence(axis, [&](Point point) {
      point.data()[axis] = position;
      check_point(to.operation(), dims, point, dims.info(axis).parent_bits | bit(axis));
    });
  }
  inherit_sizes(to, from, bit(axis));
  // An axis that loses its last parent is one sequence now, and sheds its padding.
  AxisBits changed = bit(axis);
  for (int child = 0; child < dims.rank(); ++child) {
    if (dims.info(child).parent_bits != bit(axis)) continue;
    to.set_size(from.places[child], dims.length(child, selected));
    changed |= bit(child);
  }
  for (int other = 0; other < dims.rank(); ++other) {
    const int place = from.places[other];
    if (other == axis || dims.info(other).table_slot < 0) continue;
    if (!dims.lengths(other) || (dims.info(other).parent_bits & changed) == 0) {
      to.set_table(place, dims.stored_table(other));
      continue;
    }
    to.set_table(place, to.make_table(place, relocated(to, from, other, [&](Point& point, const Point& /*derived*/) {
                                        point.data()[axis] = position;
                                        return true;
                                      })));
  }
}

void check_source(const char* operation, SearchStep indexed, std::int64_t size, const BeamMark& ids) {
  const SearchStep step = ids.step;
  const SearchStep source = ids.source;
  if (!indexed.is_known() || !step.is_known() || indexed.serial == source.serial) return;
  const bool is_related = indexed.search == step.search || indexed.search == source.search;
  if (source.serial == unmarked_hypotheses.serial || (source.serial == single_hypothesis.serial && size == 1)) {
    // Such a search may go on from any hypotheses but its own.
    if (!is_related) return;
  } else if (is_related && (source.serial == 0 || source.serial == mixed_sources.serial)) {
    // Ids that the user has made may name those of any step.
    return;
  }
  const char* const cause = !is_related                       ? "It is of another search"
                            : indexed.serial == step.serial   ? "It has been reordered for this step already"
                            : indexed.number < source.number  ? "It has missed a reorder"
                            : indexed.number == source.number ? "It follows another call of beam_search"
                                                              : "It is newer than the hypotheses that the ids name";
  if (!source.is_known()) {
    fail<ShapeError>(
        operation, {"Beam is of search step ", indexed.number, ", but the ids are of step ", step.number, ". ", cause});
  }
  fail<ShapeError>(operation, {"Beam is of search step ", indexed.number, ", but the ids name hypotheses of step ",
                               source.number, ". ", cause});
}

void follow_beam_ids(const DimsWriter& to, int place, const Dims& from, int axis) {
  check_source(to.operation(), from.mark(axis).step, from.size(axis), to.mark(place));
  to.set_mark(place, {to.mark(place).step, from.mark(axis).source});
}

void gather_lengths(const DimsWriter& to, const Source& from, int axis, const Source& ids, const std::int64_t* values) {
  const auto locate = [&](Point& point, const Point& derived) {
    const Point at = ids.trace_back(derived);
    if (!ids.dims.is_valid(at, bit(ids.dims.rank()) - 1)) return false;
    std::int64_t offset = 0;
    for (int i = 0; i < ids.dims.rank(); ++i) offset = offset * ids.dims.size(i) + at.data()[i];
    point.data()[axis] = values[offset];
    if (values[offset] < 0 || values[offset] >= from.dims.size(axis)) {
      fail_on_id(to.operation(), from.dims.name(axis), values[offset], from.dims.size(axis));
    }
    return true;
  };
  for (int child = 0; child < from.dims.rank(); ++child) {
    if (!from.dims.is_parent(axis, child) || !from.dims.lengths(child)) continue;
    to.set_table(from.places[child], to.make_table(from.places[child], relocated(to, from, child, locate)));
  }
}

}  // namespace axial::detail
