// The product with a quantised weight.
#pragma once

#include <axial/backend/weight_formats.hpp>

#include "epilogue.hpp"
#include "matrix.hpp"
#include "weight_memory.hpp"

namespace axial::detail::kernels::cpu {

/// A quantised weight in the order in which the product reads it, which simd/quantized.hpp describes.
class QuantizedPanels {
 public:
  void reserve(std::int64_t inputs, std::int64_t outputs, WeightFormat format);

  /// These move the rows of `count` outputs from `first` on, as GGUF lays them out.
  void pack_rows(const void* rows, std::int64_t first, std::int64_t count);
  void unpack_rows(void* rows, std::int64_t first, std::int64_t count) const;

  /// Writes values to a matrix over the inputs and the outputs from `first` on.
  void unpack(const Matrix& part, std::int64_t first = 0) const;

  WeightFormat format() const { return format_; }
  std::int64_t row_bytes() const { return bytes_of(format_, inputs_); }
  /// The panel that starts at `output`.
  std::uint8_t* panel(std::int64_t output) const { return memory_.data() + output * row_bytes(); }

 private:
  WeightMemory memory_;
  WeightFormat format_ = WeightFormat::q8_0;
  std::int64_t inputs_ = 0;
};

/// `c = a * b` for floats, where the rows of `c` are contiguous. A row of `c` depends on nothing but its row of `a`.
void multiply(const Matrix& c, const Matrix& a, const QuantizedPanels& b, const Epilogue<float>& epilogue);

}  // namespace axial::detail::kernels::cpu
