#include "elements.hpp"

#include <algorithm>
#include <axial/backend/host/convert_weights.hpp>
#include <cstring>

namespace axial::detail::io {
namespace {

using kernels::Type;

template <class T>
void convert_integers(T* out, const Array& array, std::string_view piece, const std::string& where) {
  const auto size = static_cast<std::size_t>(array.dtype.size);
  const std::uint64_t sign = array.dtype.kind == Kind::signed_integer ? std::uint64_t{1} << (8 * size - 1) : 0;
  for (std::size_t at = 0; at < piece.size(); at += size) {
    std::uint64_t bits = little_endian(piece.substr(at), size);
    if (array.dtype.kind == Kind::boolean) bits = bits != 0 ? 1 : 0;
    const bool negative = (bits & sign) != 0;
    const auto value = static_cast<std::int64_t>((bits ^ sign) - sign);
    if (negative != (value < 0) || static_cast<std::int64_t>(static_cast<T>(value)) != value) {
      refuse(where, "the value " + (negative ? std::to_string(value) : std::to_string(bits)) + " does not fit " +
                        name_of(kernels::type_of<T>));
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
        kernels::cpu::convert(out, type, aligned, size > 8 ? Type::f64 : array.dtype.type, count);
    });
    out += count * size_of(type);
  }
}

/// Copies column-major elements into row-major order.
void turn_around(void* out, void* in, Type type, const std::vector<std::int64_t>& sizes) {
  kernels::Copy call{{static_cast<int>(sizes.size()), {}}, {out, type, {}}, {in, type, {}}};
  std::int64_t in_stride = 1;
  std::int64_t out_stride = 1;
  for (std::size_t axis = 0, back = sizes.size() - 1; axis < sizes.size(); ++axis, --back) {
    call.domain.axes[axis].size = sizes[axis];
    call.in.strides[axis] = std::exchange(in_stride, in_stride * sizes[axis]);
    call.out.strides[back] = std::exchange(out_stride, out_stride * sizes[back]);
  }
  kernels::cpu::run(call);
}

}  // namespace

Elements::Elements(std::string where, const Array& array, Type type)
    : where_(std::move(where)), array_(array), type_(type), source_(array.open()) {
  if (array.dtype.narrow) decoder_.emplace(*array.dtype.narrow, type);
}

void Elements::read(std::int64_t first, std::int64_t count, void* out) const {
  auto* next = static_cast<char*>(out);
  if (array_.dtype.blocks) return read_blocks(first, count, next);
  const std::int64_t size = array_.dtype.size;
  source_(static_cast<std::size_t>(first * size), static_cast<std::size_t>(count * size), [&](std::string_view piece) {
    if (decoder_)
      decoder_->decode(next, piece, where_);
    else
      convert_piece(next, type_, array_, piece, where_);
    next += static_cast<std::int64_t>(piece.size()) / size * size_of(type_);
  });
}

void Elements::read_blocks(std::int64_t first, std::int64_t count, char* out) const {
  const kernels::WeightFormat format = *array_.dtype.blocks;
  const std::int64_t step = std::min<std::int64_t>(count, 1 << 16);
  std::vector<char> blocks(static_cast<std::size_t>(bytes_of(format, step)));
  std::vector<float> values(static_cast<std::size_t>(step));
  for (std::int64_t done = 0; done < count; done += step) {
    const std::int64_t part = std::min(step, count - done);
    copy_bytes(source_, bytes_of(format, first + done), bytes_of(format, part), blocks.data());
    kernels::cpu::convert_weights(values.data(), kernels::WeightFormat::f32, blocks.data(), format, part);
    kernels::cpu::convert(out + done * size_of(type_), type_, values.data(), Type::f32, part);
  }
}

void read_whole(const std::string& where, const Array& array, Type type, void* out) {
  const std::int64_t count = count_of(array);
  const bool turns = array.is_column_major && array.shape.size() > 1 && count > 0;
  const Allocation unturned =
      Backend<Host>::allocate("load", turns ? count : 0, static_cast<std::size_t>(size_of(type)));
  Elements(where, array, type).read(0, count, turns ? unturned.data : out);
  if (turns) turn_around(out, unturned.data, type, array.shape);
}

void copy_bytes(const Source& source, std::int64_t start, std::int64_t size, void* out) {
  auto* next = static_cast<char*>(out);
  source(static_cast<std::size_t>(start), static_cast<std::size_t>(size),
         [&](std::string_view piece) { next += piece.copy(next, piece.size()); });
}

}  // namespace axial::detail::io
