#include <axial/ops/layout/concat_dims.hpp>

#include "ops/layout/sparse_lengths.hpp"

namespace axial::detail {
namespace {

/// What the marks of joined beams have in common. A pool of hypotheses that ended at different steps is of no step.
BeamMark joined_mark(const std::vector<JoinPart>& parts) {
  const auto mark_of = [](const JoinPart& part) { return part.axis < 0 ? BeamMark{} : part.from.dims.mark(part.axis); };
  BeamMark mark = parts.empty() ? BeamMark{} : mark_of(parts.front());
  for (const JoinPart& part : parts) {
    if (mark_of(part).step.serial != mark.step.serial) return {};
    if (mark_of(part).source.serial != mark.source.serial) mark.source = mixed_sources;
  }
  return mark;
}

/// The lengths of `child`, which varies over the joined axis at `place`, from the part that each sequence lies in.
std::vector<std::int64_t> joined_lengths(const DimsWriter& to, int place, int child,
                                         const std::vector<JoinPart>& parts) {
  std::vector<std::int64_t> lengths(static_cast<std::size_t>(to.sequence_count(child)));
  // If `child` lacks a parent of the joined axis, several sequences write each of its lengths.
  std::vector<bool> is_set(lengths.size());
  // Where each sequence along the joined axis goes on.
  std::vector<std::int64_t> starts(static_cast<std::size_t>(to.sequence_count(place)));
  const AxisBits over = (to.info(child).parent_bits | to.info(place).parent_bits) & ~bit(place);
  for (const JoinPart& part : parts) {
    const Dims& dims = part.from.dims;
    const int own_child = part.from.axis_for(child);
    AxisBits own_over = 0;
    for (int axis = 0; axis < dims.rank(); ++axis) {
      if (axis != part.axis && (over & bit(part.from.places[axis])) != 0) own_over |= bit(axis);
    }
    Point point{};
    Point derived{};
    dims.for_each_point(own_over, point, [&] {
      for (int axis = 0; axis < dims.rank(); ++axis) {
        if (axis != part.axis) derived.data()[part.from.places[axis]] = point.data()[axis];
      }
      const bool is_valid = dims.is_valid(point, own_over);
      const std::int64_t start = starts.data()[to.sequence_at(place, derived)];
      for (std::int64_t position = 0, count = part.length(derived); position < count; ++position) {
        if (part.axis >= 0) point.data()[part.axis] = position;
        derived.data()[place] = start + position;
        const auto sequence = static_cast<std::size_t>(to.sequence_at(child, derived));
        const std::int64_t length = dims.length(own_child, point);
        if (!is_set[sequence]) {
          lengths[sequence] = length;
          is_set[sequence] = is_valid;
        } else if (is_valid && length != lengths[sequence]) {
          fail<ShapeError>(to.operation(),
                           {to.name(child), " cannot hold lengths that differ: ", lengths[sequence], " and ", length,
                            " at position ", start + position, " of ", to.name(place)});
        }
      }
    });
    to.for_each_point(to.info(place).parent_bits, derived,
                      [&] { starts.data()[to.sequence_at(place, derived)] += part.length(derived); });
  }
  return lengths;
}

/// The table of the ragged axis at `place`, along which the parts are joined.
Table summed_lengths(const DimsWriter& to, int place, const std::vector<JoinPart>& parts) {
  std::vector<std::int64_t> lengths;
  for (const JoinPart& part : parts) {
    if (part.axis < 0 || !part.from.dims.lengths(part.axis)) continue;
    lengths.resize(static_cast<std::size_t>(to.sequence_count(place)), to.size(place));
    const std::int64_t* own = part.from.dims.lengths(part.axis);
    std::vector<std::int64_t> rearranged;
    if (!has_same_parents(to, place, part.from, part.axis)) {
      rearranged = to.tabulate(place, [&](const Point& derived) { return part.length(derived); });
      own = rearranged.data();
    }
    const std::int64_t size = part.size();
    for (std::int64_t& length : lengths) length -= size - *own++;
  }
  return to.make_table(place, std::move(lengths));
}

}  // namespace

void join_dims(const DimsWriter& to, int place, const std::vector<JoinPart>& parts) {
  AxisBits children = 0;
  for (int axis = 0; axis < to.rank(); ++axis) children |= to.is_parent(place, axis) ? bit(axis) : 0;
  AxisBits known = 0;
  std::int64_t total = 0;
  std::vector<Source> sources;
  for (const JoinPart& part : parts) {
    sources.push_back(part.from);
    total = checked_affine(to.operation(), to.name(place), total, 1, part.size());
    for (int axis = 0; axis < part.from.dims.rank(); ++axis) {
      const int other = part.from.places[axis];
      const std::int64_t size = part.from.dims.size(axis);
      if (other >= 0 && (children & bit(other)) == 0) agree_on_axis(to, part.from, axis, known);
      if (other >= 0 && (children & bit(other)) != 0 && size > to.size(other)) to.set_size(other, size);
    }
  }
  to.set_size(place, total);
  if (to.has_mark(place)) to.set_mark(place, joined_mark(parts));
  to.check_element_count();
  meet_lengths(to, sources.data(), static_cast<int>(sources.size()), children | bit(place));
  if (to.is_packed(place)) {
    SparseLengths lengths;
    std::int64_t padded_size = 0;
    for (const JoinPart& part : parts) {
      add_sequences(lengths, part.from.dims, part.axis);
      const Table& table = part.from.dims.stored_table(part.axis);
      const std::int64_t size = table ? table->padded_size : part.size();
      if (size > padded_size) padded_size = size;
    }
    to.set_table(place, packed_table(std::move(lengths), padded_size));
  } else if (to.info(place).ragged) {
    to.set_table(place, summed_lengths(to, place, parts));
  }
  for (int child = 0; child < to.rank(); ++child) {
    if ((children & bit(child)) != 0)
      to.set_table(child, to.make_table(child, joined_lengths(to, place, child, parts)));
  }
  check_packed_parts(to);
}

}  // namespace axial::detail
