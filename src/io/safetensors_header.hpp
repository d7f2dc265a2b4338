// The table of contents of a safetensors file.
#pragma once

#include <axial/kernels/element.hpp>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace axial::detail::safetensors {

enum class Kind : std::uint8_t { real, signed_integer, unsigned_integer, boolean, unsupported };

struct Dtype {
  std::string_view name;
  Kind kind;
  std::int64_t size;
  /// The element type with the same bits, if there is one.
  kernels::Type type;
};

struct Entry {
  std::string dtype_name;
  Dtype dtype;
  std::vector<std::int64_t> shape;
  std::string_view bytes;
};

using Entries = std::map<std::string, Entry, std::less<>>;

/// Checks the whole `file`, and lists its tensors. Throws `FormatError`, whose message starts with `path`.
Entries parse(const std::string& path, std::string_view file);

/// As in "[2, 3]".
std::string describe(const std::vector<std::int64_t>& shape);

}  // namespace axial::detail::safetensors
