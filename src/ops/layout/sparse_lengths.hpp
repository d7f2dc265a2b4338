// Slicing and joining `Packed` axes at a cost that their empty sequences add nothing to.
#pragma once

#include <axial/shape/dims.hpp>

namespace axial::detail {

/// Adds the sequence `number`, which follows those that `lengths` has.
void add_sequence(SparseLengths& lengths, std::int64_t number, std::int64_t length);

/// Adds all the sequences of the packed `axis`.
void add_sequences(SparseLengths& lengths, const Dims& dims, int axis);

/// The sequences of a packed axis that has a table. They are listed once for each table.
const SparseLengths& sparse_lengths(const Dims& dims, int axis);

/// The table for a packed axis: sparse if most of its sequences are empty.
Table packed_table(SparseLengths lengths, std::int64_t padded_size);

}  // namespace axial::detail
