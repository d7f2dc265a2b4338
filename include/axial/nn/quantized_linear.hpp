// Linear layers whose weight is kept in one of GGUF's formats.
#pragma once

#include <axial/nn/layer_blocks.hpp>
#include <axial/rules/define_error.hpp>
#include <axial/tensor/transfer.hpp>

namespace axial::errors {

// clang-format off
AXIAL_DEFINE_ERROR(NoWeightFormat,
  "a quantised layer needs a format. Pass one last, such as nn::WeightFormat::q8_0.");
// clang-format on

}  // namespace axial::errors

namespace axial::nn {

/// `f32`, `f16`, `bf16`, `q8_0`, `q4_0`, `q5_0`, `q5_1`, `q4_k`, `q5_k` or `q6_k`.
using WeightFormat = detail::kernels::WeightFormat;

/// A `Linear` layer of floats whose weight has a format that is chosen at run time. Copies share the weight.
template <class In, class Out, class Space = Host>
class QuantizedLinear : Linear<In, Out, float, Space> {
  using Plain = Linear<In, Out, float, Space>;
  using Input = detail::WeightInput<In, Out>;

  template <class Weight>
  using TakesWeight =
      detail::FirstError<typename Plain::template FitsAxes<Weight>, detail::SameSpace<Tensor<float, Space>, Weight>,
                         detail::OfKind<element_t<Weight>, detail::fn::Floats>,
                         typename detail::SpaceTraits<Space>::Exposes>;
  template <class Bias>
  using TakesBias =
      detail::FirstError<detail::Fits<detail::Dense<Bias>, Shape<Out>>, detail::SameSpace<Tensor<float, Space>, Bias>,
                         detail::OfKind<element_t<Bias>, detail::fn::Floats>,
                         typename detail::SpaceTraits<Space>::Exposes>;

 public:
  /// A layer without a weight, to be assigned to. Calling it throws.
  QuantizedLinear() { this->name_ = name; }

  /// Converts a weight of any float type, with the axes that `Linear` takes, to the format of a float, to `q8_0` or to
  /// `q4_0`. Quantising throws unless the inputs are a multiple of 32, and every weight is finite.
  template <class Weight, detail::if_operand<Weight> = 0>
  AXIAL_RAISES QuantizedLinear([[maybe_unused]] const Weight& weight, [[maybe_unused]] WeightFormat format)
      : QuantizedLinear() {
    using Rule = TakesWeight<Weight>;
    if constexpr (is_error_v<Rule>)
      (void)sizeof(detail::Diagnosis<Rule>);
    else
      convert(weight, detail::Absent{}, format);
  }

  template <class Weight, class Bias, detail::if_operand<Weight, Bias> = 0>
  AXIAL_RAISES QuantizedLinear([[maybe_unused]] const Weight& weight, [[maybe_unused]] const Bias& bias,
                               [[maybe_unused]] WeightFormat format)
      : QuantizedLinear() {
    using Rule = detail::FirstError<TakesWeight<Weight>, TakesBias<Bias>>;
    if constexpr (is_error_v<Rule>)
      (void)sizeof(detail::Diagnosis<Rule>);
    else
      convert(weight, bias, format);
  }

  /// Takes the bytes that `blocks()` gives, in any format.
  QuantizedLinear(const Shape<Out, Input>& shape, const std::vector<std::uint8_t>& blocks, WeightFormat format)
      : QuantizedLinear() {
    adopt(shape, blocks, detail::Absent{}, format);
  }

  template <class Bias, detail::if_operand<Bias> = 0>
  AXIAL_RAISES QuantizedLinear([[maybe_unused]] const Shape<Out, Input>& shape,
                               [[maybe_unused]] const std::vector<std::uint8_t>& blocks,
                               [[maybe_unused]] const Bias& bias, [[maybe_unused]] WeightFormat format)
      : QuantizedLinear() {
    using Rule = TakesBias<Bias>;
    if constexpr (is_error_v<Rule>)
      (void)sizeof(detail::Diagnosis<Rule>);
    else
      adopt(shape, blocks, bias, format);
  }

  template <class Weight, class... Bias,
            std::enable_if_t<(detail::is_operand_v<Weight> && ... && detail::is_operand_v<Bias>), int> = 0>
  AXIAL_RAISES explicit QuantizedLinear(const Weight& /*weight*/, const Bias&... /*bias*/) {
    (void)sizeof(errors::NoWeightFormat<shape_t<Weight>>);
  }

  template <class Count, class... More, std::enable_if_t<std::is_integral_v<Count>, int> = 0>
  AXIAL_RAISES QuantizedLinear(Count /*inputs*/, std::int64_t /*outputs*/, More... /*more*/) {
    (void)sizeof(errors::LayerFromSizes<Count>);
  }

  WeightFormat format() const { return this->format_; }

  /// The size of `blocks()`, and about that of the weight in memory.
  std::int64_t byte_count() const {
    if (!this->weight_) return 0;
    return detail::extent<Out>(this->extents_) *
           detail::kernels::bytes_of(format(), detail::extent<Input>(this->extents_));
  }

  /// A copy of the weight on the host, as GGUF lays it out: the blocks of one output after another.
  std::vector<std::uint8_t> blocks() const {
    std::vector<std::uint8_t> bytes(static_cast<std::size_t>(byte_count()));
    detail::LayerBlocks::unpack(*this, 0, bytes.empty() ? 0 : detail::extent<Out>(this->extents_), bytes.data());
    return bytes;
  }

  /// That of the weight.
  Shape<Out, Input> shape() const { return Plain::shape(); }

  /// The values of the weight.
  Tensor<float, Space, Out, Input> weight() const { return Plain::weight(); }

  /// A copy of the bias; zeros if there is none.
  Tensor<float, Space, Out> bias() const { return Plain::bias(); }

  using Plain::rows;
  using Plain::operator();

 private:
  friend struct detail::LayerBlocks;

  static constexpr const char* name = "QuantizedLinear";

  template <class Weight, class Bias>
  void convert(const Weight& weight, const Bias& bias, WeightFormat format) {
    if constexpr (std::is_same_v<Space, Host> || detail::is_traced_v<Space>)
      convert_from(weight, weight, bias, format);
    else
      convert_from(axial::to<Host>(weight), weight, bias, format);
  }

  template <class Readable, class Weight, class Bias>
  void convert_from(const Readable& readable, const Weight& weight, const Bias& bias, WeightFormat format) {
    const detail::kernels::Operand values = detail::operand<detail::mp_list<Input, Out>>(name, readable);
    const std::int64_t inputs = axial::size<Input>(weight);
    const auto read = [&](std::int64_t first, std::int64_t count, void* out) {
      detail::copy_rows(values, inputs, first, count, out);
    };
    const auto source =
        detail::kernels::weight_rows(detail::kernels::format_of(values.type), axial::size<Out>(weight), inputs, read);
    detail::LayerBlocks::pack(*this, name, weight.shape(), source, format, bias, weight);
  }

  template <class Bias>
  void adopt(const Shape<Out, Input>& sizes, const std::vector<std::uint8_t>& bytes, const Bias& bias,
             WeightFormat format) {
    const std::int64_t outputs = axial::size<Out>(sizes);
    const std::int64_t inputs = axial::size<Input>(sizes);
    const std::int64_t row_bytes = detail::checked_row_bytes(name, format, outputs, inputs, bytes.size());
    const auto read = [&](std::int64_t first, std::int64_t count, void* out) {
      std::memcpy(out, bytes.data() + first * row_bytes, static_cast<std::size_t>(count * row_bytes));
    };
    detail::LayerBlocks::pack(*this, name, sizes, detail::kernels::weight_rows(format, outputs, inputs, read), format,
                              bias);
  }
};

/// A layer that never has a bias, so that its files have none.
template <class In, class Out, class Space = Host>
class QuantizedLinearWithoutBias : public QuantizedLinear<In, Out, Space> {
 public:
  QuantizedLinearWithoutBias() = default;

  template <class Weight, detail::if_operand<Weight> = 0>
  AXIAL_RAISES QuantizedLinearWithoutBias(const Weight& weight, WeightFormat format)
      : QuantizedLinear<In, Out, Space>(weight, format) {}

  QuantizedLinearWithoutBias(const Shape<Out, detail::WeightInput<In, Out>>& shape,
                             const std::vector<std::uint8_t>& blocks, WeightFormat format)
      : QuantizedLinear<In, Out, Space>(shape, blocks, format) {}

  template <class Weight, detail::if_operand<Weight> = 0>
  AXIAL_RAISES explicit QuantizedLinearWithoutBias(const Weight& /*weight*/) {
    (void)sizeof(errors::NoWeightFormat<shape_t<Weight>>);
  }

  template <class Count, class... More, std::enable_if_t<std::is_integral_v<Count>, int> = 0>
  AXIAL_RAISES QuantizedLinearWithoutBias(Count /*inputs*/, std::int64_t /*outputs*/, More... /*more*/) {
    (void)sizeof(errors::LayerFromSizes<Count>);
  }
};

}  // namespace axial::nn
