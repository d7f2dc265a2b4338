// Loads the arrays that a checked table of contents lists.
#include <algorithm>
#include <cstring>
#include <filesystem>

#include "mapped_file.hpp"
#include "narrow_floats.hpp"

namespace axial {

using detail::io::about;
using detail::io::Array;
using detail::io::Contents;
using detail::io::Kind;
using detail::kernels::Type;

namespace {

/// Names mostly go wrong by a prefix or a typo, so the closest one shares the most at its two ends.
std::string suggestion(const Contents& file, std::string_view name) {
  const std::string* closest = nullptr;
  std::ptrdiff_t most = static_cast<std::ptrdiff_t>(name.size()) / 2;
  for (const auto& [other, array] : file.arrays) {
    const std::ptrdiff_t shared =
        (std::mismatch(name.begin(), name.end(), other.begin(), other.end()).first - name.begin()) +
        (std::mismatch(name.rbegin(), name.rend(), other.rbegin(), other.rend()).first - name.rbegin());
    if (shared <= most) continue;
    most = shared;
    closest = &other;
  }
  return closest ? "; the closest is " + detail::io::quoted(*closest) : "";
}

const Array& find(const Contents& file, std::string_view name) {
  const auto found = file.arrays.find(name);
  if (found != file.arrays.end()) return found->second;
  detail::io::refuse(about(file.path, name), "the file has no tensor of this name" + suggestion(file, name));
}

std::string name_of(const detail::Dims& dims, int axis) { return detail::type_in(dims.name(axis)()); }

/// A name that the file does not know is an axis that was renamed. One that it has elsewhere is a wrong order.
void check_order(const std::string& where, const Array& array, const std::vector<std::string>& names) {
  std::string stored;
  bool is_misplaced = false;
  for (std::size_t axis = 0; axis < array.axes.size() && !names.empty(); ++axis) {
    const std::string& name = array.axes[axis].name;
    stored += (axis > 0 ? ", " : "") + name.substr(0, 200);
    is_misplaced = is_misplaced || (name != names[axis] && std::count(names.begin(), names.end(), name) > 0);
  }
  if (!is_misplaced) return;
  std::string asked;
  for (const std::string& name : names) asked += (asked.empty() ? "" : ", ") + name;
  throw ShapeError(where + ": its axes are [" + stored + "], not [" + asked +
                   "]. Load it in its own order, and transpose it");
}

void bind_lengths(const std::string& where, const detail::StoredAxis& stored, const detail::DimsWriter& to, int axis) {
  detail::AxisBits parents = 0;
  for (const std::int64_t parent : stored.parents) parents |= detail::bit(static_cast<int>(parent));
  const detail::AxisInfo& info = to.info(axis);
  if (info.table_slot < 0 || to.is_packed(axis) != stored.is_packed || parents != info.parent_bits) {
    throw ShapeError(
        where + ": " + name_of(to, axis) + " cannot hold the lengths of its axis " + detail::io::quoted(stored.name) +
        (stored.is_packed ? ", which is packed"
                          : ", which is ragged over the positions " + detail::io::describe(stored.parents)));
  }
  detail::Table table = stored.table;
  if (!std::equal(stored.parents.begin(), stored.parents.end(), info.parents)) {
    table = to.make_table(axis, to.tabulate(axis, [&](const detail::Point& point) {
      std::int64_t sequence = 0;
      for (const std::int64_t parent : stored.parents)
        sequence = sequence * to.size(static_cast<int>(parent)) + point.data()[parent];
      return stored.table->values.data()[sequence];
    }));
  }
  if (to.table(axis) && (!table || table->values != to.table(axis)->values)) {
    throw ShapeError(where + ": the lengths of " + name_of(to, axis) + " are " +
                     detail::io::describe(stored.table->values) + ", not " +
                     detail::io::describe(to.table(axis)->values));
  }
  to.set_table(axis, table);
}

template <class T>
void convert_integers(T* out, const Array& array, std::string_view piece, const std::string& where) {
  const auto size = static_cast<std::size_t>(array.dtype.size);
  const std::uint64_t sign = array.dtype.kind == Kind::signed_integer ? std::uint64_t{1} << (8 * size - 1) : 0;
  for (std::size_t at = 0; at < piece.size(); at += size) {
    std::uint64_t bits = detail::io::little_endian(piece.substr(at), size);
    if (array.dtype.kind == Kind::boolean) bits = bits != 0 ? 1 : 0;
    const bool negative = (bits & sign) != 0;
    const auto value = static_cast<std::int64_t>((bits ^ sign) - sign);
    if (negative != (value < 0) || static_cast<std::int64_t>(static_cast<T>(value)) != value) {
      detail::io::refuse(where, "the value " + (negative ? std::to_string(value) : std::to_string(bits)) +
                                    " does not fit " + name_of(detail::kernels::type_of<T>));
    }
    *out++ = static_cast<T>(value);
  }
}

/// Converts a piece of the file, which may not be aligned for its type.
void convert_piece(char* out, Type type, const Array& array, std::string_view piece, const std::string& where) {
  if (array.dtype.type == type && !array.is_big_endian) {
    piece.copy(out, piece.size());
    return;
  }
  alignas(16) char aligned[8192];
  const std::int64_t size = array.dtype.size;
  for (std::size_t at = 0; at < piece.size(); at += sizeof aligned) {
    const std::string_view part(aligned, piece.copy(aligned, sizeof aligned, at));
    const std::int64_t count = static_cast<std::int64_t>(part.size()) / size;
    for (std::int64_t i = 0; array.is_big_endian && i < count; ++i)
      std::reverse(aligned + i * size, aligned + (i + 1) * size);
    for (std::int64_t i = 0; size > 8 && i < count; ++i) {
      long double wide = 0;
      std::memcpy(&wide, aligned + i * size, sizeof wide);
      const auto narrow = static_cast<double>(wide);
      std::memcpy(aligned + i * 8, &narrow, sizeof narrow);
    }
    with_type(type, [&](auto zero) {
      using T = decltype(zero);
      if constexpr (std::is_integral_v<T>)
        convert_integers(reinterpret_cast<T*>(out), array, part, where);
      else
        detail::kernels::cpu::convert(out, type, aligned, size > 8 ? Type::f64 : array.dtype.type, count);
    });
    out += count * size_of(type);
  }
}

/// Copies column-major elements into row-major order.
void turn_around(void* out, void* in, Type type, const std::vector<std::int64_t>& sizes) {
  detail::kernels::Copy call{{static_cast<int>(sizes.size()), {}}, {out, type, {}}, {in, type, {}}};
  std::int64_t in_stride = 1;
  std::int64_t out_stride = 1;
  for (std::size_t axis = 0, back = sizes.size() - 1; axis < sizes.size(); ++axis, --back) {
    call.domain.axes[axis].size = sizes[axis];
    call.in.strides[axis] = std::exchange(in_stride, in_stride * sizes[axis]);
    call.out.strides[back] = std::exchange(out_stride, out_stride * sizes[back]);
  }
  detail::kernels::cpu::run(call);
}

}  // namespace

TensorFile detail::open_tensor_file(const std::string& path) {
  std::error_code unknown;
  if (std::filesystem::is_regular_file(path, unknown)) {
    const MappedFile file(path);
    // The length of a safetensors header may start with the same two bytes.
    if (file.bytes().size() > 8 && file.bytes().substr(0, 2) == "PK" && file.bytes()[8] != '{') return Npz(path);
  }
  return SafeTensors(path);
}

const std::string& TensorFile::path() const& { return contents_->path; }

std::vector<std::string> TensorFile::names() const {
  std::vector<std::string> names;
  names.reserve(contents_->arrays.size());
  for (const auto& entry : contents_->arrays) names.push_back(entry.first);
  return names;
}

bool TensorFile::contains(std::string_view name) const { return contents_->arrays.count(name) > 0; }

std::vector<std::int64_t> TensorFile::sizes(std::string_view name) const { return find(*contents_, name).shape; }

void TensorFile::bind(std::string_view name, const detail::DimsWriter& shape, const std::vector<std::string>& names,
                      bool is_given) const {
  const Array& array = find(*contents_, name);
  if (array.dtype.kind == Kind::none) check_type(name, Type::none);
  const std::string where = about(path(), name);
  const std::string start = where + ": its shape is " + detail::io::describe(array.shape) + ", but ";
  if (array.shape.size() != static_cast<std::size_t>(shape.rank())) {
    std::string axes;
    for (int axis = 0; axis < shape.rank(); ++axis) axes += (axis > 0 ? ", " : "") + name_of(shape, axis);
    throw ShapeError(start + "the rank asked for is " + std::to_string(shape.rank()) + ": [" + axes + "]");
  }
  check_order(where, array, names);
  for (int axis = 0; axis < shape.rank(); ++axis) {
    const std::int64_t size = array.shape.data()[axis];
    if ((is_given || shape.info(axis).size_slot < 0) && size != shape.size(axis))
      throw ShapeError(start + name_of(shape, axis) + " has size " + std::to_string(shape.size(axis)) + ", not " +
                       std::to_string(size));
    shape.set_size(axis, size);
  }
  for (int axis = 0; axis < static_cast<int>(array.axes.size()); ++axis) {
    const detail::StoredAxis& stored = array.axes.data()[axis];
    // A packed axis has no padding, so any other may stand for it.
    if (stored.table && (!stored.is_packed || shape.is_packed(axis))) bind_lengths(where, stored, shape, axis);
  }
}

void TensorFile::check_type(std::string_view name, Type type) const {
  const Array& array = find(*contents_, name);
  const Kind kind = array.dtype.kind;
  const std::string start = about(path(), name) + ": its type " + array.dtype_name;
  if (kind == Kind::none) throw FormatError(start + " is not supported" + std::string(array.advice));
  if ((kind == Kind::real) != is_float(type) || (type == Type::boolean && kind != Kind::boolean)) {
    throw FormatError(start + " does not convert to " + name_of(type) + "; load it as " +
                      (kind == Kind::real ? "floats" : "integers") + ", and cast<T>() it");
  }
}

void TensorFile::check_size_claim(std::string_view name) const {
  const Array& array = find(*contents_, name);
  if (array.is_doubtful) array.read([](std::string_view /*piece*/) {});
}

void TensorFile::read_elements(std::string_view name, void* out, Type type) const {
  const Array& array = find(*contents_, name);
  const std::string where = about(path(), name);
  const std::int64_t count = detail::io::byte_count(where, array) / array.dtype.size;
  const bool turns = array.is_column_major && array.shape.size() > 1 && count > 0;
  const detail::Allocation unturned =
      detail::Backend<Host>::allocate("load", turns ? count : 0, static_cast<std::size_t>(size_of(type)));
  auto* next = static_cast<char*>(turns ? unturned.data : out);
  std::optional<detail::io::NarrowDecoder> decoder;
  if (array.dtype.narrow) decoder.emplace(*array.dtype.narrow, type);
  array.read([&](std::string_view piece) {
    if (decoder)
      decoder->decode(next, piece, where);
    else
      convert_piece(next, type, array, piece, where);
    next += static_cast<std::int64_t>(piece.size()) / array.dtype.size * size_of(type);
  });
  if (turns) turn_around(out, unturned.data, type, array.shape);
}

}  // namespace axial
