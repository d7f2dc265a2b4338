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
  /// Where the first entry of the sequence lands. It is 0 for `reversed`.
  std::int64_t before;
  /// The length of each sequence, which is not 0 if anything is picked from it, and the number of its picks.
  std::vector<std::int64_t> lengths;
  std::vector<std::int64_t> counts;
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

/// Fills each line of the dense `out` along `axis`, which is no parent, from that of `in`. The picks vary over the axes
/// `over`, whose points are the sequences.
struct Pick {
  Domain domain;
  int axis;
  Axes over;
  Operand out;
  Operand in;
};

/// These return false, and do nothing, where a gather of the listed picks is faster.
bool run(const Pick& call, const Pattern& picks);
bool run(const Pick& call, const Selection& picks);

PickTable list_picks(const Pattern& picks, std::int64_t row_size);
PickTable list_picks(const Selection& picks, std::int64_t row_size);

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
