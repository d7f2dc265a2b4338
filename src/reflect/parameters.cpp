// The parts of reflection that need no types.
#include <algorithm>
#include <axial/reflect/files.hpp>
#include <axial/reflect/parameters.hpp>
#include <cstring>
#include <numeric>

#include "text_table.hpp"

namespace axial::detail {
namespace {

bool hold_the_same(const Outgoing& a, const Outgoing& b) {
  const auto same_lengths = [](const StoredAxis& x, const StoredAxis& y) {
    return x.table && y.table ? x.table->values == y.table->values && x.parents == y.parents : x.table == y.table;
  };
  if (a.type != b.type || a.blocks != b.blocks || a.sizes != b.sizes ||
      !std::equal(a.axes.begin(), a.axes.end(), b.axes.begin(), same_lengths))
    return false;
  const std::int64_t bytes = std::accumulate(a.sizes.begin(), a.sizes.end(), size_of(a.type), std::multiplies<>());
  return bytes == 0 || std::memcmp(a.elements().data, b.elements().data, static_cast<std::size_t>(bytes)) == 0;
}

}  // namespace

void send_as_blocks(Outgoing& weight, const KeptBlocks& blocks) {
  const std::int64_t row_bytes = bytes_of(blocks.format, weight.sizes[1]);
  weight.type = info_of(blocks.format).element;
  if (is_quantized(blocks.format)) {
    weight.type = kernels::Type::u8;
    weight.sizes[1] = row_bytes;
    weight.blocks = blocks.format;
  }
  weight.elements = [copy_to = blocks.copy_to, size = weight.sizes[0] * row_bytes]() -> HostElements {
    const Allocation bytes = Backend<Host>::allocate("save", size, 1);
    copy_to(bytes.data);
    return {bytes.storage, bytes.data};
  };
}

void write_parameters(const std::string& path, const std::vector<Outgoing>& parameters, const Naming& naming,
                      const Metadata& metadata) {
  std::map<std::string, const Outgoing*> owners;
  std::vector<NamedTensor> tensors;
  for (const Outgoing& parameter : parameters) {
    Outgoing renamed = parameter;
    if (naming.name_of) renamed.name = naming.name_of(parameter.name);
    const auto [owner, is_new] = owners.emplace(renamed.name, &parameter);
    if (is_new) {
      tensors.emplace_back(std::move(renamed));
    } else if (!hold_the_same(*owner->second, parameter)) {
      throw FormatError(path + ": the parameters " + owner->second->name + " and " + parameter.name +
                        " differ, but both have the name \"" + renamed.name + '"');
    }
  }
  save_safetensors(path, tensors, metadata);
}

std::string format_parameters(const std::vector<ParameterRow>& rows) {
  TextTable table{{"parameter", "shape", "count"}};
  std::int64_t total = 0;
  for (const ParameterRow& row : rows) {
    table.push_back({row.path, row.description, with_commas(row.count)});
    total += row.count;
  }
  table.push_back({"total", "", with_commas(total)});
  return format_table(table, 2);
}

}  // namespace axial::detail
