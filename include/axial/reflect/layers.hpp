// The parameters of a linear layer, which a convolution is too, and how to make a layer of them.
#pragma once

#include <axial/nn/prepared_conv.hpp>
#include <axial/nn/quantized_linear.hpp>
#include <functional>
#include <map>
#include <optional>
#include <tuple>

namespace axial::detail {

using kernels::WeightFormat;

template <class X>
struct LinearParts {
  static constexpr bool exist = false;
  static constexpr bool is_quantized = false;
};
template <class In, class Out, class T, class Space>
struct LinearParts<nn::Linear<In, Out, T, Space>> : LayerBlocks {
  static constexpr bool exist = true;
  static constexpr bool has_bias = true;
  static constexpr bool is_quantized = false;
  static constexpr bool is_convolution = false;
  using Weight = Tensor<T, Space, Out, WeightInput<In, Out>>;
  using Bias = Tensor<T, Space, Out>;
  /// Layers of one kind pack a weight alike.
  using Kind = mp_list<T, Space>;
};
template <class In, class Out, class T, class Space>
struct LinearParts<nn::LinearWithoutBias<In, Out, T, Space>> : LinearParts<nn::Linear<In, Out, T, Space>> {
  static constexpr bool has_bias = false;
};
template <class In, class Out, class Space>
struct LinearParts<nn::QuantizedLinear<In, Out, Space>> : LinearParts<nn::Linear<In, Out, float, Space>> {
  static constexpr bool is_quantized = true;
};
template <class In, class Out, class Space>
struct LinearParts<nn::QuantizedLinearWithoutBias<In, Out, Space>> : LinearParts<nn::QuantizedLinear<In, Out, Space>> {
  static constexpr bool has_bias = false;
};
template <class In, class Out, class Windows, class T, class Space>
struct LinearParts<nn::PreparedConv<In, Out, Windows, T, Space>> {
  using Layer = nn::PreparedConv<In, Out, Windows, T, Space>;
  static constexpr bool exist = true;
  static constexpr bool has_bias = true;
  static constexpr bool is_quantized = false;
  static constexpr bool is_convolution = true;
  using Weight = TensorOf<T, Space, typename Layer::WeightShape>;
  using Bias = Tensor<T, Space, Out>;
  using Kind = Layer;

  static bool has_weight(const Layer& layer) { return layer.parts_ != nullptr; }
  static bool lacks_bias(const Layer& /*layer*/) { return false; }
  static void note_lack_of_bias(Layer& /*layer*/) {}
  /// Without a copy, in a space that narrows no weight.
  static const auto& kept_weight(const Layer& layer) { return *layer.parts().weight; }
  static const auto& kept_bias(const Layer& layer) { return layer.parts().bias; }
  static SharedWeight packed(const Layer& layer) { return {layer.parts_, nullptr, layer.format_}; }
  static void share(Layer& layer, const shape_t<Weight>& /*shape*/, const SharedWeight& parts) {
    layer.parts_ = std::static_pointer_cast<const typename Layer::Parts>(parts.weight);
    layer.format_ = parts.format;
  }
  /// Every value of the `weight` fits the `format`.
  static void prepare(Layer& layer, const Weight& weight, WeightFormat format, const Bias& bias) {
    layer.prepare(weight, bias, format);
  }
  static void prepare(Layer& layer, const Weight& weight, WeightFormat format, Absent /*bias*/) {
    layer.prepare(weight, Layer::no_bias(weight), format);
  }
};

inline std::string join_path(const std::string& path, const std::string& name) {
  return path.empty() ? name : path + '.' + name;
}

template <class Layer>
void check_has_weight(const std::string& path, const Layer& layer) {
  using Parts = LinearParts<Layer>;
  if (Parts::has_weight(layer)) return;
  const char* const name = Parts::is_quantized ? "QuantizedLinear" : Parts::is_convolution ? "PreparedConv" : "Linear";
  detail::fail<Error>(name, {"the layer has no weight", path.empty() ? "" : ": ", path.c_str()});
}

/// Writes `count` rows of a weight from `first` on, as for `kernels::WeightRows`.
using ReadRows = std::function<void(std::int64_t first, std::int64_t count, void* out)>;

/// Where the parameters of a new `Layer` come from.
template <class Layer>
struct LayerSource {
  using Parts = LinearParts<Layer>;

  /// That of the layer in its model.
  std::string path;
  /// How messages name the weight.
  std::string where;
  shape_t<typename Parts::Weight> shape;
  /// What the weight is kept as there.
  WeightFormat format;
  /// The weight by rows, in that `format` or the one of the layer's floats, whichever is asked for.
  std::function<ReadRows(WeightFormat)> rows;
  /// The whole weight, for the layers that take no rows.
  std::function<typename Parts::Weight()> weight;
  /// Null if there is none.
  std::function<typename Parts::Bias()> bias = nullptr;
};

constexpr bool is_short_format(WeightFormat format) {
  return kernels::is_short_float(kernels::info_of(format).element);
}

/// Throws unless floats can be converted to `format`.
inline void check_asked_format(const char* operation, std::optional<WeightFormat> format) {
  if (format) check_conversion(operation, WeightFormat::f32, *format, 0);
}

/// `format` if the rows of a weight with that `shape` fill its blocks.
template <class S>
WeightFormat fitting_format(WeightFormat format, const S& shape, WeightFormat otherwise) {
  return detail::dims(shape).size(1) % kernels::info_of(format).block_values == 0 ? format : otherwise;
}

/// The format in which a `Layer` keeps the weight of a `source`. Only floats are converted to one that is `asked` for.
template <class Layer>
WeightFormat kept_format(const LayerSource<Layer>& source, [[maybe_unused]] std::optional<WeightFormat> asked) {
  using T = element_t<typename LinearParts<Layer>::Weight>;
  if constexpr (LinearParts<Layer>::is_quantized) {
    if (!asked || kernels::is_quantized(source.format)) return source.format;
    return detail::fitting_format(*asked, source.shape, source.format);
  } else {
    return std::is_same_v<T, float> && detail::is_short_format(source.format) ? source.format
                                                                              : kernels::format_of(kernel_type<T>);
  }
}

/// Whether a `Layer` that keeps that `format` is made from rows. Any other is made from a tensor in its space.
template <class Layer>
constexpr bool takes_rows(WeightFormat format) {
  using Parts = LinearParts<Layer>;
  using T = element_t<typename Parts::Weight>;
  using Space = space_t<typename Parts::Weight>;
  if (Parts::is_quantized) return true;
  if (Parts::is_convolution || is_traced_v<Space> || std::is_same_v<T, double>) return false;
  return std::is_same_v<Space, Host> || (std::is_same_v<T, float> && detail::is_short_format(format));
}

template <class Layer, class Bias>
void pack_rows(Layer& layer, const LayerSource<Layer>& source, WeightFormat format, const Bias& bias) {
  using Space = space_t<typename LinearParts<Layer>::Weight>;
  const WeightFormat given = LinearParts<Layer>::is_quantized ? source.format : format;
  const ReadRows read = is_traced_v<Space> ? nullptr : source.rows(given);
  const Dims dims = detail::dims(source.shape);
  const kernels::WeightRows rows = kernels::weight_rows(given, dims.size(0), dims.size(1), read);
  if constexpr (is_traced_v<Space>) {
    LayerBlocks::pack(
        layer, source.where.c_str(), source.shape, rows, format, bias,
        detail::as_parameter(join_path(source.path, "weight"), detail::given<float, Space>(source.shape)));
  } else {
    LayerBlocks::pack(layer, source.where.c_str(), source.shape, rows, format, bias);
  }
}

/// A layer that keeps its weight in the `format` that `kept_format` has given.
template <class Layer>
Layer make_layer(const LayerSource<Layer>& source, WeightFormat format) {
  using Parts = LinearParts<Layer>;
  Layer layer;
  const auto take = [&](const auto& bias) {
    if constexpr (detail::takes_rows<Layer>(WeightFormat::f16)) {
      if (detail::takes_rows<Layer>(format)) return detail::pack_rows(layer, source, format, bias);
    }
    if constexpr (!detail::takes_rows<Layer>(WeightFormat::f32))
      Parts::prepare(layer, detail::as_parameter(join_path(source.path, "weight"), source.weight()), format, bias);
  };
  if constexpr (Parts::has_bias) {
    if (source.bias) {
      take(detail::as_parameter(join_path(source.path, "bias"), source.bias()));
      return layer;
    }
  }
  take(Absent{});
  return layer;
}

/// Makes layers so that those with the same weight share it. An `Id` tells weights apart, and biases too.
template <class Id>
class Ties {
 public:
  template <class Layer>
  Layer layer(const Id& weight, const Id& bias, const LayerSource<Layer>& source, WeightFormat format) {
    using Parts = LinearParts<Layer>;
    // A picture names the parameters of each layer by its own path.
    if constexpr (is_traced_v<typename Parts::Weight>) {
      return detail::make_layer(source, format);
    } else {
      First& first = firsts_[{weight, Parts::is_convolution ? bias : Id{}, signature_of<typename Parts::Kind>(), format,
                              detail::takes_rows<Layer>(format)}];
      Layer layer;
      if (!first.parts.weight) {
        layer = detail::make_layer(source, format);
        first = {Parts::packed(layer), bias};
        return layer;
      }
      Parts::share(layer, source.shape, first.parts);
      if constexpr (!Parts::is_convolution) {
        if (bias != first.bias) source.bias ? Parts::set_bias(layer, source.bias()) : Parts::set_bias(layer, Absent{});
      }
      return layer;
    }
  }

 private:
  struct First {
    SharedWeight parts;
    Id bias;
  };

  std::map<std::tuple<Id, Id, std::string_view, WeightFormat, bool>, First> firsts_;
};

}  // namespace axial::detail
