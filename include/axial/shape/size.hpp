// What a `Shape` is built from.
#pragma once

#include <axial/shape/meet.hpp>

namespace axial {

/// The size of `A`; for a ragged axis, its padded size.
template <class A>
struct Size {
  std::int64_t value;

  template <class Integer, std::enable_if_t<std::is_integral_v<Integer>, int> = 0>
  constexpr explicit Size(Integer size) : value(static_cast<std::int64_t>(size)) {}
};

/// The lengths of the sequences along `A`, row-major over its parents in their declared order.
template <class A>
struct Lengths {
  std::vector<std::int64_t> values;

  template <class... Integers, std::enable_if_t<(std::is_integral_v<Integers> && ...), int> = 0>
  explicit Lengths(Integers... lengths) : values{static_cast<std::int64_t>(lengths)...} {}

  template <class Integer, std::enable_if_t<std::is_integral_v<Integer>, int> = 0>
  explicit Lengths(const std::vector<Integer>& lengths) : values(lengths.begin(), lengths.end()) {}
};

namespace detail {

/// The longest of `lengths`, none of which may be negative.
inline std::int64_t longest_of(const DimsWriter& to, int axis, const std::vector<std::int64_t>& lengths) {
  std::int64_t longest = 0;
  for (const std::int64_t length : lengths) {
    if (length < 0) fail<ShapeError>(to.operation(), {"a length of ", to.name(axis), " is negative: ", length});
    if (length > longest) longest = length;
  }
  return longest;
}

/// Gives a ragged axis lengths that come from the user.
inline void set_lengths(const DimsWriter& to, int axis, const std::vector<std::int64_t>& lengths) {
  const auto count = static_cast<std::int64_t>(lengths.size());
  if (count != to.sequence_count(axis)) {
    fail<ShapeError>(to.operation(), {to.name(axis), " needs ", to.sequence_count(axis),
                                      " lengths, one for each entry of its parents, but got ", count});
  }
  const std::int64_t longest = longest_of(to, axis, lengths);
  if (longest > to.size(axis)) {
    fail<ShapeError>(to.operation(),
                     {"the length ", longest, " of ", to.name(axis), " exceeds its padded size ", to.size(axis)});
  }
  to.set_table(axis, to.make_table(axis, lengths));
}

/// Makes a packed axis remember the `lengths` of its sequences, and returns their sum.
inline std::int64_t set_packed_lengths(const DimsWriter& to, int axis, std::vector<std::int64_t> lengths,
                                       std::int64_t padded_size) {
  std::int64_t total = 0;
  for (const std::int64_t length : lengths) {
    if (length > INT64_MAX - total) {
      fail<ShapeError>(to.operation(), {"the size of ", to.name(axis), " overflows: ", total, " plus ", length});
    }
    total += length;
  }
  to.set_table(axis, std::make_shared<const LengthTable>(LengthTable{std::move(lengths), padded_size, nullptr}));
  return total;
}

/// Collects the arguments of a `Shape`'s constructor, which come in any order.
class ShapeBuilder {
 public:
  /// `shapes` has room for each argument that is one.
  ShapeBuilder(const DimsWriter& to, Source* shapes) : to_(to), shapes_(shapes) {}

  void add_size(int axis, std::int64_t size) { agree_on_size(to_, axis, size, sized_); }

  void add_lengths(int axis, const std::vector<std::int64_t>& lengths) {
    lengths_.data()[axis] = &lengths;
    with_lengths_ |= bit(axis);
  }

  void add_shape(const Source& shape) {
    meet_sizes(to_, shape, sized_);
    shapes_[shape_count_++] = shape;
  }

  void finish() {
    for (int axis = 0; axis < to_.rank(); ++axis) {
      const std::vector<std::int64_t>* lengths = lengths_.data()[axis];
      if (!lengths) continue;
      const std::int64_t longest = longest_of(to_, axis, *lengths);
      if (to_.is_packed(axis)) add_size(axis, set_packed_lengths(to_, axis, *lengths, longest));
      if ((sized_ & bit(axis)) == 0) add_size(axis, longest);
    }
    to_.check_element_count();
    for (int axis = 0; axis < to_.rank(); ++axis) {
      if (lengths_.data()[axis] && !to_.is_packed(axis)) set_lengths(to_, axis, *lengths_.data()[axis]);
    }
    meet_lengths(to_, shapes_, shape_count_, with_lengths_);
    check_packed_parts(to_);
  }

 private:
  DimsWriter to_;
  AxisBits sized_ = 0;
  AxisBits with_lengths_ = 0;
  std::array<const std::vector<std::int64_t>*, max_rank> lengths_{};
  Source* shapes_;
  int shape_count_ = 0;
};

}  // namespace detail
}  // namespace axial
