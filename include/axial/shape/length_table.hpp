// The lengths of the sequences along an axis.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

namespace axial::detail {

struct LengthTable;

/// Tables never change, so shapes share them, and equal pointers settle most comparisons. Null means "all full".
using Table = std::shared_ptr<const LengthTable>;

/// The sequences of a `Packed` axis that are not empty. A part of such an axis has all the sequences of the whole, and
/// most of them are empty there.
struct SparseLengths {
  /// Of all sequences.
  std::int64_t count = 0;
  /// Which they are, in rising order, and where along the axis each ends.
  std::vector<std::int64_t> numbers;
  std::vector<std::int64_t> ends;

  std::int64_t start(std::size_t i) const { return i == 0 ? 0 : ends[i - 1]; }

  /// The lengths of all sequences.
  std::vector<std::int64_t> values() const {
    std::vector<std::int64_t> lengths(static_cast<std::size_t>(count));
    for (std::size_t i = 0; i < numbers.size(); ++i) lengths.data()[numbers[i]] = ends[i] - start(i);
    return lengths;
  }
};

struct LengthTable {
  /// Row-major over the axis's parents. For a `Packed` axis, the lengths of the sequences in it.
  std::vector<std::int64_t> values;
  /// For a `Packed` axis, the padded size that its sequences had.
  std::int64_t padded_size = 0;
  /// For an axis under a `Packed` one, its table before packing: an empty sequence has no entry to keep a length in.
  Table before_packing;
  /// The copies of `values` on devices, which belong to the space that made them.
  mutable std::shared_ptr<void> copies = nullptr;
  /// For the keys of a cache, the cache's own copy on its device, which grows with it. It has no starts behind it.
  const std::int64_t* on_device = nullptr;

  /// A sparse table has these two in the place of `values`. The function gives the table that has them.
  std::shared_ptr<const SparseLengths> sparse = nullptr;
  const Table& (*expand)(const LengthTable& table) = nullptr;
  /// The dense table for a sparse one, and the sparse one for a dense one, once it has been asked for.
  mutable Table other_form = nullptr;
};

/// The lengths of the sequences in a `Packed` axis of this `size`. Without a table it is one sequence.
inline std::vector<std::int64_t> packed_lengths(const Table& table, std::int64_t size) {
  if (!table) return {size};
  return table->sparse ? table->sparse->values() : table->values;
}

/// Their number.
inline std::int64_t packed_count(const Table& table) {
  return !table ? 1 : table->sparse ? table->sparse->count : static_cast<std::int64_t>(table->values.size());
}

/// Whether two `Packed` axes of this `size` have the same sequences.
inline bool same_packing(const Table& a, const Table& b, std::int64_t size) {
  if (a == b) return true;
  if (!a || !b || !a->sparse || !b->sparse) return packed_lengths(a, size) == packed_lengths(b, size);
  return a->sparse->count == b->sparse->count && a->sparse->numbers == b->sparse->numbers &&
         a->sparse->ends == b->sparse->ends;
}

}  // namespace axial::detail
