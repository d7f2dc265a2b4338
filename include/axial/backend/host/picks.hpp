// The host's kernels that choose entries of sequences, and that copy those without a list of their positions.
#pragma once

#include <axial/backend/domain.hpp>
#include <axial/backend/storage.hpp>
#include <vector>

namespace axial::detail {

/// A list of integers for each sequence, in equal rows of host memory, which a tensor can take over.
class PickTable {
 public:
  PickTable() = default;
  /// The integers are not set yet. A `row_size` of -1 stands for the longest list.
  explicit PickTable(std::vector<std::int64_t> counts, std::int64_t row_size = -1);

  const std::vector<std::int64_t>& counts() const { return counts_; }
  std::int64_t row_size() const { return row_size_; }
  std::int64_t* row(std::int64_t sequence) const {
    return static_cast<std::int64_t*>(memory_.data) + sequence * row_size_;
  }
  const Storage& storage() const { return memory_.storage; }

 private:
  std::vector<std::int64_t> counts_;
  std::int64_t row_size_ = 0;
  Allocation memory_{};
};

/// The largest of `counts`, or 0.
std::int64_t longest_count(const std::vector<std::int64_t>& counts);

/// A dense array in host memory: `size` entries of `width` elements for each sequence.
struct Sequences {
  Storage storage;
  const void* data;
  kernels::Type type;
  /// -1 for a sequence in the padding.
  std::vector<std::int64_t> lengths;
  std::int64_t size;
  std::int64_t width;

  std::int64_t count() const { return static_cast<std::int64_t>(lengths.size()); }
  const void* entry(std::int64_t sequence, std::int64_t i) const {
    return static_cast<const char*>(data) + (sequence * size + i) * width * kernels::size_of(type);
  }
};

/// Picks that follow from the length of a sequence alone. They are runs that go forwards, go backwards, or stand still.
struct Pattern {
  enum Kind : std::uint8_t { reversed, circular, reflected, clamped } kind;
  /// A sequence gives `repeats` picks for each of its entries, with `before` more in front and `after` more behind.
  std::int64_t repeats = 1;
  std::int64_t before = 0;
  std::int64_t after = 0;

  std::int64_t count(std::int64_t length) const { return before + repeats * length + after; }
};

/// The picks where a `bool` for each entry is true.
struct Selection {
  /// Counts them.
  explicit Selection(Sequences given);

  Sequences flags;
  std::vector<std::int64_t> counts;
  /// If threads take pieces of a sequence: for each piece of each, the number of picks before it.
  std::vector<std::int64_t> starts;
};

namespace kernels::cpu {

/// Fills each line of the new tensor `out` along `axis`, which is no parent, from that of `in`.
struct Pick {
  Domain domain;
  int axis;
  Operand out;
  Operand in;
};

/// `from` is the axis in the input. None of its sequences is empty, unless nothing is picked from it.
void run(const Pick& call, const Pattern& picks, const Extent& from);
/// The sequences of `picks` are the points of the axes `over`.
void run(const Pick& call, const Selection& picks, Axes over);

/// The first `counts` picks from sequences of these `lengths`.
PickTable list_picks(const Pattern& picks, const std::int64_t* lengths, std::vector<std::int64_t> counts,
                     std::int64_t row_size);
PickTable list_picks(const Selection& picks, std::int64_t row_size = -1);

/// Turns the one row of `numbers`, of points in a dense array with the `sizes`, into a table for each axis.
std::vector<PickTable> unravel(PickTable numbers, const std::vector<std::int64_t>& sizes);

struct Partition {
  /// The positions of each part.
  std::vector<PickTable> tables;
  /// The position of the first integer that names no part, or -1, and that integer.
  std::int64_t bad_position = -1;
  std::int64_t bad_part = 0;
};

/// Sorts the positions of the integers `parts` into `count` tables.
Partition partition(const Sequences& parts, std::int64_t count);

}  // namespace kernels::cpu
}  // namespace axial::detail
