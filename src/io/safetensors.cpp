// The safetensors format, in both directions.
#include <algorithm>
#include <filesystem>

#include "atomic_file.hpp"
#include "json.hpp"
#include "mapped_file.hpp"
#include "narrow_floats.hpp"

namespace axial {
namespace detail::io {
namespace {

namespace fs = std::filesystem;

const std::string metadata_key = "__metadata__";
const std::string own_prefix = "axial.";
const std::string version_key = "axial.format";
const std::string axes_key = "axial.axes";
const std::string blocks_key = "axial.blocks";
const std::string first_version = "1";
/// Only a file with quantised tensors needs it.
const std::string version_with_blocks = "2";
// Transformers 4 refuses a file whose metadata does not name a framework. PyTorch's layers have our order of axes.
const std::string framework_key = "format";
const std::string framework = "pt";
/// Its value is the key that the user did not give.
const std::string added_key = "axial.added";

std::string_view header_of(const std::string& path, std::string_view file) {
  if (file.size() < 8)
    refuse(path, "the file has " + std::to_string(file.size()) + " bytes, too few for a safetensors header");
  const std::uint64_t length = little_endian(file, 8);
  if (length > std::min(file.size() - 8, longest_json)) refuse_other_format(path, file, "safetensors");
  if (length > file.size() - 8) {
    refuse(path, "the header claims " + std::to_string(length) + " bytes, but only " + std::to_string(file.size() - 8) +
                     " follow: the file is truncated, or is no safetensors file");
  }
  return file.substr(8, length);
}

/// The bits of each element if they are packed into less than a byte, or else 0.
int packed_bits(const Dtype& dtype) { return dtype.narrow ? bits_of(*dtype.narrow) % 8 : 0; }

std::int64_t stored_bytes(const std::string& where, const Array& array) {
  const std::int64_t unpacked = byte_count(where, array);
  const int bits = packed_bits(array.dtype);
  if (bits == 0) return unpacked;
  if (unpacked % 8 * bits % 8 != 0) refuse(where, array.dtype_name + describe(array.shape) + " ends within a byte");
  return unpacked / 8 * bits + unpacked % 8 * bits / 8;
}

/// Fills in the type and shape of `array`, and gives its part of `data`.
std::string_view parse_entry(const std::string& where, const json& description, std::string_view data, Array& array) {
  const auto dtype = description.find("dtype");
  if (dtype == description.end() || !dtype->is_string()) refuse(where, "it has no string \"dtype\"");
  array.dtype_name = dtype->get<std::string>().substr(0, 40);
  array.dtype = dtype_named(array.dtype_name);
  array.shape = counts_in(where, description, "shape");

  const std::vector<std::int64_t> offsets = counts_in(where, description, "data_offsets");
  if (offsets.size() != 2 || offsets[0] > offsets[1])
    refuse(where, "its data_offsets " + describe(offsets) + " are no range");
  if (static_cast<std::uint64_t>(offsets[1]) > data.size()) {
    refuse(where, "its data ends at byte " + std::to_string(offsets[1]) + ", but the file has only " +
                      std::to_string(data.size()) + " bytes of data: it is truncated");
  }
  const std::int64_t bytes = stored_bytes(where, array);
  // A type that we do not know stops only the loading of that tensor.
  if (array.dtype.kind != Kind::none && bytes != offsets[1] - offsets[0]) {
    refuse(where, array.dtype_name + describe(array.shape) + " needs " + std::to_string(bytes) +
                      " bytes, but its data_offsets give it " + std::to_string(offsets[1] - offsets[0]));
  }
  return data.substr(static_cast<std::size_t>(offsets[0]), static_cast<std::size_t>(offsets[1] - offsets[0]));
}

/// Takes what Axial added out of the `metadata`, and gives its own keys.
Metadata take_own_keys(Metadata& metadata) {
  Metadata own;
  for (auto key = metadata.lower_bound(own_prefix); key != metadata.end() && key->first.rfind(own_prefix, 0) == 0;)
    own.insert(metadata.extract(key++));
  // Another program may have changed the value since.
  const auto named = metadata.find(framework_key);
  if (own[added_key] == framework_key && named != metadata.end() && named->second == framework) metadata.erase(named);
  return own;
}

/// Turns an `array` of bytes into the quantised floats whose blocks they are.
void take_as_blocks(const std::string& where, const json& record, Array& array) {
  const auto* const info =
      std::find_if(std::begin(kernels::weight_formats), std::end(kernels::weight_formats),
                   [&](const auto& row) { return is_quantized(row.format) && record == row.name; });
  if (info == std::end(kernels::weight_formats))
    refuse(where, "its blocks have the unknown format " + record.dump().substr(0, 40));
  if (array.dtype.type != kernels::Type::u8 || array.shape.empty() || array.shape.back() % info->block_bytes != 0 ||
      __builtin_mul_overflow(array.shape.back() / info->block_bytes, info->block_values, &array.shape.back()))
    refuse(where, array.dtype_name + describe(array.shape) + " cannot hold blocks of " + info->name);
  array.dtype_name = info->name;
  array.dtype = dtype_of(info->format);
  byte_count(where, array);
}

/// Gives the arrays their blocks and axes, and leaves only the user's metadata.
void read_own_metadata(Contents& file) {
  Metadata own = take_own_keys(file.metadata);
  const auto found = own.extract(version_key);
  if (!found) return;
  if (found.mapped() == version_with_blocks) {
    const JsonObject formats(file.path, "the record of the blocks", own[blocks_key]);
    for (auto& [name, array] : file.arrays) {
      if (formats->contains(name)) take_as_blocks(about(file.path, name), formats->at(name), array);
    }
  } else if (found.mapped() != first_version) {
    refuse(file.path, "it has Axial's format " + io::quoted(found.mapped()) + ", and this release reads up to " +
                          version_with_blocks);
  }
  const JsonObject records(file.path, "the record of the axes", own[axes_key]);
  for (auto& [name, array] : file.arrays) {
    if (records->contains(name)) array.axes = axes_from_json(about(file.path, name), records->at(name), array.shape);
  }
}

Contents read_file(const std::string& path) {
  const auto mapping = std::make_shared<const MappedFile>(path);
  const std::string_view header = header_of(path, mapping->bytes());
  const JsonObject table(path, "the header", header);
  Contents file{path, {}, {}};
  std::vector<FilePart> parts;
  for (const auto& item : table->items()) {
    if (item.key() == metadata_key) {
      for (const auto& note : item.value().items()) {
        if (note.value().is_string()) file.metadata[note.key()] = note.value().get<std::string>();
      }
      continue;
    }
    auto& [name, array] = *file.arrays.try_emplace(item.key()).first;
    const std::string_view bytes =
        parse_entry(about(path, name), item.value(), mapping->bytes().substr(8 + header.size()), array);
    array.open = [mapping, bytes, bits = packed_bits(array.dtype)] {
      return bits == 0 ? mapped_source(mapping, bytes) : unpacking(bits, mapped_source(mapping, bytes));
    };
    parts.push_back({bytes, name});
  }
  check_overlaps(path, std::move(parts));
  read_own_metadata(file);
  return file;
}

Contents read_shards(const std::string& path) {
  const MappedFile text(path);
  refuse_other_format(path, text.bytes(), "index");
  const JsonObject index(path, "the index", text.bytes());
  const auto places = index->find("weight_map");
  if (places == index->end() || !places->is_object()) refuse(path, "the index has no object \"weight_map\"");
  Contents all{path, {}, {}};
  std::map<std::string, Contents> shards;
  for (const auto& item : places->items()) {
    const std::string name = item.value().is_string() ? item.value().get<std::string>() : "";
    if (name.empty() || name.find_first_of({'/', '\0'}) != std::string::npos)
      refuse(about(path, item.key()),
             "its shard " + item.value().dump().substr(0, 200) + " is no name of a file beside the index");
    if (shards.count(name) == 0) shards[name] = read_file(fs::path(path).replace_filename(name));
    if (!all.arrays.insert(shards[name].arrays.extract(item.key())).inserted)
      refuse(about(path, item.key()), "its shard " + io::quoted(name) + " does not hold it");
    all.metadata.merge(shards[name].metadata);
  }
  return all;
}

Contents read_checkpoint(fs::path path) {
  std::error_code unknown;
  if (fs::is_directory(path, unknown)) {
    if (fs::exists(path / "model.safetensors", unknown)) return read_file(path / "model.safetensors");
    if (!fs::exists(path / "model.safetensors.index.json", unknown))
      refuse(path,
             "cannot read the file: it is a directory, without model.safetensors or model.safetensors.index.json");
    path /= "model.safetensors.index.json";
  }
  return path.extension() == ".json" ? read_shards(path) : read_file(path);
}

std::size_t bytes_of(const Outgoing& tensor) {
  return static_cast<std::size_t>(count_of(tensor) * size_of(tensor.type));
}

/// The header with its length before it, padded to whole words.
std::string header_for(const std::string& path, const std::vector<const Outgoing*>& tensors, Metadata metadata) try {
  for (const auto& [key, value] : metadata) {
    if (key.rfind(own_prefix, 0) == 0) refuse(path, "the metadata key " + io::quoted(key) + " is Axial's own");
  }
  std::string header = "{";
  std::string axes = "{";
  std::string blocks = "{";
  std::size_t offset = 0;
  for (const Outgoing* tensor : tensors) {
    if (tensor->name == metadata_key) refuse(path, "no tensor may have the name " + metadata_key);
    const std::size_t begin = std::exchange(offset, offset + bytes_of(*tensor));
    const std::string key = json_string(tensor->name) + ':';
    append_item(header, key + "{\"dtype\":" + json_string(dtype_of(tensor->type).name) +
                            ",\"shape\":" + json_list(tensor->sizes) + ",\"data_offsets\":[" + std::to_string(begin) +
                            ',' + std::to_string(offset) + "]}");
    append_item(axes, key + axes_to_json(tensor->axes));
    if (tensor->blocks) append_item(blocks, key + json_string(name_of(*tensor->blocks)));
  }
  if (metadata.emplace(framework_key, framework).second) metadata[added_key] = framework_key;
  metadata[version_key] = blocks == "{" ? first_version : version_with_blocks;
  if (blocks != "{") metadata[blocks_key] = blocks + '}';
  metadata[axes_key] = axes + '}';
  std::string notes = "{";
  for (const auto& [key, value] : metadata) append_item(notes, json_string(key) + ':' + json_string(value));
  append_item(header, json_string(metadata_key) + ':' + notes + '}');
  header += '}';
  header.resize((header.size() + 7) / 8 * 8, ' ');
  const std::uint64_t length = header.size();
  if (length > longest_json)
    refuse(path,
           "the header would have " + std::to_string(length) + " bytes; the limit is " + std::to_string(longest_json));
  return std::string(reinterpret_cast<const char*>(&length), sizeof length) + header;
} catch (const json::type_error&) {
  refuse(path, "a name or the metadata is no valid UTF-8");
}

}  // namespace
}  // namespace detail::io

SafeTensors::SafeTensors(const std::string& path)
    : TensorFile(std::make_shared<const detail::io::Contents>(detail::io::read_checkpoint(path))) {}

const Metadata& SafeTensors::metadata() const& { return contents().metadata; }

void save_safetensors(const std::string& path, const std::vector<NamedTensor>& tensors, const Metadata& metadata) {
  detail::io::check_names(path, tensors);
  std::vector<const detail::Outgoing*> order;
  order.reserve(tensors.size());
  for (const NamedTensor& tensor : tensors) order.push_back(&outgoing_of(tensor));
  // With the widest elements first, all are aligned.
  std::stable_sort(order.begin(), order.end(), [](auto* a, auto* b) { return size_of(a->type) > size_of(b->type); });
  const std::string header = detail::io::header_for(path, order, metadata);
  detail::AtomicFile file(path);
  file.write(header);
  for (const detail::Outgoing* tensor : order)
    file.write({static_cast<const char*>(tensor->elements().data), detail::io::bytes_of(*tensor)});
  file.commit();
}

}  // namespace axial
