// A shape with its axis names erased. All run-time shape logic works on this, so it is compiled once, not per shape.
#pragma once

#include <array>
#include <axial/config.hpp>
#include <axial/shape/beam_mark.hpp>
#include <axial/shape/length_table.hpp>
#include <utility>

namespace axial::detail {

/// A position on each axis of a shape.
using Point = std::array<std::int64_t, max_joint_rank>;

/// Some axes of a shape, one bit each.
using AxisBits = std::uint32_t;

constexpr AxisBits bit(int axis) { return AxisBits{1} << axis; }

/// For `Packed<Outer, Inner>`, positions in its shape, or -1.
struct PackedParts {
  int outer = -1;
  int inner = -1;
  /// The first packed axis with the same `Outer`, which may be this one.
  int sibling = -1;
};

/// What is known at compile time about one axis of a shape.
struct AxisInfo {
  Signature name;
  std::int64_t static_size;  // -1 for a run-time size
  int size_slot;             // -1 for a static size
  int table_slot;            // -1 unless ragged or packed
  int mark_slot;             // -1 but for `Beam`, and axes that are merged from it
  int origin_slot;           // -1 but for `Prime` of a packed axis
  bool ragged;
  int parent_count;
  const int* parents;  // their positions, in declared order
  AxisBits parent_bits;
  PackedParts parts;
};

/// Reads the sizes and lengths of a shape by position.
class Dims {
 public:
  Dims() = default;
  Dims(int rank, const AxisInfo* axes, const std::int64_t* sizes, const Table* tables)
      : rank_(rank), axes_(axes), sizes_(sizes), tables_(tables) {}

  int rank() const { return rank_; }
  const AxisInfo& info(int axis) const { return axes_[axis]; }
  Signature name(int axis) const { return axes_[axis].name; }
  bool is_packed(int axis) const { return axes_[axis].table_slot >= 0 && !axes_[axis].ragged; }
  bool is_parent(int parent, int axis) const { return (axes_[axis].parent_bits & bit(parent)) != 0; }

  std::int64_t size(int axis) const {
    return axes_[axis].size_slot < 0 ? axes_[axis].static_size : sizes_[axes_[axis].size_slot];
  }

  /// Padding included.
  std::int64_t element_count() const {
    std::int64_t count = 1;
    for (int axis = 0; axis < rank_; ++axis) count *= size(axis);
    return count;
  }

  bool has_mark(int axis) const { return axes_[axis].mark_slot >= 0; }
  BeamMark mark(int axis) const { return has_mark(axis) ? BeamMark::read(sizes_ + axes_[axis].mark_slot) : BeamMark{}; }

  /// The table of a ragged or packed axis, to pass on or compare. That of a packed one may be sparse.
  const Table& stored_table(int axis) const { return tables_[axes_[axis].table_slot]; }

  /// The same with its `values`.
  const Table& table(int axis) const {
    const Table& stored = stored_table(axis);
    return stored && stored->sparse ? stored->expand(*stored) : stored;
  }

  bool has_origin(int axis) const { return axes_[axis].origin_slot >= 0; }
  /// For `Prime` of a packed axis, the table of the axis that it was renamed from; null if that is not known.
  const Table& origin(int axis) const { return tables_[axes_[axis].origin_slot]; }

  /// The lengths of `axis`; null if it has no padding.
  const std::int64_t* lengths(int axis) const {
    return axes_[axis].ragged && stored_table(axis) ? stored_table(axis)->values.data() : nullptr;
  }

  /// The number of sequences along `axis`.
  std::int64_t sequence_count(int axis) const {
    std::int64_t count = 1;
    for (int i = 0; i < axes_[axis].parent_count; ++i) count *= size(axes_[axis].parents[i]);
    return count;
  }

  /// Which of those sequences passes through `point`.
  std::int64_t sequence_at(int axis, const Point& point) const {
    std::int64_t sequence = 0;
    for (int i = 0; i < axes_[axis].parent_count; ++i) {
      const int parent = axes_[axis].parents[i];
      sequence = sequence * size(parent) + point.data()[parent];
    }
    return sequence;
  }

  std::int64_t length(int axis, const Point& point) const {
    const std::int64_t* values = lengths(axis);
    return values ? values[sequence_at(axis, point)] : size(axis);
  }

  /// Whether `point` is outside the padding, as far as its positions on the `known` axes tell.
  bool is_valid(const Point& point, AxisBits known) const {
    for (int axis = 0; axis < rank_; ++axis) {
      const AxisBits needed = axes_[axis].parent_bits | bit(axis);
      if ((known & needed) == needed && point.data()[axis] >= length(axis, point)) return false;
    }
    return true;
  }

  /// Calls `visit()` with `point` at every position of the `axes`, padding included.
  template <class Visit>
  void for_each_point(AxisBits axes, Point& point, Visit visit) const {
    for (int axis = 0; axis < rank_; ++axis) {
      if ((axes & bit(axis)) == 0) continue;
      if (size(axis) == 0) return;
      point.data()[axis] = 0;
    }
    for (int axis = 0; axis >= 0;) {
      visit();
      for (axis = rank_ - 1; axis >= 0; --axis) {
        if ((axes & bit(axis)) == 0) continue;
        if (++point.data()[axis] < size(axis)) break;
        point.data()[axis] = 0;
      }
    }
  }

  /// Calls `visit(point)` once for each sequence along `axis` that is not itself in a ragged parent's padding.
  template <class Visit>
  void for_each_sequence(int axis, Visit visit) const {
    Point point{};
    const AxisBits parents = axes_[axis].parent_bits;
    for_each_point(parents, point, [&] {
      if (is_valid(point, parents)) visit(std::as_const(point));
    });
  }

  /// The length of each sequence along `axis`, or of each sequence in a packed axis.
  std::vector<std::int64_t> all_lengths(int axis) const {
    if (is_packed(axis)) return packed_lengths(stored_table(axis), size(axis));
    if (lengths(axis)) return table(axis)->values;
    return std::vector<std::int64_t>(static_cast<std::size_t>(sequence_count(axis)), size(axis));
  }

 private:
  int rank_ = 0;
  const AxisInfo* axes_ = nullptr;
  const std::int64_t* sizes_ = nullptr;
  const Table* tables_ = nullptr;
};

/// Fills in a shape for `operation`, which its errors name. All sizes are set before any lengths.
class DimsWriter : public Dims {
 public:
  DimsWriter(const char* operation, int rank, const AxisInfo* axes, std::int64_t* sizes, Table* tables)
      : Dims(rank, axes, sizes, tables), operation_(operation), writable_sizes_(sizes), writable_tables_(tables) {}

  const char* operation() const { return operation_; }

  void set_size(int axis, std::int64_t value) const {
    if (value < 0) fail<ShapeError>(operation_, {"the size of ", name(axis), " is negative: ", value});
    if (info(axis).size_slot >= 0) {
      writable_sizes_[info(axis).size_slot] = value;
    } else if (value != size(axis)) {
      fail<ShapeError>(operation_, {name(axis), " has the static size ", size(axis), ", but would need ", value});
    }
  }

  void set_mark(int axis, const BeamMark& value) const {
    if (has_mark(axis)) value.write(writable_sizes_ + info(axis).mark_slot);
  }

  void set_table(int axis, Table table) const { writable_tables_[info(axis).table_slot] = std::move(table); }

  void set_origin(int axis, Table table) const { writable_tables_[info(axis).origin_slot] = std::move(table); }

  /// The table with `values` for the ragged `axis`: null if they are all full.
  Table make_table(int axis, std::vector<std::int64_t> values) const {
    for (const std::int64_t value : values) {
      if (value != size(axis)) return std::make_shared<const LengthTable>(LengthTable{std::move(values), 0, nullptr});
    }
    return nullptr;
  }

  /// `length_at(point)` for each sequence along `axis`.
  template <class LengthAt>
  std::vector<std::int64_t> tabulate(int axis, LengthAt length_at) const {
    std::vector<std::int64_t> values(static_cast<std::size_t>(sequence_count(axis)));
    Point point{};
    for_each_point(info(axis).parent_bits, point,
                   [&] { values.data()[sequence_at(axis, point)] = length_at(std::as_const(point)); });
    return values;
  }

  /// Throws unless every offset and stride of the shape fits 64 bits.
  void check_element_count() const {
    std::int64_t count = 1;
    for (int axis = 0; axis < rank(); ++axis) {
      if (size(axis) == 0) continue;
      if (size(axis) > INT64_MAX / count) {
        fail<ShapeError>(operation_, {"the number of elements overflows: ", count, " times the size ", size(axis),
                                      " of ", name(axis)});
      }
      count *= size(axis);
    }
  }

 private:
  const char* operation_;
  std::int64_t* writable_sizes_;
  Table* writable_tables_;
};

/// A shape that another is derived from.
struct Source {
  Dims dims;
  /// For each of its axes, the position of that axis in the derived shape, or -1.
  const int* places = nullptr;

  /// The axis that goes to `place`, or -1.
  int axis_for(int place) const {
    for (int axis = 0; axis < dims.rank(); ++axis) {
      if (places[axis] == place) return axis;
    }
    return -1;
  }

  /// A point of the derived shape in this one's terms. Axes that the derived shape lacks are at 0.
  Point trace_back(const Point& derived) const {
    Point point{};
    for (int axis = 0; axis < dims.rank(); ++axis) {
      if (places[axis] >= 0) point.data()[axis] = derived.data()[places[axis]];
    }
    return point;
  }
};

}  // namespace axial::detail
