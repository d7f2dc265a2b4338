// Reading the rows of a weight in another format, which the host does for every space.
#pragma once

#include <axial/backend/domain.hpp>
#include <axial/backend/weight_formats.hpp>

namespace axial::detail {

/// Throws unless rows of that many `inputs` can be kept in both formats, and converted from one to the other.
void check_conversion(const char* operation, kernels::WeightFormat from, kernels::WeightFormat to, std::int64_t inputs);

/// The size of a row. Throws unless all rows together take `bytes`.
std::int64_t checked_row_bytes(const char* operation, kernels::WeightFormat format, std::int64_t outputs,
                               std::int64_t inputs, std::size_t bytes);

/// Reads `count` of the `rows` from `first` on in a `format` that `check_conversion` has passed, a few at a time.
/// Throws for a weight that cannot be quantised.
void read_rows_as(const char* operation, const kernels::WeightRows& rows, kernels::WeightFormat format,
                  std::int64_t first, std::int64_t count, void* out);

/// Copies those rows of a `weight` over (inputs, outputs), in the `format_of` its type.
void copy_rows(const kernels::Operand& weight, std::int64_t inputs, std::int64_t first, std::int64_t count, void* out);

}  // namespace axial::detail
