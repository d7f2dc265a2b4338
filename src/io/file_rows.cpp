#include <axial/io/file_rows.hpp>
#include <cstring>

#include "elements.hpp"

namespace axial::detail {

kernels::WeightFormat FileRows::format(const TensorFile& file, std::string_view name) {
  const io::Dtype& dtype = io::array_named(file.contents(), name).dtype;
  if (dtype.blocks) return *dtype.blocks;
  return dtype.narrow ? kernels::WeightFormat::bf16 : kernels::format_of(dtype.type);
}

FileRows::Read FileRows::open(const TensorFile& file, std::string_view name, kernels::WeightFormat format) {
  file.check_size_claim(name);
  const io::Array& array = io::array_named(file.contents(), name);
  const std::int64_t inputs = array.shape[1];
  const kernels::Type type = info_of(format).element;
  if (is_quantized(format)) {
    return [source = array.open(), row = bytes_of(format, inputs)](std::int64_t first, std::int64_t count, void* out) {
      io::copy_bytes(source, first * row, count * row, out);
    };
  }
  if (!array.is_column_major) {
    return
        [elements = io::Elements(where(file, name), array, type), inputs](
            std::int64_t first, std::int64_t count, void* out) { elements.read(first * inputs, count * inputs, out); };
  }
  // Each row is spread over all of the array.
  const Allocation whole =
      Backend<Host>::allocate("load", io::count_of(array), static_cast<std::size_t>(size_of(type)));
  io::read_whole(where(file, name), array, type, whole.data);
  return [whole, row = bytes_of(format, inputs)](std::int64_t first, std::int64_t count, void* out) {
    std::memcpy(out, static_cast<const char*>(whole.data) + first * row, static_cast<std::size_t>(count * row));
  };
}

std::string FileRows::where(const TensorFile& file, std::string_view name) { return io::about(file.path(), name); }

}  // namespace axial::detail
