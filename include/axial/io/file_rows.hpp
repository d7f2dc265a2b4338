// A weight in a file, read a few rows at a time, so that it is never in memory twice.
#pragma once

#include <axial/io/tensor_file.hpp>
#include <functional>

namespace axial::detail {

/// Each function takes a tensor of floats with two axes, which `TensorFile::shape` has checked.
struct FileRows {
  /// As for `kernels::WeightRows`. It refers to the file.
  using Read = std::function<void(std::int64_t first, std::int64_t count, void* out)>;

  /// The narrowest format that holds what the file has. Doubles have that of `float`.
  static kernels::WeightFormat format(const TensorFile& file, std::string_view name);

  /// Reads the tensor in its own `format`, or in that of any float.
  static Read open(const TensorFile& file, std::string_view name, kernels::WeightFormat format);

  /// How messages name the tensor.
  static std::string where(const TensorFile& file, std::string_view name);
};

}  // namespace axial::detail
