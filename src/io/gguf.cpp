// The tensors of a GGUF file, and the parts of a split one.
#include <algorithm>
#include <axial/io/gguf_file.hpp>

#include "gguf_keys.hpp"

namespace axial {
namespace detail::io {
namespace {

constexpr std::uint64_t most_gguf_axes = 64;
constexpr std::uint64_t usual_alignment = 32;
/// The bytes of the shortest entries of a header.
constexpr std::size_t shortest_key = 13;
constexpr std::size_t shortest_tensor = 24;

/// In the order of their numbers. Elements are spelled as in safetensors.
constexpr std::string_view tensor_types[] = {
    "F32",        "F16",        "Q4_0",       "Q4_1",  "Q4_2",     "Q4_3",     "Q5_0",     "Q5_1",    "Q8_0",
    "Q8_1",       "Q2_K",       "Q3_K",       "Q4_K",  "Q5_K",     "Q6_K",     "Q8_K",     "IQ2_XXS", "IQ2_XS",
    "IQ3_XXS",    "IQ1_S",      "IQ4_NL",     "IQ3_S", "IQ2_S",    "IQ4_XS",   "I8",       "I16",     "I32",
    "I64",        "F64",        "IQ1_M",      "BF16",  "Q4_0_4_4", "Q4_0_4_8", "Q4_0_8_8", "TQ1_0",   "TQ2_0",
    "IQ4_NL_4_4", "IQ4_NL_4_8", "IQ4_NL_8_8", "MXFP4", "NVFP4",    "Q1_0"};

void check_start(const std::string& path, GgufFields& fields, std::string_view file) {
  if (file.size() < 8)
    refuse(path, "the file has " + std::to_string(file.size()) + " bytes, too few for a GGUF header");
  const std::string_view magic = fields.bytes(4, "the start");
  if (magic == "lmgg" || magic == "fmgg" || magic == "tjgg")
    refuse(path, "this is no GGUF file, but one of the GGML formats that came before it; convert the model again");
  if (magic != "GGUF") {
    refuse_other_format(path, file, "GGUF");
    refuse(path, "this is no GGUF file: it does not start with GGUF");
  }
  const std::uint64_t number = fields.number(4, "the version");
  // No field gives the byte order, but versions are small.
  if (number > 0 && number % (1 << 24) == 0) refuse(path, "the file is big-endian; only little-endian GGUF is read");
  if (number != 2 && number != 3) refuse(path, "its GGUF version is " + std::to_string(number) + ", not 2 or 3");
}

std::uint64_t alignment_of(const GgufKeys& keys) {
  const std::uint64_t alignment = keys.count_at("general.alignment", usual_alignment);
  // The specification asks for a multiple of 8, and llama.cpp for a power of 2.
  if (alignment == 0 || (alignment % 8 != 0 && 8 % alignment != 0))
    refuse(keys.path, "its general.alignment is " + std::to_string(alignment) + ", which is no multiple of 8");
  return alignment;
}

/// Fills in the type and shape of `array`, and gives the offset of its data.
std::uint64_t read_tensor_entry(GgufFields& fields, Array& array) {
  const std::uint64_t rank = fields.number(4, "its rank");
  if (rank > most_gguf_axes)
    refuse(fields.where(), "it has " + std::to_string(rank) + " axes; the limit is " + std::to_string(most_gguf_axes));
  array.shape.resize(rank);
  for (auto size = array.shape.rbegin(); size != array.shape.rend(); ++size) {
    const std::uint64_t claimed = fields.number(8, "a size");
    if (claimed > INT64_MAX) refuse(fields.where(), "its size " + std::to_string(claimed) + " overflows");
    *size = static_cast<std::int64_t>(claimed);
  }
  const std::uint64_t type = fields.number(4, "its type");
  array.dtype_name = type < std::size(tensor_types) ? tensor_types[type] : "with the number " + std::to_string(type);
  array.dtype = dtype_named(array.dtype_name);
  for (const kernels::WeightFormatInfo& info : kernels::weight_formats) {
    if (info.gguf_type == type && is_quantized(info.format)) array.dtype = dtype_of(info.format);
  }
  array.advice = "; take a file of the model in Q8_0, Q4_0, Q5_0, Q5_1, Q4_K, Q5_K or Q6_K";
  return fields.number(8, "its offset");
}

/// The part of `data` that holds `array`. A type that we do not know stops only the loading of that tensor.
std::string_view bytes_at(const std::string& where, const Array& array, std::uint64_t offset, std::string_view data) {
  const auto bytes = static_cast<std::uint64_t>(array.dtype.kind == Kind::none ? 0 : byte_count(where, array));
  if (offset <= data.size() && bytes <= data.size() - offset) return data.substr(offset, bytes);
  refuse(where, array.dtype_name + describe(array.shape) + " needs " + std::to_string(bytes) + " bytes from byte " +
                    std::to_string(offset) + " on, but the file has only " + std::to_string(data.size()) +
                    " bytes of data: it is truncated");
}

Contents read_gguf_part(const std::string& path) {
  const auto mapping = std::make_shared<const MappedFile>(path);
  const std::string_view all = mapping->bytes();
  GgufFields fields(path, all, 0);
  check_start(path, fields, all);
  const std::uint64_t tensor_count = fields.count(shortest_tensor, "tensors");
  const std::uint64_t key_count = fields.count(shortest_key, "keys");
  Contents file{path, {}, {}, std::make_shared<const GgufKeys>(path, mapping, fields, key_count)};
  const std::uint64_t alignment = alignment_of(*file.keys);

  std::map<std::string_view, std::uint64_t> offsets;
  for (std::uint64_t i = 0; i < tensor_count; ++i) {
    fields.enter(path);
    const auto [entry, is_new] = file.arrays.try_emplace(std::string(fields.name("the name of a tensor")));
    if (!is_new) refuse(path, "two tensors have the name " + io::quoted(entry->first));
    fields.enter(about(path, entry->first));
    const std::uint64_t offset = offsets[entry->first] = read_tensor_entry(fields, entry->second);
    if (offset % alignment != 0) {
      refuse(fields.where(),
             "its offset " + std::to_string(offset) + " is no multiple of the alignment " + std::to_string(alignment));
    }
  }
  const std::size_t data_start = (fields.position() + alignment - 1) / alignment * alignment;
  const std::string_view data = all.substr(std::min(data_start, all.size()));
  std::vector<FilePart> parts;
  for (auto& [name, array] : file.arrays) {
    const std::string_view bytes = bytes_at(about(path, name), array, offsets[name], data);
    array.open = [mapping, bytes] { return mapped_source(mapping, bytes); };
    parts.push_back({bytes, name});
  }
  check_overlaps(path, std::move(parts));
  mapping->release(all.substr(0, data_start));
  return file;
}

/// As in "-00001-of-00003.gguf", for the part 0.
std::string ending_of_part(std::uint64_t part, std::uint64_t count) {
  const auto padded = [](std::uint64_t number) {
    const std::string digits = std::to_string(number);
    return std::string(5 - std::min<std::size_t>(5, digits.size()), '0') + digits;
  };
  return '-' + padded(part + 1) + "-of-" + padded(count) + ".gguf";
}

std::string describe_part(const Contents& file) {
  return "part " + std::to_string(file.keys->count_at("split.no", 0) + 1) + " of " +
         std::to_string(std::max<std::uint64_t>(file.keys->count_at("split.count", 1), 1));
}

Contents read_gguf(const std::string& path) {
  Contents given = read_gguf_part(path);
  const std::uint64_t count = given.keys->count_at("split.count", 1);
  if (count <= 1) return given;
  const std::uint64_t own = given.keys->count_at("split.no", 0);
  const std::string ending = ending_of_part(own, count);
  const std::string stem = path.substr(0, path.size() - std::min(path.size(), ending.size()));
  if (own >= count) refuse(path, "it claims to be " + describe_part(given));
  if (stem + ending != path)
    refuse(path, "it is " + describe_part(given) + ", so its name must end in " + ending + " to lead to the others");

  Contents all{path, {}, {}};
  for (std::uint64_t number = 0; number < count; ++number) {
    Contents part = number == own ? given : read_gguf_part(stem + ending_of_part(number, count));
    if (part.keys->count_at("split.no", 0) != number || part.keys->count_at("split.count", 1) != count)
      refuse(part.path, "it is " + describe_part(part) + ", which is not what its name says");
    // Only the first part has the model's keys.
    if (number == 0) all.keys = part.keys;
    all.arrays.merge(part.arrays);
    if (!part.arrays.empty())
      refuse(about(part.path, part.arrays.begin()->first), "an earlier part has a tensor of this name too");
  }
  const std::uint64_t claimed = all.keys->count_at("split.tensors.count", all.arrays.size());
  if (claimed != all.arrays.size()) {
    refuse(path, "its parts hold " + std::to_string(all.arrays.size()) + " tensors, but split.tensors.count is " +
                     std::to_string(claimed));
  }
  return all;
}

}  // namespace
}  // namespace detail::io

Gguf::Gguf(const std::string& path)
    : TensorFile(std::make_shared<const detail::io::Contents>(detail::io::read_gguf(path))) {}

}  // namespace axial
