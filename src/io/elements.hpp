// Converts the elements of a file into those of a tensor.
#pragma once

#include "narrow_floats.hpp"

namespace axial::detail::io {

/// Reads an `array` as elements of a `type` that `TensorFile::check_type` has passed, in the file's order.
class Elements {
 public:
  Elements(std::string where, const Array& array, kernels::Type type);

  /// Writes `count` elements from `first` on. Those of a quantised array are whole blocks.
  void read(std::int64_t first, std::int64_t count, void* out) const;

 private:
  void read_blocks(std::int64_t first, std::int64_t count, char* out) const;

  std::string where_;
  const Array& array_;
  kernels::Type type_;
  Source source_;
  std::optional<NarrowDecoder> decoder_;
};

/// Writes all elements of `array` in row-major order.
void read_whole(const std::string& where, const Array& array, kernels::Type type, void* out);

/// Copies `size` bytes from `start` on.
void copy_bytes(const Source& source, std::int64_t start, std::int64_t size, void* out);

}  // namespace axial::detail::io
