#include "safetensors_header.hpp"

#include <algorithm>
#include <axial/shape/error.hpp>
#include <nlohmann/json.hpp>

namespace axial::detail::safetensors {
namespace {

using kernels::Type;
using nlohmann::json;

// The format's own limit.
constexpr std::uint64_t longest_header = 100'000'000;
constexpr int deepest_nesting = 16;

constexpr Dtype dtypes[] = {
    {"F64", Kind::real, 8, Type::f64},
    {"F32", Kind::real, 4, Type::f32},
    {"F16", Kind::real, 2, Type::f16},
    {"BF16", Kind::real, 2, Type::bf16},
    {"I64", Kind::signed_integer, 8, Type::i64},
    {"I32", Kind::signed_integer, 4, Type::i32},
    {"I16", Kind::signed_integer, 2, Type::none},
    {"I8", Kind::signed_integer, 1, Type::none},
    {"U64", Kind::unsigned_integer, 8, Type::none},
    {"U32", Kind::unsigned_integer, 4, Type::none},
    {"U16", Kind::unsigned_integer, 2, Type::none},
    {"U8", Kind::unsigned_integer, 1, Type::u8},
    {"BOOL", Kind::boolean, 1, Type::none},
};

[[noreturn]] void refuse(const std::string& where, const std::string& cause) {
  throw FormatError(where + ": " + cause);
}

bool starts_with(std::string_view text, std::string_view prefix) { return text.substr(0, prefix.size()) == prefix; }

/// What a failed or mistaken download leaves in the place of weights.
const char* impostor(std::string_view file) {
  if (starts_with(file, "version https://git-lfs")) return "a Git LFS pointer; fetch the weights with git lfs pull";
  if (starts_with(file, "PK\x03\x04")) return "a zip archive, such as a PyTorch checkpoint";
  if (starts_with(file, "GGUF")) return "a GGUF file";
  if (starts_with(file, "\x93NUMPY")) return "an npy file";
  file.remove_prefix(std::min(file.size(), file.substr(0, 64).find_first_not_of(" \t\r\n")));
  if (starts_with(file, "<!") || starts_with(file, "<html") || starts_with(file, "<?xml")) return "an HTML or XML page";
  return nullptr;
}

std::string_view header_of(const std::string& path, std::string_view file) {
  if (file.size() < 8)
    refuse(path, "the file has " + std::to_string(file.size()) + " bytes, too few for a safetensors header");
  std::uint64_t length = 0;
  for (int i = 7; i >= 0; --i) length = length << 8 | static_cast<unsigned char>(file[static_cast<std::size_t>(i)]);
  if (length > file.size() - 8) {
    if (const char* kind = impostor(file)) refuse(path, std::string("this is no safetensors file, but ") + kind);
    refuse(path, "the header claims " + std::to_string(length) + " bytes, but only " + std::to_string(file.size() - 8) +
                     " follow: the file is truncated, or is no safetensors file");
  }
  if (length > longest_header) {
    refuse(path, "the header has " + std::to_string(length) + " bytes; the limit is " + std::to_string(longest_header));
  }
  return file.substr(8, length);
}

/// Each level of nesting costs the parser far more memory than its one byte.
void check_nesting(const std::string& path, std::string_view header) {
  int depth = 0;
  bool quoted = false;
  for (std::size_t i = 0; i < header.size(); ++i) {
    const char c = header[i];
    if (c == '\\')
      ++i;
    else if (c == '"')
      quoted = !quoted;
    else if (!quoted && (c == '[' || c == '{'))
      ++depth;
    else if (!quoted && (c == ']' || c == '}'))
      --depth;
    if (depth > deepest_nesting)
      refuse(path, "the header is nested more than " + std::to_string(deepest_nesting) + " deep");
  }
}

std::vector<std::int64_t> counts_in(const std::string& where, const json& entry, const std::string& field) {
  const auto found = entry.find(field);
  if (found == entry.end() || !found->is_array()) refuse(where, "it has no list \"" + field + "\"");
  std::vector<std::int64_t> counts;
  for (const json& value : *found) {
    if (!value.is_number_unsigned() || value.get<std::uint64_t>() > INT64_MAX) {
      refuse(where, "its \"" + field + "\" holds " + value.dump().substr(0, 40) + ", which is no size");
    }
    counts.push_back(value.get<std::int64_t>());
  }
  return counts;
}

Entry parse_entry(const std::string& where, const json& description, std::string_view data) {
  const auto dtype = description.find("dtype");
  if (dtype == description.end() || !dtype->is_string()) refuse(where, "it has no string \"dtype\"");
  Entry entry{
      dtype->get<std::string>(), {"", Kind::unsupported, 1, Type::none}, counts_in(where, description, "shape"), {}};
  for (const Dtype& known : dtypes) {
    if (known.name == entry.dtype_name) entry.dtype = known;
  }

  const std::vector<std::int64_t> offsets = counts_in(where, description, "data_offsets");
  if (offsets.size() != 2 || offsets[0] > offsets[1])
    refuse(where, "its data_offsets " + describe(offsets) + " are no range");
  if (static_cast<std::uint64_t>(offsets[1]) > data.size()) {
    refuse(where, "its data ends at byte " + std::to_string(offsets[1]) + ", but the file has only " +
                      std::to_string(data.size()) + " bytes of data: it is truncated");
  }
  entry.bytes = data.substr(static_cast<std::size_t>(offsets[0]), static_cast<std::size_t>(offsets[1] - offsets[0]));

  std::int64_t bytes = entry.dtype.size;
  bool empty = false;
  for (const std::int64_t size : entry.shape) {
    empty = empty || size == 0;
    if (size > 0 && __builtin_mul_overflow(bytes, size, &bytes))
      refuse(where, "the size of its shape " + describe(entry.shape) + " overflows");
  }
  if (empty) bytes = 0;
  // A type that we do not know stops only the loading of that tensor.
  if (entry.dtype.kind != Kind::unsupported && bytes != offsets[1] - offsets[0]) {
    refuse(where, entry.dtype_name + describe(entry.shape) + " needs " + std::to_string(bytes) +
                      " bytes, but its data_offsets give it " + std::to_string(entry.bytes.size()));
  }
  return entry;
}

void check_overlaps(const std::string& path, const Entries& entries) {
  std::vector<const Entries::value_type*> order;
  for (const auto& entry : entries) {
    if (!entry.second.bytes.empty()) order.push_back(&entry);
  }
  std::stable_sort(order.begin(), order.end(),
                   [](auto* a, auto* b) { return a->second.bytes.data() < b->second.bytes.data(); });
  for (std::size_t i = 1; i < order.size(); ++i) {
    const std::string_view before = order[i - 1]->second.bytes;
    if (before.data() + before.size() <= order[i]->second.bytes.data()) continue;
    refuse(path, "the data of the tensors \"" + order[i - 1]->first + "\" and \"" + order[i]->first + "\" overlap");
  }
}

}  // namespace

std::string describe(const std::vector<std::int64_t>& shape) {
  constexpr std::size_t most = 16;
  std::string text = "[";
  for (std::size_t i = 0; i < std::min(shape.size(), most); ++i) text += (i > 0 ? ", " : "") + std::to_string(shape[i]);
  return text + (shape.size() > most ? ", ...]" : "]");
}

Entries parse(const std::string& path, std::string_view file) {
  const std::string_view header = header_of(path, file);
  check_nesting(path, header);
  json table;
  try {
    table = json::parse(header.begin(), header.end());
  } catch (const json::exception& error) {
    refuse(path, "the header is no valid JSON: " + std::string(error.what()).substr(0, 200));
  }
  if (!table.is_object()) refuse(path, "the header is no JSON object");

  Entries entries;
  for (const auto& item : table.items()) {
    if (item.key() == "__metadata__") continue;
    entries.emplace(item.key(),
                    parse_entry(path + ": tensor \"" + item.key() + '"', item.value(), file.substr(8 + header.size())));
  }
  check_overlaps(path, entries);
  return entries;
}

}  // namespace axial::detail::safetensors
