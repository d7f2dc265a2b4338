// `nn::Linear`. The weights of each output are adjacent, which suits tensor cores and the kernel for a few rows.
#include <axial/backend/cuda/product.hpp>

#include "common/nest.hpp"
#include "single_product.hpp"

namespace axial::detail::kernels::cuda {
namespace {

struct Layer {
  Walk outputs;
  Walk inputs;
  Buffer weight;
  Buffer bias;
};

/// `operand`, over the domain (inputs, outputs), as a matrix for `work`: a row for each output, or one for a bias.
template <class Work>
void with_matrix(const Domain& domain, const Operand& operand, bool is_bias, const Work& work) {
  const Walk inputs = even_walk(is_bias ? 1 : domain.axes[0].size, operand.strides[0]);
  const Walk outputs = even_walk(domain.axes[1].size, operand.strides[1]);
  if (operand.data && inputs.count * outputs.count > 0)
    work(WalkedMatrix{operand.data, operand.type, is_bias ? inputs : outputs, is_bias ? outputs : inputs});
}

}  // namespace

Weight pack(const PackWeight& call) {
  auto layer = std::make_shared<Layer>();
  layer->inputs = even_walk(call.domain.axes[0].size, 1);
  layer->outputs = even_walk(call.domain.axes[1].size, pitch_of(layer->inputs.count, call.type));
  for (const bool is_bias : {false, true}) {
    with_matrix(call.domain, is_bias ? call.bias : call.weight, is_bias, [&](const WalkedMatrix& matrix) {
      Buffer& packed = is_bias ? layer->bias : layer->weight;
      packed = Buffer(
          static_cast<std::size_t>(matrix.rows.count * pitch_of(matrix.columns.count, call.type) * size_of(call.type)));
      pack_rows(packed.data(), call.type, matrix);
    });
  }
  return layer;
}

void unpack(const UnpackWeight& call) {
  const auto& layer = *static_cast<const Layer*>(call.packed);
  for (const bool is_bias : {false, true}) {
    const void* packed = is_bias ? layer.bias.data() : layer.weight.data();
    if (!packed) continue;
    check_reachable(packed);
    with_matrix(call.domain, is_bias ? call.bias : call.weight, is_bias,
                [&](const WalkedMatrix& matrix) { unpack_rows(matrix, packed, {}); });
  }
}

void multiply(const Linear& call, const Domain& on_device) {
  const auto& layer = *static_cast<const Layer*>(call.packed);
  for (const Buffer* buffer : {&layer.weight, &layer.bias}) {
    if (buffer->data()) check_reachable(buffer->data());
  }
  const Axes row_axes = all_axes(call.domain) & ~axis_bit(call.axis);
  const Numbering rows = number_with_some_padding({call.domain, on_device}, row_axes, call.out, call.in);
  const Type type = call.out.type;
  multiply_walked({call.out.data, type, rows.walks[0], even_walk(layer.outputs.count, 1)},
                  {call.in.data, type, rows.walks[1], even_walk(layer.inputs.count, call.in.strides[call.axis])},
                  {layer.weight.data(), type, layer.inputs, layer.outputs}, {layer.bias.data(), call.activation});
}

}  // namespace axial::detail::kernels::cuda
