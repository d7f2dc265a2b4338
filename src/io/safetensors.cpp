// Loads the tensors that a checked header lists.
#include <algorithm>
#include <axial/io/safetensors.hpp>
#include <cstring>

#include "mapped_file.hpp"
#include "safetensors_header.hpp"

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "safetensors files are little-endian");

namespace axial {

using detail::kernels::Type;
using detail::safetensors::Entry;
using detail::safetensors::Kind;

struct SafeTensors::File {
  explicit File(std::string file_path)
      : path(std::move(file_path)), mapping(path), entries(detail::safetensors::parse(path, mapping.bytes())) {}

  /// How a message about the tensor `name` starts.
  std::string about(std::string_view name) const { return path + ": tensor \"" + std::string(name) + "\": "; }

  const Entry& find(std::string_view name) const {
    const auto found = entries.find(name);
    if (found != entries.end()) return found->second;
    throw FormatError(about(name) + "the file has no tensor of this name" + suggestion(name));
  }

  /// Names mostly go wrong by a prefix or a typo, so the closest one shares the most at its two ends.
  std::string suggestion(std::string_view name) const {
    const std::string* closest = nullptr;
    std::ptrdiff_t most = static_cast<std::ptrdiff_t>(name.size()) / 2;
    for (const auto& [other, entry] : entries) {
      const std::ptrdiff_t shared =
          (std::mismatch(name.begin(), name.end(), other.begin(), other.end()).first - name.begin()) +
          (std::mismatch(name.rbegin(), name.rend(), other.rbegin(), other.rend()).first - name.rbegin());
      if (shared <= most) continue;
      most = shared;
      closest = &other;
    }
    return closest ? "; the closest is \"" + *closest + '"' : "";
  }

  std::string path;
  detail::MappedFile mapping;
  detail::safetensors::Entries entries;
};

namespace {

/// Converts a piece of the file, which may not be aligned for its type.
void read_floats(void* out, Type type, const Entry& entry, std::string_view piece) {
  alignas(8) char aligned[8192];
  for (std::size_t at = 0; at < piece.size(); at += sizeof aligned) {
    const std::size_t bytes = piece.copy(aligned, sizeof aligned, at);
    const std::int64_t first = static_cast<std::int64_t>(at) / entry.dtype.size;
    detail::kernels::cpu::convert(static_cast<char*>(out) + first * size_of(type), type, aligned, entry.dtype.type,
                                  static_cast<std::int64_t>(bytes) / entry.dtype.size);
  }
}

template <class T>
void read_integers(T* out, const Entry& entry, std::string_view piece, const std::string& about) {
  const auto size = static_cast<std::size_t>(entry.dtype.size);
  const std::uint64_t sign = entry.dtype.kind == Kind::signed_integer ? std::uint64_t{1} << (8 * size - 1) : 0;
  for (std::size_t at = 0; at < piece.size(); at += size) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, piece.data() + at, size);
    if (entry.dtype.kind == Kind::boolean) bits = bits != 0 ? 1 : 0;
    const bool negative = (bits & sign) != 0;
    const auto value = static_cast<std::int64_t>((bits ^ sign) - sign);
    if (negative != (value < 0) || static_cast<T>(value) != value) {
      throw FormatError(about + "the value " + (negative ? std::to_string(value) : std::to_string(bits)) +
                        " does not fit " + name_of(detail::kernels::type_of<T>));
    }
    *out++ = static_cast<T>(value);
  }
}

}  // namespace

SafeTensors::SafeTensors(const std::string& path) : file_(std::make_shared<const File>(path)) {}

std::vector<std::string> SafeTensors::names() const {
  std::vector<std::string> names;
  names.reserve(file_->entries.size());
  for (const auto& entry : file_->entries) names.push_back(entry.first);
  return names;
}

bool SafeTensors::contains(std::string_view name) const { return file_->entries.count(name) > 0; }

void SafeTensors::check_sizes(std::string_view name, const detail::Dims& expected, bool all) const {
  const std::vector<std::int64_t>& found = file_->find(name).shape;
  const std::string start = file_->about(name) + "its shape is " + detail::safetensors::describe(found) + ", but ";
  if (static_cast<int>(found.size()) != expected.rank()) {
    std::string axes;
    for (int axis = 0; axis < expected.rank(); ++axis)
      axes += (axis > 0 ? ", " : "") + detail::type_in(expected.name(axis)());
    throw ShapeError(start + "the rank asked for is " + std::to_string(expected.rank()) + ": [" + axes + "]");
  }
  for (int axis = 0; axis < expected.rank(); ++axis) {
    if ((!all && expected.info(axis).size_slot >= 0) || found.data()[axis] == expected.size(axis)) continue;
    throw ShapeError(start + detail::type_in(expected.name(axis)()) + " has size " +
                     std::to_string(expected.size(axis)) + ", not " + std::to_string(found.data()[axis]));
  }
}

void SafeTensors::bind(std::string_view name, const detail::DimsWriter& shape) const {
  check_sizes(name, shape, false);
  const std::vector<std::int64_t>& found = file_->find(name).shape;
  for (int axis = 0; axis < shape.rank(); ++axis) shape.set_size(axis, found.data()[axis]);
}

void SafeTensors::check_type(std::string_view name, Type type) const {
  const Entry& entry = file_->find(name);
  const Kind kind = entry.dtype.kind;
  const std::string start = file_->about(name) + "its type " + entry.dtype_name;
  if (kind == Kind::unsupported) throw FormatError(start + " is not supported");
  if ((kind == Kind::real) != is_float(type) || (type == Type::boolean && kind != Kind::boolean)) {
    throw FormatError(start + " does not convert to " + name_of(type) + "; load it as it is, and cast<T>() it");
  }
}

void SafeTensors::read_elements(std::string_view name, void* out, Type type) const {
  const Entry& entry = file_->find(name);
  const std::string about = file_->about(name);
  // Pieces are dropped as they are read, so a large tensor is not in memory twice.
  constexpr std::size_t piece_size = std::size_t{4} << 20;
  for (std::size_t at = 0; at < entry.bytes.size(); at += piece_size) {
    const std::string_view piece = entry.bytes.substr(at, piece_size);
    void* target = static_cast<char*>(out) + static_cast<std::int64_t>(at) / entry.dtype.size * size_of(type);
    if (entry.dtype.type == type)
      std::memcpy(target, piece.data(), piece.size());
    else if (is_float(type))
      read_floats(target, type, entry, piece);
    else if (type == Type::i64)
      read_integers(static_cast<std::int64_t*>(target), entry, piece, about);
    else if (type == Type::i32)
      read_integers(static_cast<std::int32_t*>(target), entry, piece, about);
    else
      read_integers(static_cast<std::uint8_t*>(target), entry, piece, about);
    detail::MappedFile::done_with(piece);
  }
}

}  // namespace axial
