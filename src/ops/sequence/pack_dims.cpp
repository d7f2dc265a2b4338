#include <axial/ops/index/pick_dims.hpp>
#include <axial/ops/sequence/pack_dims.hpp>
#include <numeric>

namespace axial::detail {

void write_sequence_starts(const Dims& dims, int packed, std::int64_t* starts) {
  if (!dims.stored_table(packed)) {
    *starts = 0;
    return;
  }
  const std::vector<std::int64_t>& lengths = dims.table(packed)->values;
  std::exclusive_scan(lengths.begin(), lengths.end(), starts, std::int64_t{0});
}

void pack_dims(const DimsWriter& to, const Source& from, int outer, int inner) {
  const Dims& dims = from.dims;
  const AxisBits changed = bit(outer) | bit(inner);
  const std::vector<std::int64_t> lengths = lengths_over(dims, inner, bit(outer));
  inherit_sizes(to, from, changed);
  to.set_size(0, set_packed_lengths(to, 0, lengths, dims.size(inner)));

  std::vector<std::pair<std::int64_t, std::int64_t>> origins;
  const auto locate = [&](Point& point, const Point& derived) {
    if (origins.empty()) {
      for (std::int64_t b = 0; b < dims.size(outer); ++b) {
        for (std::int64_t t = 0; t < lengths.data()[b]; ++t) origins.emplace_back(b, t);
      }
    }
    point.data()[outer] = origins.data()[derived[0]].first;
    point.data()[inner] = origins.data()[derived[0]].second;
    return true;
  };
  inherit_lengths(to, from, changed, locate);
  for (int axis = 0; axis < dims.rank(); ++axis) {
    if (axis == inner || !dims.lengths(axis) || (dims.info(axis).parent_bits & changed) != bit(outer)) continue;
    const int place = from.places[axis];
    to.set_table(place, std::make_shared<const LengthTable>(LengthTable{to.all_lengths(place), 0, dims.table(axis)}));
  }
  check_packed_parts(to);
}

void unpack_dims(const DimsWriter& to, const Source& from, int packed) {
  const Dims& dims = from.dims;
  const int outer = packed;
  const int inner = packed + 1;
  std::vector<std::int64_t> starts(static_cast<std::size_t>(packed_count(dims.stored_table(packed))) + 1,
                                   dims.size(packed));
  write_sequence_starts(dims, packed, starts.data());
  const auto length_of = [&](std::int64_t b) { return starts.data()[b + 1] - starts.data()[b]; };
  inherit_sizes(to, from, bit(packed));
  to.set_size(outer, static_cast<std::int64_t>(starts.size()) - 1);
  to.set_size(inner, dims.stored_table(packed) ? dims.stored_table(packed)->padded_size : dims.size(packed));
  to.check_element_count();
  if (to.is_parent(outer, inner)) {
    const auto length_at = [&](const Point& at) { return length_of(at.data()[outer]); };
    to.set_table(inner, to.make_table(inner, to.info(inner).parent_count == 1 ? dims.all_lengths(packed)
                                                                              : to.tabulate(inner, length_at)));
  } else {
    for (std::int64_t b = 0; b < to.size(outer); ++b) {
      if (length_of(b) == to.size(inner)) continue;
      fail<ShapeError>(to.operation(), {to.name(inner), " cannot hold the lengths of ", dims.name(packed),
                                        ", and sequence ", b, " is not full: ", length_of(b), " of ", to.size(inner)});
    }
  }

  // An axis that does not vary over `inner` is tabulated at its position 0.
  inherit_lengths(to, from, bit(packed), [&](Point& point, const Point& derived) {
    point.data()[packed] = starts.data()[derived.data()[outer]] + derived.data()[inner];
    return derived.data()[inner] < length_of(derived.data()[outer]);
  });
  for (int axis = 0; axis < dims.rank(); ++axis) {
    if (!dims.is_parent(packed, axis) || !dims.lengths(axis)) continue;
    const int place = from.places[axis];
    // These may come from a file, so they are checked.
    if (dims.table(axis)->before_packing) set_lengths(to, place, dims.table(axis)->before_packing->values);
    if (to.is_parent(inner, place)) continue;
    to.for_each_sequence(place, [&](const Point& derived) {
      Point point = from.trace_back(derived);
      const std::int64_t b = derived.data()[outer];
      for (std::int64_t t = 0; t < length_of(b); ++t) {
        point.data()[packed] = starts.data()[b] + t;
        if (dims.length(axis, point) == to.length(place, derived)) continue;
        fail<ShapeError>(to.operation(), {"the lengths of ", to.name(place), " differ within sequence ", b, ": ",
                                          to.length(place, derived), " and ", dims.length(axis, point)});
      }
    });
  }
}

}  // namespace axial::detail
