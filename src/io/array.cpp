#include "array.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "mapped_file.hpp"
#include "narrow_floats.hpp"

namespace axial::detail {
namespace io {
namespace {

using kernels::Type;

/// Integers that no tensor holds, and that are converted as they are loaded.
constexpr Dtype other_integers[] = {
    {"I16", "i2", Kind::signed_integer, 2, Type::none},
    {"U64", "u8", Kind::unsigned_integer, 8, Type::none},
    {"U32", "u4", Kind::unsigned_integer, 4, Type::none},
    {"U16", "u2", Kind::unsigned_integer, 2, Type::none},
};

/// The type whose `spelling` is `code`.
Dtype find_dtype(std::string_view Dtype::*spelling, std::string_view code) {
  if (code.empty()) return unknown_dtype;
  for (const Type type : kernels::all_types) {
    if (dtype_of(type).*spelling == code) return dtype_of(type);
  }
  for (const Dtype& dtype : other_integers) {
    if (dtype.*spelling == code) return dtype;
  }
  return unknown_dtype;
}

/// What a failed or mistaken download leaves in the place of weights.
const char* other_format(std::string_view file) {
  const auto starts_with = [&](std::string_view prefix) { return file.substr(0, prefix.size()) == prefix; };
  if (starts_with("version https://git-lfs")) return "a Git LFS pointer; fetch the weights with git lfs pull";
  if (starts_with("PK\x03\x04")) return "a zip archive, such as an npz file or a PyTorch checkpoint";
  if (starts_with("GGUF")) return "a GGUF file";
  if (starts_with("\x93NUMPY")) return "an npy file";
  if (starts_with("\x1F\x8B")) return "a gzip file";
  if (file.size() > 9 && file.substr(4, 6) == std::string_view("\0\0\0\0{\"", 6)) return "a safetensors file";
  if (starts_with("\xEF\xBB\xBF")) file.remove_prefix(3);
  file.remove_prefix(std::min(file.size(), file.substr(0, 64).find_first_not_of(" \t\r\n")));
  if (starts_with("<!") || starts_with("<html") || starts_with("<HTML") || starts_with("<?xml"))
    return "an HTML or XML page";
  return nullptr;
}

}  // namespace

Dtype dtype_named(std::string_view name) {
  const Dtype dtype = find_dtype(&Dtype::name, name);
  return dtype.kind == Kind::none ? narrow_dtype_named(name) : dtype;
}

Dtype dtype_in_numpy(std::string_view code) { return find_dtype(&Dtype::numpy, code); }

Dtype dtype_of(Type type) {
  const kernels::TypeInfo& info = kernels::info_of(type);
  // A file's byte may be neither 0 nor 1, and so no `bool`.
  return {info.safetensors, info.numpy, info.kind, info.size, info.kind == Kind::boolean ? Type::none : type};
}

Dtype dtype_of(kernels::WeightFormat format) {
  return {name_of(format), "", Kind::real, sizeof(float), Type::none, std::nullopt, format};
}

Source mapped_source(std::shared_ptr<const MappedFile> file, std::string_view part) {
  return [file = std::move(file), part](std::size_t start, std::size_t size, const Reader& reader) {
    file->read(part.substr(start, size), reader);
  };
}

const Array& array_named(const Contents& file, std::string_view name) {
  const auto found = file.arrays.find(name);
  if (found != file.arrays.end()) return found->second;
  refuse(about(file.path, name), "the file has no tensor of this name" + suggestion(keys_of(file.arrays), name));
}

void refuse(const std::string& where, const std::string& cause) { throw FormatError(where + ": " + cause); }

std::string about(const std::string& path, std::string_view name) {
  return name.empty() ? path : path + ": tensor " + io::quoted(name);
}

std::string quoted(std::string_view text) {
  constexpr std::size_t most = 200;
  std::string shown(text.substr(0, most));
  std::replace_if(
      shown.begin(), shown.end(), [](unsigned char letter) { return letter < ' '; }, '?');
  return '"' + shown + (text.size() > most ? "...\"" : "\"");
}

std::string describe(const std::vector<std::int64_t>& shape) {
  constexpr std::size_t most = 16;
  std::string text = "[";
  for (std::size_t i = 0; i < std::min(shape.size(), most); ++i) text += (i > 0 ? ", " : "") + std::to_string(shape[i]);
  return text + (shape.size() > most ? ", ...]" : "]");
}

// Names mostly go wrong by a prefix or a typo, so the closest one shares the most at its two ends.
std::string suggestion(const std::vector<std::string>& others, std::string_view name) {
  const std::string* closest = nullptr;
  std::ptrdiff_t most = static_cast<std::ptrdiff_t>(name.size()) / 2;
  for (const std::string& other : others) {
    const std::ptrdiff_t shared =
        (std::mismatch(name.begin(), name.end(), other.begin(), other.end()).first - name.begin()) +
        (std::mismatch(name.rbegin(), name.rend(), other.rbegin(), other.rend()).first - name.rbegin());
    if (shared <= most) continue;
    most = shared;
    closest = &other;
  }
  return closest ? "; the closest is " + io::quoted(*closest) : "";
}

std::int64_t byte_count(const std::string& where, const Array& array) {
  std::int64_t bytes = array.dtype.size;
  for (const std::int64_t size : array.shape) {
    if (size > 0 && __builtin_mul_overflow(bytes, size, &bytes))
      refuse(where, "the size of its shape " + describe(array.shape) + " overflows");
  }
  if (!array.dtype.blocks) return count_of(array) * array.dtype.size;
  const std::int64_t block = info_of(*array.dtype.blocks).block_values;
  if (array.shape.empty() || array.shape.back() % block != 0) {
    refuse(where, "the rows of its shape " + describe(array.shape) + " are no whole blocks of " + array.dtype_name +
                      ", which have " + std::to_string(block) + " values");
  }
  return bytes_of(*array.dtype.blocks, count_of(array));
}

std::int64_t count_of(const Array& array) {
  return std::accumulate(array.shape.begin(), array.shape.end(), std::int64_t{1}, std::multiplies<>());
}

void check_overlaps(const std::string& path, std::vector<FilePart> parts) {
  parts.erase(std::remove_if(parts.begin(), parts.end(), [](const FilePart& part) { return part.bytes.empty(); }),
              parts.end());
  std::stable_sort(parts.begin(), parts.end(),
                   [](const FilePart& a, const FilePart& b) { return a.bytes.data() < b.bytes.data(); });
  for (std::size_t i = 1; i < parts.size(); ++i) {
    if (parts[i - 1].bytes.data() + parts[i - 1].bytes.size() <= parts[i].bytes.data()) continue;
    refuse(path, "the data of the tensors " + io::quoted(parts[i - 1].name) + " and " + io::quoted(parts[i].name) +
                     " overlap");
  }
}

void refuse_other_format(const std::string& path, std::string_view file, const std::string& format) {
  const char* const kind = other_format(file);
  if (kind && kind != "a " + format + " file") refuse(path, "this is no " + format + " file, but " + kind);
}

std::uint64_t little_endian(std::string_view bytes, std::size_t size) {
  std::uint64_t number = 0;
  bytes.copy(reinterpret_cast<char*>(&number), size);
  return number;
}

void check_names(const std::string& path, const std::vector<NamedTensor>& tensors) {
  std::set<std::string_view> seen;
  for (const NamedTensor& tensor : tensors) {
    if (!seen.insert(tensor.name()).second) refuse(path, "two tensors have the name " + io::quoted(tensor.name()));
  }
}

std::int64_t count_of(const Outgoing& tensor) {
  return std::accumulate(tensor.sizes.begin(), tensor.sizes.end(), std::int64_t{1}, std::multiplies<>());
}

}  // namespace io

Outgoing describe_outgoing(std::string name, kernels::Type type, const Dims& dims,
                           std::vector<std::string> axis_names) {
  Outgoing tensor{std::move(name), type, {}, {}, {}};
  for (int axis = 0; axis < dims.rank(); ++axis) {
    const AxisInfo& info = dims.info(axis);
    tensor.sizes.push_back(dims.size(axis));
    tensor.axes.push_back({std::move(axis_names.data()[axis]),
                           dims.is_packed(axis),
                           {info.parents, info.parents + info.parent_count},
                           info.table_slot < 0 ? nullptr : dims.table(axis)});
  }
  return tensor;
}

bool is_ready_to_write(const Dims& dims, const std::int64_t* strides) {
  std::int64_t stride = 1;
  for (int axis = dims.rank() - 1; axis >= 0; stride *= dims.size(axis--)) {
    if (dims.lengths(axis) || (dims.size(axis) != 1 && strides[axis] != stride)) return false;
  }
  return true;
}

}  // namespace axial::detail
