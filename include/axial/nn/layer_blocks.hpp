// Linear layers to and from rows of bytes: what files and moves between spaces are made of.
#pragma once

#include <axial/backend/host/weight_rows.hpp>
#include <axial/nn/linear.hpp>

namespace axial::detail {

/// What layers with one weight share.
struct SharedWeight {
  kernels::Weight weight;
  /// Null if the bias is in the `weight`.
  kernels::Weight bias;
  kernels::WeightFormat format = kernels::WeightFormat::f32;
};

/// A `Layer` is a `Linear` of floats of up to 32 bits, a `QuantizedLinear`, or one of them without a bias.
struct LayerBlocks {
  /// Gives `layer` a weight with the sizes of `shape`, which are those of `rows`, and keeps it in `format`. For a
  /// `Linear` that is the format of its own type, or for `float` that of any float. `bias` may be absent. In a space
  /// without elements no rows are read, and `origin` is the tensor that stands for the weight.
  template <class Layer, class S, class Bias = Absent, class Origin = Absent>
  static void pack(Layer& layer, const char* operation, const S& shape, const kernels::WeightRows& rows,
                   kernels::WeightFormat format, const Bias& bias = {}, const Origin& origin = {}) {
    pack_linear(plain(layer), operation, shape, rows, format, bias, origin);
  }

  /// Writes `count` rows from `first` on to host memory. The weight must have come from `pack`.
  template <class Layer>
  static void unpack(const Layer& layer, std::int64_t first, std::int64_t count, void* out) {
    unpack_linear(plain(layer), first, count, out);
  }

  /// Packs a tensor in the layer's space, whose values fit the `format`. `bias` may be absent.
  template <class Layer, class Weight, class Bias>
  static void prepare(Layer& layer, const Weight& weight, kernels::WeightFormat format, const Bias& bias) {
    plain(layer).pack(weight, bias);
    plain(layer).format_ = format;
  }

  template <class Layer>
  static SharedWeight packed(const Layer& layer) {
    return {plain(layer).weight_, plain(layer).bias_, plain(layer).format_};
  }

  /// Gives `layer` the `parts` of one with the same type of elements and space, and the sizes of `shape`.
  template <class Layer, class S>
  static void share(Layer& layer, const S& shape, const SharedWeight& parts) {
    auto& own = plain(layer);
    own.extents_ = detail::joint<typename Layer::Plain::Axes>(own.name_, shape);
    own.weight_ = parts.weight;
    own.bias_ = parts.bias;
    own.format_ = parts.format;
  }

  /// Gives `layer` another `bias`, which may be absent, and leaves its weight shared.
  template <class Layer, class Bias>
  static void set_bias(Layer& layer, const Bias& bias) {
    pack_bias(plain(layer), bias);
  }

  template <class Layer>
  static bool has_weight(const Layer& layer) {
    return plain(layer).weight_ != nullptr;
  }

  /// Whether it was loaded from a file that has no bias for it.
  template <class Layer>
  static bool lacks_bias(const Layer& layer) {
    return plain(layer).lacks_bias_;
  }

  template <class Layer>
  static void note_lack_of_bias(Layer& layer) {
    plain(layer).lacks_bias_ = true;
  }

  /// These three take any linear layer. The first two check no rule, and give a tensor with the shape `S`.
  template <class S, class Layer, class X>
  static auto apply(const Layer& layer, const X& x, kernels::Activation activation) {
    return plain(layer).template apply<S>(x, activation);
  }

  template <class S, class Layer, class Ids>
  static auto look_up(const Layer& layer, const Ids& ids) {
    return plain(layer).template look_up<S>(ids);
  }

  template <class Layer>
  static auto widened(const Layer& layer) {
    return plain(layer).widened();
  }

 private:
  template <class Layer>
  static const typename Layer::Plain& plain(const Layer& layer) {
    return layer;
  }

  template <class Layer>
  static typename Layer::Plain& plain(Layer& layer) {
    return layer;
  }

  template <class In, class Out, class T, class Space, class Bias>
  static void pack_bias(nn::Linear<In, Out, T, Space>& layer, const Bias& bias) {
    using Axes = mp_list<WeightInput<In, Out>, Out>;
    kernels::PackWeight call{
        detail::domain(layer.extents_), {}, detail::operand<Axes>(layer.name_, bias), kernel_type<T>};
    call.domain.axes[0].size = 0;
    call.weight.type = call.type;
    layer.bias_ = Backend<Space>::run(layer.name_, call, kernels::Known<>{}, layer.extents_, Absent{}, Absent{}, bias);
  }

  template <class In, class Out, class T, class Space, class S, class Bias, class Origin>
  static void pack_linear(nn::Linear<In, Out, T, Space>& layer, const char* operation, const S& shape,
                          const kernels::WeightRows& rows, kernels::WeightFormat format, const Bias& bias,
                          const Origin& origin) {
    using Axes = mp_list<WeightInput<In, Out>, Out>;
    check_conversion(operation, rows.format, format, rows.inputs);
    const auto extents = detail::joint<Axes>(operation, shape, bias.shape());
    const auto read = [&](std::int64_t first, std::int64_t count, void* out) {
      read_rows_as(operation, rows, format, first, count, out);
    };
    const kernels::WeightRows converted = kernels::weight_rows(format, rows.outputs, rows.inputs, read);
    const kernels::PackBlocks call{&converted, detail::operand<Axes>(operation, bias), kernel_type<T>};
    layer.weight_ = Backend<Space>::run(operation, call, kernels::Known<>{}, extents, Absent{}, origin, bias);
    layer.extents_ = extents;
    layer.format_ = format;
  }

  template <class In, class Out, class T, class Space>
  static void unpack_linear(const nn::Linear<In, Out, T, Space>& layer, std::int64_t first, std::int64_t count,
                            void* out) {
    const kernels::UnpackBlocks call{layer.packed(), first, count, out};
    Backend<Space>::run(layer.name_, call, kernels::Known<>{}, layer.extents_, Absent{});
  }
};

}  // namespace axial::detail
