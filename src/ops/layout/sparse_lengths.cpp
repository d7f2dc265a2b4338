#include "ops/layout/sparse_lengths.hpp"

#include <mutex>

namespace axial::detail {
namespace {

/// Threads share tables, so the other form of one is set under a lock. It never changes after that.
template <class Make>
const Table& other_form_of(const LengthTable& table, Make make) {
  static std::mutex mutex;
  const std::lock_guard<std::mutex> lock(mutex);
  if (!table.other_form) table.other_form = make();
  return table.other_form;
}

Table dense_table(const SparseLengths& lengths, std::int64_t padded_size) {
  return std::make_shared<const LengthTable>(LengthTable{lengths.values(), padded_size, nullptr});
}

const Table& expanded_table(const LengthTable& table) {
  return other_form_of(table, [&] { return dense_table(*table.sparse, table.padded_size); });
}

Table sparse_table(SparseLengths lengths, std::int64_t padded_size) {
  LengthTable table;
  table.padded_size = padded_size;
  table.sparse = std::make_shared<const SparseLengths>(std::move(lengths));
  table.expand = &expanded_table;
  return std::make_shared<const LengthTable>(std::move(table));
}

}  // namespace

void add_sequence(SparseLengths& lengths, std::int64_t number, std::int64_t length) {
  if (length == 0) return;
  lengths.ends.push_back(lengths.start(lengths.numbers.size()) + length);
  lengths.numbers.push_back(number);
}

void add_sequences(SparseLengths& lengths, const Dims& dims, int axis) {
  const Table& table = dims.stored_table(axis);
  if (!table) {
    add_sequence(lengths, lengths.count++, dims.size(axis));
  } else if (const SparseLengths* more = table->sparse.get()) {
    for (std::size_t i = 0; i < more->numbers.size(); ++i)
      add_sequence(lengths, lengths.count + more->numbers[i], more->ends[i] - more->start(i));
    lengths.count += more->count;
  } else {
    for (const std::int64_t length : table->values) add_sequence(lengths, lengths.count++, length);
  }
}

const SparseLengths& sparse_lengths(const Dims& dims, int axis) {
  const LengthTable& table = *dims.stored_table(axis);
  if (table.sparse) return *table.sparse;
  const Table& other = other_form_of(table, [&] {
    SparseLengths lengths;
    add_sequences(lengths, dims, axis);
    return sparse_table(std::move(lengths), table.padded_size);
  });
  return *other->sparse;
}

Table packed_table(SparseLengths lengths, std::int64_t padded_size) {
  const bool is_sparse = lengths.count > 2 * static_cast<std::int64_t>(lengths.numbers.size());
  return is_sparse ? sparse_table(std::move(lengths), padded_size) : dense_table(lengths, padded_size);
}

}  // namespace axial::detail
