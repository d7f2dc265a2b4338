#pragma once

#include <axial/backend/weight_formats.hpp>
#include <axial/rules/contract.hpp>
#include <axial/rules/layout.hpp>
#include <axial/tensor/view.hpp>

namespace axial::detail {

/// Reaches the parts of a linear layer for reflection.
template <class Layer>
struct LinearParts;

/// Makes linear layers from rows of bytes, and reads those back.
struct LayerBlocks;

}  // namespace axial::detail

namespace axial::nn {

template <class Cell, class In, class Hidden, class T, class Space>
class Recurrent;
template <class In, class Out, class Space>
class QuantizedLinear;

/// What a layer applies to its outputs while they are in the cache: `none`, `relu`, `gelu`, `gelu_tanh`, `silu`,
/// `sigmoid` or `tanh`.
using Activation = detail::kernels::Activation;

/// `dot<In>(x, weight) + bias`, with the weight packed once for the matrix product. Copies share the packed weight.
template <class In, class Out, class T = float, class Space = Host>
class Linear {
  using Plain = Linear;
  using Input = detail::WeightInput<In, Out>;
  using Axes = detail::mp_list<Input, Out>;

  /// A `float` layer may keep its parameters in 16 bits.
  template <class X>
  using Holds = detail::FirstError<
      detail::SameSpace<Tensor<T, Space>, X>,
      detail::Require<std::is_same_v<element_t<X>, T> || std::is_same_v<detail::kernels::Computed<element_t<X>>, T>,
                      errors::MixedElementTypes<T, element_t<X>>>>;

  template <class Weight>
  using HasAxes = detail::Require<!is_error_v<rules::Transpose<shape_t<Weight>, Input, Out>>,
                                  errors::WrongWeight<shape_t<Weight>, Shape<Input, Out>>>;

  template <class Weight>
  using FitsAxes = detail::FirstError<detail::NoneOf<detail::mp_copy_if<Axes, detail::IsRagged>, errors::RaggedWeight>,
                                      detail::Dense<Weight>, HasAxes<Weight>>;

  template <class Weight>
  using TakesWeight = detail::FirstError<FitsAxes<Weight>, detail::OfKind<T, detail::fn::Floats>, Holds<Weight>>;

 public:
  /// A layer without a weight, to be assigned to. Calling it throws.
  Linear() = default;

  /// The weight has the axes `In` and `Out`, in either order. When those are the same, it has `Out` and `Prime<In>`.
  template <class Weight, detail::if_operand<Weight> = 0>
  AXIAL_RAISES explicit Linear([[maybe_unused]] const Weight& weight) {
    using Rule = TakesWeight<Weight>;
    if constexpr (is_error_v<Rule>)
      (void)sizeof(detail::Diagnosis<Rule>);
    else
      pack(weight, detail::Absent{});
  }

  template <class Weight, class Bias, detail::if_operand<Weight, Bias> = 0>
  AXIAL_RAISES Linear([[maybe_unused]] const Weight& weight, [[maybe_unused]] const Bias& bias) {
    using Rule = detail::FirstError<TakesWeight<Weight>, detail::Fits<detail::Dense<Bias>, Shape<Out>>, Holds<Bias>>;
    if constexpr (is_error_v<Rule>)
      (void)sizeof(detail::Diagnosis<Rule>);
    else
      pack(weight, bias);
  }

  /// PyTorch's `Linear(8, 16)` does not compile: the sizes come with the weight.
  template <class Count, class... More, std::enable_if_t<std::is_integral_v<Count>, int> = 0>
  AXIAL_RAISES Linear(Count /*inputs*/, std::int64_t /*outputs*/, More... /*more*/) {
    (void)sizeof(errors::LayerFromSizes<Count>);
  }

  /// That of the weight.
  Shape<Out, Input> shape() const { return detail::derive<Shape<Out, Input>>(name_, extents_); }

  /// A copy of the weight.
  Tensor<T, Space, Out, Input> weight() const {
    auto out = detail::uninitialized<T, Space>(name_, shape());
    unpack(packed(), out, out, detail::Absent{});
    return out;
  }

  /// A copy of the bias; zeros if there is none.
  Tensor<T, Space, Out> bias() const {
    auto out = detail::uninitialized<T, Space>(name_, detail::derive<Shape<Out>>(name_, extents_));
    detail::fill_all(name_, out, T{});
    unpack(bias_ ? bias_.get() : packed(), out, detail::Absent{}, out);
    return out;
  }

  /// The result has the other axes of `x`, and then `Out`. It costs in proportion to the valid entries.
  template <class X, detail::if_operand<X> = 0>
  auto operator()([[maybe_unused]] const X& x, [[maybe_unused]] Activation activation = Activation::none) const {
    using Result = rules::Linear<detail::Dense<X>, In, Out>;
    using Rule = detail::FirstError<detail::Unsharded<detail::Dense<X>, detail::mp_list<In>, errors::ShardedLayer>,
                                    Result, detail::Alike<Tensor<T, Space>, X>, Result>;
    if constexpr (is_error_v<Rule>)
      return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), name_, x, shape());
    else
      return apply<Rule>(x, activation);
  }

  /// The weights of the outputs that `ids` name, without the bias: an embedding that is tied to this layer. The result
  /// has the axes of `ids`, and then `In`. An id that is no output throws `IndexError`.
  template <class Ids, detail::if_operand<Ids> = 0>
  auto rows([[maybe_unused]] const Ids& ids) const {
    using Id = element_t<Ids>;
    using Rule = detail::FirstError<
        detail::Dense<Ids>, detail::SameSpace<Tensor<T, Space>, Ids>,
        detail::Require<detail::is_index_v<Id>, errors::NotAnIndex<Id>>,
        detail::Unsharded<Shape<Out>, detail::mp_list<detail::IndexedAxis<Id>>, errors::ShardedLayer>,
        detail::Present<Shape<Out>, detail::IndexedAxis<Id>>,
        detail::MakeShape<detail::mp_push_back<detail::AxesOf<Ids>, In>>>;
    if constexpr (is_error_v<Rule>)
      return detail::reject<Rule>(sizeof(detail::Raised<Rule, Ids>), name_, ids, shape());
    else
      return look_up<Rule>(ids);
  }

 private:
  template <class, class, class, class>
  friend class Linear;
  template <class, class, class, class, class>
  friend class Recurrent;
  template <class, class, class>
  friend class QuantizedLinear;
  friend struct detail::LayerBlocks;

  /// The same layer for inputs and outputs of the type in which `T` is computed.
  Linear<In, Out, detail::kernels::Computed<T>, Space> widened() const {
    if constexpr (std::is_same_v<Space, Host>) {
      // The CPU packs a weight alike for both types.
      Linear<In, Out, detail::kernels::Computed<T>, Space> wide;
      wide.extents_ = extents_;
      wide.weight_ = weight_;
      wide.bias_ = bias_;
      wide.format_ = format_;
      return wide;
    } else {
      return {weight(), bias()};
    }
  }

  template <class Weight, class Bias>
  void pack(const Weight& weight, const Bias& bias) {
    extents_ = detail::joint<Axes>(name_, weight.shape(), bias.shape());
    const detail::kernels::PackWeight call{detail::domain(extents_), detail::operand<Axes>(name_, weight),
                                           detail::operand<Axes>(name_, bias), detail::kernel_type<T>};
    weight_ =
        detail::Backend<Space>::run(name_, call, detail::kernels::Known<>{}, extents_, detail::Absent{}, weight, bias);
    format_ = detail::kernels::format_of(detail::kernel_type<element_t<Weight>>);
  }

  const void* packed() const {
    if (!weight_) detail::fail<Error>(name_, {"the layer has no weight"});
    return weight_.get();
  }

  /// `out` is the one of `weight` and `bias` that is not absent.
  template <class Written, class Weight, class Bias>
  void unpack(const void* from, const Written& out, const Weight& weight, const Bias& bias) const {
    const detail::kernels::UnpackWeight call{detail::domain(extents_), from, detail::operand<Axes>(name_, weight),
                                             detail::operand<Axes>(name_, bias)};
    detail::Backend<Space>::run(name_, call, detail::kernels::Known<>{}, extents_, out);
  }

  template <class S, class X>
  detail::TensorLike<X, S> apply(const X& x, Activation activation) const {
    using Rows = detail::mp_replace<detail::AxesOf<X>, In, void>;
    const void* const weight = packed();
    if (axial::size<In>(x) != detail::extent<Input>(extents_)) {
      detail::fail<ShapeError>(name_, {"the sizes of ", &detail::signature_of<In>, " differ: ", axial::size<In>(x),
                                       " in the input and ", detail::extent<Input>(extents_), " in the weight"});
    }
    S shape{detail::Unset{}};
    detail::writer(name_, shape).set_size(rank_v<S> - 1, detail::extent<Out>(extents_));
    detail::meet(detail::writer(name_, shape), {detail::source_without<detail::AxesOf<S>, In>(x.shape())});
    auto out = detail::uninitialized<T, Space>(name_, std::move(shape));
    detail::kernels::Linear call;
    call.domain = detail::domain(x.shape());
    call.axis = axis_position_v<X, In>;
    call.activation = activation;
    call.packed = weight;
    call.biased = bias_.get();
    call.out = detail::operand<Rows>(name_, out);
    call.in = detail::operand<detail::AxesOf<X>>(name_, x);
    detail::Backend<Space>::run(name_, call, detail::kernels::Known<>{}, x.shape(), out, x);
    return out;
  }

  template <class S, class Ids>
  detail::TensorOf<T, Space, S> look_up(const Ids& ids) const {
    detail::kernels::GatherRows call;
    call.packed = packed();
    S shape{detail::Unset{}};
    detail::writer(name_, shape).set_size(rank_v<S> - 1, detail::extent<Input>(extents_));
    detail::meet(detail::writer(name_, shape), {detail::source_for<detail::AxesOf<S>>(ids.shape())});
    auto out = detail::uninitialized<T, Space>(name_, std::move(shape));
    call.domain = detail::domain(ids.shape());
    call.out = detail::operand<detail::AxesOf<S>>(name_, out);
    call.ids = detail::operand<detail::AxesOf<Ids>>(name_, ids);
    const detail::kernels::BadId bad =
        detail::Backend<Space>::run(name_, call, detail::kernels::Known<>{}, ids.shape(), out, ids);
    if (bad.found) detail::fail_on_id(name_, &detail::signature_of<Out>, bad.id, bad.limit);
    return out;
  }

  const char* name_ = "Linear";
  detail::Extents<Axes> extents_;
  detail::kernels::Weight weight_;
  /// If not null, it has the bias, as `weight_` has that of a layer to which this one is tied.
  detail::kernels::Weight bias_;
  /// What the weight came as. It means nothing in a layer of doubles.
  detail::kernels::WeightFormat format_ = detail::kernels::WeightFormat::f32;
  /// Loading sets it, so that a recurrent layer is saved without the biases that its file lacked.
  bool lacks_bias_ = false;
};

/// A layer that never has a bias, so that its files have none.
template <class In, class Out, class T = float, class Space = Host>
class LinearWithoutBias : public Linear<In, Out, T, Space> {
 public:
  LinearWithoutBias() = default;

  template <class Weight, detail::if_operand<Weight> = 0>
  AXIAL_RAISES explicit LinearWithoutBias(const Weight& weight) : Linear<In, Out, T, Space>(weight) {}

  template <class Count, class... More, std::enable_if_t<std::is_integral_v<Count>, int> = 0>
  AXIAL_RAISES LinearWithoutBias(Count /*inputs*/, std::int64_t /*outputs*/, More... /*more*/) {
    (void)sizeof(errors::LayerFromSizes<Count>);
  }
};

}  // namespace axial::nn
