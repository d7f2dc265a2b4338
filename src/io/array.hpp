// A file's table of contents, in any format.
#pragma once

#include <axial/io/save.hpp>
#include <optional>

namespace axial::detail::io {

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "elements are read and written as little-endian");

using kernels::Kind;

/// A type of the elements in a file.
struct Dtype {
  /// As safetensors spells it.
  std::string_view name;
  /// As NumPy does, without the byte order.
  std::string_view numpy;
  Kind kind;
  std::int64_t size;
  /// The element type with the same bits, if there is one.
  kernels::Type type;
  /// Whatever its bits, such an element is read as a whole byte.
  std::optional<NarrowFloat> narrow = std::nullopt;
};

inline constexpr Dtype unknown_dtype{"", "", Kind::none, 1, kernels::Type::none};

/// `unknown_dtype` if there is none.
Dtype dtype_named(std::string_view name);
Dtype dtype_in_numpy(std::string_view code);
Dtype dtype_of(kernels::Type type);

/// Gets the bytes of an array in order, as whole elements.
using Reader = std::function<void(std::string_view piece)>;

struct Array {
  /// As the file spells it, or for an unsupported one, what it is.
  std::string dtype_name;
  Dtype dtype = unknown_dtype;
  /// For an unsupported type, what to do about it.
  std::string_view advice;
  std::vector<std::int64_t> shape;
  bool is_big_endian = false;
  bool is_column_major = false;
  /// One for each axis, or none.
  std::vector<StoredAxis> axes;
  std::function<void(const Reader&)> read;
  /// Whether it claims to be far larger than its part of the file, so that it must be read before it is believed.
  bool is_doubtful = false;
};

struct Contents {
  std::string path;
  std::map<std::string, Array, std::less<>> arrays;
  Metadata metadata;
};

[[noreturn]] void refuse(const std::string& where, const std::string& cause);

/// How messages name a tensor of a file.
std::string about(const std::string& path, std::string_view name);

/// Text from a file, fit for a message.
std::string quoted(std::string_view text);

/// As in "[2, 3]".
std::string describe(const std::vector<std::int64_t>& shape);

/// The bytes that the elements of `array` take. Throws if that overflows.
std::int64_t byte_count(const std::string& where, const Array& array);

/// Throws if `file` is known to be something else than the `format` that it should have.
void refuse_other_format(const std::string& path, std::string_view file, const std::string& format);

/// The number in the first `size` bytes.
std::uint64_t little_endian(std::string_view bytes, std::size_t size);

/// Throws unless the names of `tensors` differ.
void check_names(const std::string& path, const std::vector<NamedTensor>& tensors);

std::int64_t count_of(const Outgoing& tensor);

}  // namespace axial::detail::io
