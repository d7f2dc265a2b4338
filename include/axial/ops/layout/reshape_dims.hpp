// The sizes and lengths after a split, merge, slice, selection or gather.
#pragma once

#include <axial/backend/reject.hpp>

namespace axial::detail {

/// Carries the sizes of all but the `changed` axes over, and the mark of a beam.
void inherit_sizes(const DimsWriter& to, const Source& from, AxisBits changed);

/// The lengths of `from`'s `axis` at its place in `to`, where `locate(point, derived)` says which position of the
/// changed parents each sequence comes from.
template <class Locate>
std::vector<std::int64_t> relocated(const DimsWriter& to, const Source& from, int axis, Locate locate) {
  return to.tabulate(from.places[axis], [&](const Point& derived) {
    Point point = from.trace_back(derived);
    return locate(point, derived) ? from.dims.length(axis, point) : 0;
  });
}

/// Carries the lengths of all but the `changed` axes over, relocating those that vary over a changed one.
template <class Locate>
void inherit_lengths(const DimsWriter& to, const Source& from, AxisBits changed, Locate locate) {
  for (int axis = 0; axis < from.dims.rank(); ++axis) {
    const int place = from.places[axis];
    if (place < 0 || (changed & bit(axis)) != 0 || from.dims.info(axis).table_slot < 0) continue;
    const bool moves = from.dims.lengths(axis) && (from.dims.info(axis).parent_bits & changed) != 0;
    to.set_table(place,
                 moves ? to.make_table(place, relocated(to, from, axis, locate)) : carried(to, place, from, axis));
  }
}

/// Whether the axis at `place` varies over every parent that `from`'s `axis` varies over.
bool can_hold_lengths(const Dims& to, int place, const Source& from, int axis);

/// Whether it has just those, in the same order, so that their tables number the sequences alike.
bool has_same_parents(const Dims& to, int place, const Source& from, int axis);

/// The least length along `axis`. Sequences in the padding count too, so it can only rule short ones out.
std::int64_t least_length(const Dims& dims, int axis);

/// Gives the axis at `place` the lengths of `from`'s `axis`, each changed by `change`. If it cannot hold them, every
/// sequence must come out full.
template <class Change>
void pass_lengths(const DimsWriter& to, int place, const Source& from, int axis, Change change) {
  if (!from.dims.lengths(axis)) return;
  if (has_same_parents(to, place, from, axis)) {
    std::vector<std::int64_t> lengths = from.dims.table(axis)->values;
    for (std::int64_t& length : lengths) length = change(length);
    return to.set_table(place, to.make_table(place, std::move(lengths)));
  }
  if (can_hold_lengths(to, place, from, axis)) {
    const auto length_at = [&](const Point& derived) {
      return change(from.dims.length(axis, from.trace_back(derived)));
    };
    return to.set_table(place, to.make_table(place, to.tabulate(place, length_at)));
  }
  from.dims.for_each_sequence(axis, [&](const Point& point) {
    const std::int64_t length = change(from.dims.length(axis, point));
    if (length == to.size(place)) return;
    fail<ShapeError>(to.operation(),
                     {to.name(place), " cannot hold the lengths of ", from.dims.name(axis), ", and sequence ",
                      from.dims.sequence_at(axis, point), " is not full: ", length, " of ", to.size(place)});
  });
}

/// The rules let no parent be split, merged or renamed, so no sequence moves.
inline bool stay(Point& /*point*/, const Point& /*derived*/) { return true; }

/// Splits `whole` into the `count` axes that stand in its place in `to`. The `sized` ones have their sizes
/// already, as static ones do; if one is left, it is inferred.
void split_dims(const DimsWriter& to, const Source& from, int whole, int count, AxisBits sized);

/// After a split of the packed axis `whole` into `count` parts, of which the first or else the last is its own: throws
/// unless those then mean what they did.
void check_even_packing(const DimsWriter& to, const Dims& from, int whole, int count, bool keeps_outer);

/// Makes the packed axis at `place` remember `count` sequences of one length.
void pack_evenly(const DimsWriter& to, int place, std::int64_t count);

/// Merges the axes `parts`, of which `first` is outermost, into the axis at `place`.
void merge_dims(const DimsWriter& to, int place, const Source& from, AxisBits parts, int first);

/// `size * mul + add` as the size of `axis`.
std::int64_t checked_affine(const char* operation, Signature axis, std::int64_t size, std::int64_t mul,
                            std::int64_t add);

/// `from` as an `S`, in which `change` gives the size and each length of the axis in the place of `A`, which is no
/// parent.
template <class S, class A, class From, class Change>
S resized(const char* operation, const From& from, Change change) {
  constexpr int axis = axis_position_v<From, A>;
  const Source source = detail::source_for<AxesOf<S>>(from);
  S shape{Unset{}};
  const DimsWriter to = detail::writer(operation, shape);
  inherit_sizes(to, source, bit(axis));
  to.set_size(axis, change(source.dims.size(axis)));
  to.check_element_count();
  inherit_lengths(to, source, bit(axis), stay);
  pass_lengths(to, axis, source, axis, change);
  check_packed_parts(to);
  return shape;
}

/// Keeps every `step`th position from `begin` up to `end` of `axis`, which stays in its place.
void slice_dims(const DimsWriter& to, const Source& from, int axis, std::int64_t begin, std::int64_t end,
                std::int64_t step);

/// Drops `axis`, keeping its `position`, which must be valid in every sequence.
void select_dims(const DimsWriter& to, const Source& from, int axis, std::int64_t position);

/// Throws unless ids with the mark `ids` may name the `size` hypotheses of the step `indexed`.
void check_source(const char* operation, SearchStep indexed, std::int64_t size, const BeamMark& ids);

/// The same for ids into `from`'s `axis`, a beam, whose mark `to` has at `place`. The entries that they pick keep their
/// own source, so that `src_beams` which are gathered by later ones lead further back.
void follow_beam_ids(const DimsWriter& to, int place, const Dims& from, int axis);

/// Gives the ragged axes under `from`'s `axis` the lengths of the entries that `values`, the dense `ids`, pick.
void gather_lengths(const DimsWriter& to, const Source& from, int axis, const Source& ids, const std::int64_t* values);

}  // namespace axial::detail
