// The npy format, which archives hold too.
#pragma once

#include "array.hpp"

namespace axial::detail::io {

/// The first bytes of a file tell where its header ends.
inline constexpr std::size_t npy_prefix = 12;

/// The bytes before the data, for a file of `size` bytes that starts with `prefix`.
std::size_t npy_header_size(const std::string& where, std::string_view prefix, std::uint64_t size);

/// All of the array but its reader. `header` is those bytes. `untyped` is what one-byte elements without a type hold.
Array parse_npy_header(const std::string& where, std::string_view header, std::uint64_t size, const Dtype& untyped);

/// The whole of a file, in two parts.
struct NpyImage {
  std::string header;
  std::string_view data;
  Storage owner;
};

NpyImage npy_image(const Outgoing& tensor);

}  // namespace axial::detail::io
