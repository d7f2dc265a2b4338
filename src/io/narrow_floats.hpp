// Floats of a byte or less. Files hold them, and tensors do not.
#pragma once

#include "array.hpp"

namespace axial::detail::io {

/// One code to a byte, as NumPy holds them.
Dtype dtype_of(NarrowFloat format);

/// The format that safetensors calls `name`, or `unknown_dtype`.
Dtype narrow_dtype_named(std::string_view name);

/// The bits of one code.
int bits_of(NarrowFloat format);

/// Takes codes of that many `bits`, packed from the lowest bit of each byte upwards, and gives them one to a byte.
Source unpacking(int bits, Source packed);

/// Converts codes, one to a byte, into a float type.
class NarrowDecoder {
 public:
  NarrowDecoder(NarrowFloat format, kernels::Type type);

  /// Throws for a byte that is no code of the format.
  void decode(char* out, std::string_view codes, const std::string& where) const;

 private:
  NarrowFloat format_;
  kernels::Type type_;
  /// The value of each code, as a `type_`.
  alignas(double) char values_[256 * sizeof(double)] = {};
};

}  // namespace axial::detail::io
