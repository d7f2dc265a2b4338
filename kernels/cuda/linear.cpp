// Linear layers. The weights of each output are adjacent, which suits tensor cores and the kernels for a few rows.
#include <algorithm>
#include <axial/backend/cuda/product.hpp>
#include <cstring>

#include "common/nest.hpp"
#include "graph_memory.hpp"
#include "single_product.hpp"
#include "stored_weight.hpp"

namespace axial::detail::kernels::cuda {
namespace {

/// The most of a weight that is decoded for cuBLAS at a time, and the most that the host holds while it is moved.
constexpr std::int64_t decoded_bytes = std::int64_t{64} << 20;
constexpr std::int64_t moved_bytes = std::int64_t{4} << 20;

struct Layer {
  /// That of the inputs, the bias and the results.
  Type type;
  /// That of the weight's elements, or `Type::none` for blocks.
  Type element;
  StoredWeight stored;
  Buffer weight;
  Buffer bias;

  Layer(Type computed, Type kept, WeightFormat format, std::int64_t outputs, std::int64_t inputs)
      : type(computed), element(kept), stored{nullptr, format, outputs, inputs, bytes_of(format, inputs)} {
    if (kept != Type::none) stored.pitch = pitch_of(inputs, kept) * size_of(kept);
    if (outputs * inputs > 0) weight = Buffer(static_cast<std::size_t>(outputs * stored.pitch));
    stored.data = weight.data<std::uint8_t>();
  }

  /// `operand` is over the domain (inputs, outputs), and may have no data.
  void pack_bias(const Operand& operand) {
    if (!operand.data || stored.outputs == 0) return;
    check_reachable(operand.data);
    bias = Buffer(static_cast<std::size_t>(pitch_of(stored.outputs, type) * size_of(type)));
    pack_rows(bias.data(), type,
              {operand.data, operand.type, even_walk(1, 0), even_walk(stored.outputs, operand.strides[1])});
  }

  /// Calls `move(first, count, slab)` for the rows from `begin` to `end`, with room for them in host memory.
  template <class Move>
  void in_slabs(std::int64_t begin, std::int64_t end, const Move& move) const {
    if (stored.inputs == 0) return;
    const std::int64_t step = std::min(end - begin, divide_up(moved_bytes, stored.pitch));
    std::vector<std::uint8_t> slab(static_cast<std::size_t>(step * stored.pitch));
    for (std::int64_t first = begin; first < end; first += step) move(first, std::min(step, end - first), slab.data());
  }

  void decode(void* out, Type out_type, const Walk& rows, std::int64_t first) const {
    StoredWeight rest = stored;
    rest.data += first * stored.pitch;
    decode_rows(out, out_type, rows, rest, {nullptr, even_walk(rows.count, 1), {}});
  }
};

const Layer& reachable_layer(const void* packed) {
  const auto& layer = *static_cast<const Layer*>(packed);
  for (const Buffer* buffer : {&layer.weight, &layer.bias}) {
    if (buffer->data()) check_reachable(buffer->data());
  }
  return layer;
}

/// cuBLAS multiplies by a few outputs at a time, so that no whole copy of the weight is needed.
void multiply_decoded(const WalkedMatrix& out, const WalkedMatrix& in, const Layer& layer, const Finish& finish) {
  const std::int64_t outputs = layer.stored.outputs;
  const std::int64_t pitch = pitch_of(layer.stored.inputs, Type::f32);
  const std::int64_t step = std::min(outputs, divide_up(decoded_bytes, 128 * pitch * size_of(Type::f32)) * 128);
  const Buffer decoded(static_cast<std::size_t>(step * pitch) * sizeof(float));
  for (std::int64_t first = 0; first < outputs; first += step) {
    const std::int64_t count = std::min(step, outputs - first);
    const Walk columns = even_walk(count, pitch);
    layer.decode(decoded.data(), Type::f32, columns, first);
    multiply_walked({static_cast<float*>(out.data) + first, Type::f32, out.rows, even_walk(count, 1)}, in,
                    {decoded.data(), Type::f32, even_walk(layer.stored.inputs, 1), columns},
                    {finish.bias ? static_cast<const float*>(finish.bias) + first : nullptr, finish.activation});
  }
}

}  // namespace

Weight pack(const PackWeight& call) {
  const Operand& weight = call.weight;
  const std::int64_t inputs = call.domain.axes[0].size;
  const std::int64_t outputs = call.domain.axes[1].size;
  auto layer = std::make_shared<Layer>(call.type, weight.type, format_of(weight.type), outputs, inputs);
  if (layer->weight.data()) {
    pack_rows(layer->weight.data(), weight.type,
              {weight.data, weight.type, even_walk(outputs, weight.strides[1]), even_walk(inputs, weight.strides[0])});
  }
  layer->pack_bias(call.bias);
  if (const auto& graph = Scope::queue()->graph_memory) graph->weights().emplace_back(layer);
  return layer;
}

Weight pack(const PackBlocks& call) {
  const WeightRows& rows = *call.rows;
  auto layer = std::make_shared<Layer>(call.type, info_of(rows.format).element, rows.format, rows.outputs, rows.inputs);
  const std::int64_t pitch = layer->stored.pitch;
  const std::int64_t bytes = rows.row_bytes();
  layer->in_slabs(0, rows.outputs, [&](std::int64_t first, std::int64_t count, std::uint8_t* slab) {
    rows.read(rows.context, first, count, slab);
    for (std::int64_t row = count - 1; row > 0 && pitch != bytes; --row)
      std::memmove(slab + row * pitch, slab + row * bytes, static_cast<std::size_t>(bytes));
    upload(layer->weight.data<std::uint8_t>() + first * pitch, slab, static_cast<std::size_t>(count * pitch));
  });
  layer->pack_bias(call.bias);
  return layer;
}

void unpack(const UnpackWeight& call) {
  const Layer& layer = reachable_layer(call.packed);
  const std::int64_t outputs = layer.stored.outputs;
  if (call.weight.data && layer.weight.data()) {
    const std::int64_t inputs = layer.stored.inputs;
    // A backward pass wants the weight of a 16-bit layer as floats.
    const Type type = call.weight.type;
    const std::int64_t pitch = pitch_of(inputs, type);
    const Buffer decoded(static_cast<std::size_t>(outputs * pitch * size_of(type)));
    layer.decode(decoded.data(), type, even_walk(outputs, pitch), 0);
    unpack_rows(
        {call.weight.data, type, even_walk(outputs, call.weight.strides[1]), even_walk(inputs, call.weight.strides[0])},
        decoded.data(), {});
  }
  if (call.bias.data && layer.bias.data())
    copy_on_device(call.bias.data, layer.bias.data(), static_cast<std::size_t>(outputs * size_of(layer.type)));
}

void unpack(const UnpackBlocks& call) {
  const Layer& layer = reachable_layer(call.packed);
  const StoredWeight& stored = layer.stored;
  const std::int64_t bytes = bytes_of(stored.format, stored.inputs);
  auto* const out = static_cast<std::uint8_t*>(call.out);
  layer.in_slabs(call.first, call.first + call.count, [&](std::int64_t first, std::int64_t count, std::uint8_t* slab) {
    download(slab, stored.data + first * stored.pitch, static_cast<std::size_t>(count * stored.pitch));
    for (std::int64_t row = 0; row < count; ++row)
      std::memcpy(out + (first - call.first + row) * bytes, slab + row * stored.pitch, static_cast<std::size_t>(bytes));
  });
}

BadId gather_rows(const GatherRows& call, const Domain& on_device, Subject subject) {
  const Layer& layer = reachable_layer(call.packed);
  const Numbering rows = number_valid({call.domain, on_device}, all_axes(call.domain), call.out, call.ids);
  const Check ids(subject);
  decode_rows(call.out.data, layer.type, rows.walks[0], layer.stored,
              {static_cast<const std::int64_t*>(call.ids.data), rows.walks[1], ids.reporter()});
  const Finding bad = ids.outcome();
  return {bad.found != 0, bad.id, bad.limit};
}

void multiply(const Linear& call, const Domain& on_device) {
  const Layer& layer = reachable_layer(call.packed);
  const StoredWeight& stored = layer.stored;
  const Domains domains{call.domain, on_device};
  const Axes row_axes = all_axes(call.domain) & ~axis_bit(call.axis);
  const bool is_ready = layer.element == layer.type || stored.inputs == 0;
  Numbering rows;
  if (!is_ready) rows = number_valid(domains, row_axes, call.out, call.in);
  const bool is_fused = !is_ready && suits_stored_product(rows.count(), stored);
  if (!is_fused) rows = number_with_some_padding(domains, row_axes, call.out, call.in);
  if (rows.count() == 0) return;

  const Walk outputs = even_walk(stored.outputs, 1);
  const Walk inputs = even_walk(stored.inputs, call.in.strides[call.axis]);
  const WalkedMatrix out{call.out.data, layer.type, rows.walks[0], outputs};
  const WalkedMatrix in{call.in.data, layer.type, rows.walks[1], inputs};
  const Finish finish{(call.biased ? reachable_layer(call.biased) : layer).bias.data(), call.activation};
  if (is_fused) return multiply_stored(out, in, stored, finish);
  if (!is_ready) return multiply_decoded(out, in, layer, finish);
  multiply_walked(out, in,
                  {layer.weight.data(), layer.type, even_walk(stored.inputs, 1),
                   even_walk(stored.outputs, pitch_of(stored.inputs, layer.type))},
                  finish);
}

}  // namespace axial::detail::kernels::cuda
