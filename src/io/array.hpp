// A file's table of contents, in any format.
#pragma once

#include <axial/io/save.hpp>
#include <optional>

namespace axial::detail {
class MappedFile;
}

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
  /// The format of quantised floats, whose `size` is that of a `float`.
  std::optional<kernels::WeightFormat> blocks = std::nullopt;
};

inline constexpr Dtype unknown_dtype{"", "", Kind::none, 1, kernels::Type::none};

/// `unknown_dtype` if there is none.
Dtype dtype_named(std::string_view name);
Dtype dtype_in_numpy(std::string_view code);
Dtype dtype_of(kernels::Type type);
/// For a format that is quantised.
Dtype dtype_of(kernels::WeightFormat format);

/// Gets the bytes of an array in order. Unless it is quantised, each piece is whole elements.
using Reader = std::function<void(std::string_view piece)>;

/// Gives `size` bytes of an array from `start` on to a reader. It is fastest from front to back, and for one thread.
using Source = std::function<void(std::size_t start, std::size_t size, const Reader& reader)>;

/// The source of an array that is the `part` of a `file`.
Source mapped_source(std::shared_ptr<const MappedFile> file, std::string_view part);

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
  std::function<Source()> open;
  /// Whether it claims to be far larger than its part of the file, so that it must be read before it is believed.
  bool is_doubtful = false;
};

struct GgufKeys;

struct Contents {
  std::string path;
  std::map<std::string, Array, std::less<>> arrays;
  Metadata metadata;
  std::shared_ptr<const GgufKeys> keys = nullptr;
};

/// Throws if there is none.
const Array& array_named(const Contents& file, std::string_view name);

[[noreturn]] void refuse(const std::string& where, const std::string& cause);

/// How messages name a tensor of a file.
std::string about(const std::string& path, std::string_view name);

/// Text from a file, fit for a message.
std::string quoted(std::string_view text);

/// As in "[2, 3]".
std::string describe(const std::vector<std::int64_t>& shape);

template <class Map>
std::vector<std::string> keys_of(const Map& map) {
  std::vector<std::string> keys;
  keys.reserve(map.size());
  for (const auto& entry : map) keys.push_back(entry.first);
  return keys;
}

/// The end of a message about a `name` that is not among the `others`.
std::string suggestion(const std::vector<std::string>& others, std::string_view name);

/// The bytes that the elements of `array` take. Throws if that overflows, or if its rows end within a block.
std::int64_t byte_count(const std::string& where, const Array& array);

/// The number of its elements, once `byte_count` has passed it.
std::int64_t count_of(const Array& array);

/// Where the tensor of a name lies.
struct FilePart {
  std::string_view bytes;
  std::string_view name;
};

void check_overlaps(const std::string& path, std::vector<FilePart> parts);

/// Throws if `file` is known to be something else than the `format` that it should have.
void refuse_other_format(const std::string& path, std::string_view file, const std::string& format);

/// The number in the first `size` bytes.
std::uint64_t little_endian(std::string_view bytes, std::size_t size);

/// Throws unless the names of `tensors` differ.
void check_names(const std::string& path, const std::vector<NamedTensor>& tensors);

std::int64_t count_of(const Outgoing& tensor);

}  // namespace axial::detail::io
