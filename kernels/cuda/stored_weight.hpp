// The kernels that read a layer's weight in the format in which it is kept.
#pragma once

#include <axial/backend/cuda/checks.hpp>
#include <axial/backend/weight_formats.hpp>

#include "pack_rows.hpp"

namespace axial::detail::kernels::cuda {

/// A row for each output, as GGUF lays it out. Rows of floats start at multiples of 16 bytes.
struct StoredWeight {
  const std::uint8_t* data;
  WeightFormat format;
  std::int64_t outputs;
  std::int64_t inputs;
  /// In bytes.
  std::int64_t pitch;
};

/// Which rows to take: those that the `ids` name along their `walk`, or without ids those at its offsets.
struct RowChoice {
  const std::int64_t* ids;
  Walk walk;
  Reporter reporter;
};

/// Writes the values of the chosen rows along `rows` of `out`, where those of one row are adjacent. The `type` is
/// `float`, or that of the weight, whose format then does not count.
void decode_rows(void* out, Type type, const Walk& rows, const StoredWeight& weight, const RowChoice& choice);

/// Whether `multiply_stored` takes that many rows of floats, and is faster than decoding the weight for cuBLAS.
bool suits_stored_product(std::int64_t rows, const StoredWeight& weight);

/// `out = finish(in * weight)`, for floats. A row's result does not depend on the other rows, or on their number.
void multiply_stored(const WalkedMatrix& out, const WalkedMatrix& in, const StoredWeight& weight, const Finish& finish);

}  // namespace axial::detail::kernels::cuda
