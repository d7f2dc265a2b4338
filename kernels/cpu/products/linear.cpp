// The packed weight of `nn::Linear` and `nn::QuantizedLinear`, and all calls that take one.
#include <axial/backend/host/panels.hpp>
#include <cstring>
#include <variant>

#include "gemm.hpp"
#include "move.hpp"
#include "quantized.hpp"

namespace axial::detail::kernels::cpu {
namespace {

/// A weight that is multiplied in `T`.
template <class T, class Packed = Panels<T>>
struct Layer {
  using Computed = T;
  Packed weight;
  Scratch<T> bias;
};

using QuantizedLayer = Layer<float, QuantizedPanels>;

struct PackedWeight {
  std::int64_t inputs = 0;
  std::int64_t outputs = 0;
  /// The type of the rows that it was made from, if those were floats.
  Type row_type = Type::none;
  std::variant<Layer<float>, Layer<double>, QuantizedLayer> layer;
};

const PackedWeight& weight_at(const void* packed) { return *static_cast<const PackedWeight*>(packed); }

/// Rows of outputs, as a matrix over (inputs, outputs).
Matrix matrix_of_rows(void* data, Type type, std::int64_t inputs, std::int64_t outputs) {
  return {data, type, {inputs, 1}, {outputs, inputs}};
}

/// Many published weights were trained in 16 bits. If every bit of a large one survives the way there and back, half
/// the memory gives the same results, and a product of few rows, which waits for memory, takes half the time.
bool may_keep_as_half(Type type, std::int64_t count) {
  return type == Type::f32 && product_loops<float>().reading(Type::f16) && count >= 1 << 16;
}

bool survives_as_half(const Matrix& weight) {
  const Matrix lines = weight.columns.is_adjacent() ? weight : weight.transposed();
  const std::int64_t count = lines.columns.count;
  const Scratch<float> values(2 * count);
  const Scratch<Half> halves(count);
  for (std::int64_t line = 0; line < lines.rows.count; ++line) {
    move_matrix(dense_matrix(values.data(), 1, count, count), lines.row_range(line, 1));
    convert(halves.data(), Type::f16, values.data(), Type::f32, count);
    convert(values.data() + count, Type::f32, halves.data(), Type::f16, count);
    if (std::memcmp(values.data(), values.data() + count, static_cast<std::size_t>(count) * sizeof(float)) != 0)
      return false;  // NOLINT: bits are meant
  }
  return true;
}

/// Calls `take(bytes, first, count)` for one slab of rows after another.
template <class Take>
void for_each_slab(const WeightRows& rows, const Take& take) {
  const std::int64_t step = std::min(rows.slab_rows(), rows.outputs);
  const Scratch<std::byte> slab(step * rows.row_bytes());
  for (std::int64_t first = 0; slab.data() && first < rows.outputs; first += step) {
    const std::int64_t count = std::min(step, rows.outputs - first);
    rows.read(rows.context, first, count, slab.data());
    take(slab.data(), first, count);
  }
}

/// The first `outputs` of a weight of halves, in one of floats with room for all `rows`.
Panels<float> widened(const Panels<float>& halves, std::int64_t outputs, const WeightRows& rows) {
  Panels<float> floats;
  floats.reserve(rows.inputs, rows.outputs, Type::f32);
  const Scratch<float> slab(std::min(outputs, rows.slab_rows()) * rows.inputs);
  for (std::int64_t first = 0; first < outputs; first += rows.slab_rows()) {
    const Matrix part = matrix_of_rows(slab.data(), Type::f32, rows.inputs, rows.slab_rows());
    halves.unpack(part, first);
    floats.pack_columns(part, first);
  }
  return floats;
}

void pack_rows(Panels<float>& weight, const WeightRows& rows) {
  const Type type = info_of(rows.format).element;
  weight.reserve(rows.inputs, rows.outputs, may_keep_as_half(type, rows.inputs * rows.outputs) ? Type::f16 : type);
  for_each_slab(rows, [&](void* slab, std::int64_t first, std::int64_t count) {
    const Matrix part = matrix_of_rows(slab, type, rows.inputs, count);
    if (weight.type() != type && !survives_as_half(part)) weight = widened(weight, first, rows);
    weight.pack_columns(part, first);
  });
}

void pack_rows(QuantizedPanels& weight, const WeightRows& rows) {
  weight.reserve(rows.inputs, rows.outputs, rows.format);
  for_each_slab(rows,
                [&](void* slab, std::int64_t first, std::int64_t count) { weight.pack_rows(slab, first, count); });
}

template <class T>
void pack_bias(Scratch<T>& out, const Operand& bias, std::int64_t outputs) {
  if (bias.data) move_run(out.reserve(outputs), type_of<T>, 1, bias.data, bias.type, bias.strides[1], outputs);
}

/// Calls `f(layer)` for a weight that is not quantised.
template <class F>
auto with_float_layer(const PackedWeight& weight, const F& f) {
  const auto* const doubles = std::get_if<Layer<double>>(&weight.layer);
  return doubles ? f(*doubles) : f(std::get<Layer<float>>(weight.layer));
}

}  // namespace

PanelElements elements_of(const void* packed) {
  return with_float_layer(weight_at(packed), [](const auto& layer) -> PanelElements {
    const bool is_wide = layer.weight.type() == type_of<typename std::decay_t<decltype(layer)>::Computed>;
    return {is_wide ? layer.weight.panel(0, 0) : nullptr, layer.weight.count(), layer.bias.data()};
  });
}

Weight widened_copy(const void* packed, const void* biased) {
  const PackedWeight& weight = weight_at(packed);
  auto copy = std::make_shared<PackedWeight>();
  copy->inputs = weight.inputs;
  copy->outputs = weight.outputs;
  with_float_layer(weight, [&](const auto& layer) {
    using T = typename std::decay_t<decltype(layer)>::Computed;
    Layer<T>& wide = copy->layer.emplace<Layer<T>>();
    wide.weight.reserve(weight.inputs, weight.outputs, type_of<T>);
    if (const std::int64_t count = layer.weight.count(); count > 0)
      convert(wide.weight.panel(0, 0), type_of<T>, layer.weight.panel(0, 0), layer.weight.type(), count);
    T* const bias = wide.bias.reserve(weight.outputs);
    if (const T* const given = std::get<Layer<T>>(weight_at(biased).layer).bias.data())
      std::copy_n(given, weight.outputs, bias);
    else
      std::fill_n(bias, weight.outputs, T{});
  });
  return copy;
}

Weight run(const PackWeight& call) {
  auto packed = std::make_shared<PackedWeight>();
  const std::int64_t inputs = packed->inputs = call.domain.axes[0].size;
  const std::int64_t outputs = packed->outputs = call.domain.axes[1].size;
  with_computed_float(call.type, [&](auto zero) {
    using T = decltype(zero);
    Layer<T>& layer = packed->layer.emplace<Layer<T>>();
    const Operand& weight = call.weight;
    const Matrix matrix{weight.data, weight.type, {inputs, weight.strides[0]}, {outputs, weight.strides[1]}};
    const bool as_half = may_keep_as_half(weight.type, inputs * outputs) && survives_as_half(matrix);
    layer.weight.pack(matrix, is_short_float(weight.type) ? weight.type : as_half ? Type::f16 : type_of<T>);
    pack_bias(layer.bias, call.bias, outputs);
  });
  return packed;
}

Weight run(const PackBlocks& call) {
  const WeightRows& rows = *call.rows;
  auto packed = std::make_shared<PackedWeight>();
  packed->inputs = rows.inputs;
  packed->outputs = rows.outputs;
  packed->row_type = info_of(rows.format).element;
  const auto fill = [&](auto& layer) {
    pack_rows(layer.weight, rows);
    pack_bias(layer.bias, call.bias, rows.outputs);
  };
  if (is_quantized(rows.format))
    fill(packed->layer.emplace<QuantizedLayer>());
  else
    fill(packed->layer.emplace<Layer<float>>());
  return packed;
}

void run(const UnpackWeight& call) {
  const PackedWeight& weight = weight_at(call.packed);
  const Operand& out = call.weight;
  std::visit(
      [&](const auto& layer) {
        const Type type = type_of<typename std::decay_t<decltype(layer)>::Computed>;
        if (out.data && weight.inputs * weight.outputs > 0)
          layer.weight.unpack({out.data, out.type, {weight.inputs, out.strides[0]}, {weight.outputs, out.strides[1]}});
        if (call.bias.data && layer.bias.data())
          move_run(call.bias.data, call.bias.type, 1, layer.bias.data(), type, 1, weight.outputs);
      },
      weight.layer);
}

void run(const UnpackBlocks& call) {
  const PackedWeight& weight = weight_at(call.packed);
  if (weight.inputs * call.count == 0) return;
  if (const auto* layer = std::get_if<QuantizedLayer>(&weight.layer))
    return layer->weight.unpack_rows(call.out, call.first, call.count);
  std::get<Layer<float>>(weight.layer)
      .weight.unpack(matrix_of_rows(call.out, weight.row_type, weight.inputs, call.count), call.first);
}

BadId run(const GatherRows& call) {
  const PackedWeight& weight = weight_at(call.packed);
  OffsetLists rows(call.domain, all_axes(call.domain), {call.out.strides, call.ids.strides});
  rows.update({});
  const auto id_of = [&](std::int64_t row) { return static_cast<const std::int64_t*>(call.ids.data)[rows[1][row]]; };
  for (std::int64_t row = 0; row < rows.count(); ++row) {
    if (id_of(row) < 0 || id_of(row) >= weight.outputs) return {true, id_of(row), weight.outputs};
  }
  if (weight.inputs == 0) return {};
  std::visit(
      [&](const auto& layer) {
        parallel_for(
            threads_for(8 * static_cast<double>(rows.count() * weight.inputs)), rows.count(), [&](std::int64_t row) {
              layer.weight.unpack(matrix_of_rows(address(call.out, rows[0][row]), call.out.type, weight.inputs, 1),
                                  id_of(row));
            });
      },
      weight.layer);
  return {};
}

void run(const Linear& call) {
  const PackedWeight& weight = weight_at(call.packed);
  OffsetLists rows(call.domain, all_axes(call.domain) & ~axis_bit(call.axis), {call.out.strides, call.in.strides});
  rows.update({});
  const Matrix c{call.out.data, call.out.type, rows[0], {weight.outputs, 1}};
  const Matrix a{call.in.data, call.in.type, rows[1], {weight.inputs, call.in.strides[call.axis]}};
  std::visit(
      [&](const auto& layer) {
        using T = typename std::decay_t<decltype(layer)>::Computed;
        const Scratch<T>& bias = call.biased ? std::get<Layer<T>>(weight_at(call.biased).layer).bias : layer.bias;
        multiply(c, a, layer.weight, Epilogue<T>{bias.data(), activation_function<T>(call.activation)});
      },
      weight.layer);
}

}  // namespace axial::detail::kernels::cpu
