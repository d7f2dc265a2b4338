#include "npy.hpp"

#include <charconv>
#include <set>

#include "atomic_file.hpp"
#include "mapped_file.hpp"
#include "narrow_floats.hpp"

namespace axial::detail {
namespace io {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::size_t longest_header = std::size_t{1} << 20;
constexpr std::size_t most_axes = 64;

/// Version 1 gives the header's length in two bytes, and later ones in four.
std::size_t length_bytes(std::string_view file) { return file[magic.size()] == 1 ? 2 : 4; }

/// Reads the Python literals of a header.
class Literals {
 public:
  Literals(const std::string& where, std::string_view text) : where_(where), rest_(text) {}

  bool take(std::string_view word) {
    skip_spaces();
    const bool is_there = rest_.substr(0, word.size()) == word;
    if (is_there) rest_.remove_prefix(word.size());
    return is_there;
  }

  void expect(std::string_view word) {
    if (!take(word)) fail(word);
  }

  std::string_view text() {
    const char quote = take("'") ? '\'' : take("\"") ? '"' : '\0';
    const std::size_t end = rest_.find(quote);
    if (quote == '\0' || end == std::string_view::npos) fail("a string");
    return std::exchange(rest_, rest_.substr(end + 1)).substr(0, end);
  }

  bool boolean() {
    if (take("True")) return true;
    if (!take("False")) fail("True or False");
    return false;
  }

  std::int64_t size() {
    skip_spaces();
    std::int64_t value = -1;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (error == std::errc::result_out_of_range)
      refuse(where_, "a size in the header overflows: " + io::quoted(rest_.substr(0, 30)));
    if (value < 0) fail("a size");
    rest_.remove_prefix(static_cast<std::size_t>(end - rest_.data()));
    take("L");  // Python 2 wrote its long integers so.
    return value;
  }

  /// Calls `read()` for each item up to `close`.
  template <class Read>
  void items(std::string_view close, Read read) {
    while (!take(close)) {
      read();
      if (!take(",")) return expect(close);
    }
  }

 private:
  void skip_spaces() { rest_.remove_prefix(std::min(rest_.size(), rest_.find_first_not_of(" \t\r\n"))); }

  [[noreturn]] void fail(std::string_view expected) const {
    refuse(where_,
           "the header is broken: expected " + std::string(expected) + " at " + io::quoted(rest_.substr(0, 30)));
  }

  const std::string& where_;
  std::string_view rest_;
};

void set_dtype(Array& array, std::string_view code, const Dtype& untyped) {
  array.dtype_name = io::quoted(code.substr(0, 40));
  array.is_big_endian = code.substr(0, 1) == ">";
  code.remove_prefix(std::min(code.size(), code.find_first_not_of("<>|=")));
  const char letter = code.empty() ? ' ' : code.front();
  array.dtype = dtype_in_numpy(code);
  if (code == "f16" && sizeof(long double) == 16) array.dtype = {"", "f16", Kind::real, 16, kernels::Type::none};
  // The types of JAX and ml_dtypes are written as raw bytes, but for one. Only bfloat16 has two bytes.
  if (code == "f1") array.dtype = dtype_of(NarrowFloat::float8_e5m2);
  if (code == "V2") array.dtype = dtype_of(kernels::Type::bf16);
  if (code == "V1") {
    array.dtype = untyped;
    array.advice =
        " unless it is named: NumPy writes it for many types of one byte. Pass the one that was saved, such as "
        "NarrowFloat::float8_e4m3fn, as the last argument of load_npy or Npz";
  }
  if (letter == 'O') array.dtype_name += ", of Python objects, which are pickled code and no numbers,";
  if (letter == 'c') array.dtype_name += ", of complex numbers,";
  if (letter == 'U' || letter == 'S') array.dtype_name += ", of strings,";
  if (letter == 'M' || letter == 'm') array.dtype_name += ", of dates or times,";
}

Contents read_npy(const std::string& path, const Dtype& untyped) {
  const auto mapping = std::make_shared<const MappedFile>(path);
  const std::string_view file = mapping->bytes();
  const std::size_t start = npy_header_size(path, file, file.size());
  Array array = parse_npy_header(path, file.substr(0, start), file.size(), untyped);
  array.open = [mapping, bytes = file.substr(start)] { return mapped_source(mapping, bytes); };
  return {path, {{"", std::move(array)}}, {}};
}

}  // namespace

std::size_t npy_header_size(const std::string& where, std::string_view prefix, std::uint64_t size) {
  if (prefix.size() < npy_prefix)
    refuse(where, "the file has " + std::to_string(prefix.size()) + " bytes, too few for an npy header");
  if (prefix.substr(0, magic.size()) != magic) {
    refuse_other_format(where, prefix, "npy");
    refuse(where, "this is no npy file: it does not start with \\x93NUMPY");
  }
  const int version = static_cast<unsigned char>(prefix[magic.size()]);
  if (version < 1 || version > 3) refuse(where, "its npy version is " + std::to_string(version) + ", not 1, 2 or 3");
  const std::size_t end = 8 + length_bytes(prefix) + little_endian(prefix.substr(8), length_bytes(prefix));
  if (end > size)
    refuse(where, "the header claims " + std::to_string(end) + " bytes, but the file has only " + std::to_string(size) +
                      ": it is truncated");
  if (end > longest_header)
    refuse(where, "the header has " + std::to_string(end) + " bytes; the limit is " + std::to_string(longest_header));
  return end;
}

Array parse_npy_header(const std::string& where, std::string_view header, std::uint64_t size, const Dtype& untyped) {
  Literals literals(where, header.substr(8 + length_bytes(header)));
  Array array;
  std::set<std::string_view> keys;
  literals.expect("{");
  if (literals.take("'descr': [")) {
    array.dtype_name = "with named fields, a structured array,";
    return array;
  }
  literals.items("}", [&] {
    const std::string_view key = literals.text();
    literals.expect(":");
    if (!keys.insert(key).second) refuse(where, "the header has the key " + io::quoted(key) + " twice");
    if (key == "descr") return set_dtype(array, literals.text(), untyped);
    if (key == "fortran_order") return static_cast<void>(array.is_column_major = literals.boolean());
    if (key != "shape") refuse(where, "the header has the unknown key " + io::quoted(key));
    literals.expect("(");
    literals.items(")", [&] { array.shape.push_back(literals.size()); });
  });
  if (keys.size() != 3) refuse(where, "the header lacks one of descr, fortran_order and shape");
  if (array.shape.size() > most_axes)
    refuse(where, "it has " + std::to_string(array.shape.size()) + " axes; the limit is " + std::to_string(most_axes));
  const auto bytes = static_cast<std::uint64_t>(byte_count(where, array));
  if (array.dtype.kind != Kind::none && bytes > size - header.size()) {
    refuse(where, "its shape " + describe(array.shape) + " of " + array.dtype_name + " needs " + std::to_string(bytes) +
                      " bytes, but only " + std::to_string(size - header.size()) + " follow: it is truncated");
  }
  return array;
}

NpyImage npy_image(const Outgoing& tensor) {
  HostElements elements = tensor.elements();
  const std::int64_t count = count_of(tensor);
  Dtype dtype = dtype_of(tensor.type);
  if (dtype.numpy.empty()) {
    dtype = dtype_of(kernels::computed_as(tensor.type));
    const Allocation wide = Backend<Host>::allocate("save", count, static_cast<std::size_t>(dtype.size));
    kernels::cpu::convert(wide.data, dtype.type, elements.data, tensor.type, count);
    elements = {wide.storage, wide.data};
  }
  std::string text = std::string("{'descr': '") + (dtype.size == 1 ? '|' : '<') + std::string(dtype.numpy) +
                     "', 'fortran_order': False, 'shape': (";
  for (const std::int64_t size : tensor.sizes) text += std::to_string(size) + ", ";
  text += "), }";
  // The data start at a multiple of 64 bytes.
  const std::size_t length = (10 + text.size() + 64) / 64 * 64 - 10;
  text.resize(length - 1, ' ');
  return {std::string(magic) + '\1' + '\0' + static_cast<char>(length % 256) + static_cast<char>(length / 256) + text +
              '\n',
          {static_cast<const char*>(elements.data), static_cast<std::size_t>(count * dtype.size)},
          elements.owner};
}

}  // namespace io

NpyFile::NpyFile(const std::string& path)
    : TensorFile(std::make_shared<const io::Contents>(io::read_npy(path, io::unknown_dtype))) {}

NpyFile::NpyFile(const std::string& path, NarrowFloat format)
    : TensorFile(std::make_shared<const io::Contents>(io::read_npy(path, io::dtype_of(format)))) {}

void write_npy(const std::string& path, const Outgoing& tensor) {
  const io::NpyImage image = io::npy_image(tensor);
  AtomicFile file(path);
  file.write(image.header);
  file.write(image.data);
  file.commit();
}

}  // namespace axial::detail
