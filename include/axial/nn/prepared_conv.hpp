#pragma once

#include <axial/backend/weight_formats.hpp>
#include <axial/nn/linear.hpp>
#include <axial/ops/image/conv.hpp>
#include <optional>

namespace axial::nn {

/// The windows of a `PreparedConv` that slides along several axes.
template <class... Windows>
struct SlidingWindows {};

}  // namespace axial::nn

namespace axial::detail {

/// What the types of a `PreparedConv` say.
template <class In, class Out, class Window>
struct ConvLayer : ConvLayer<In, Out, nn::SlidingWindows<Window>> {};

template <class In, class Out, class... Ws>
struct ConvLayer<In, Out, nn::SlidingWindows<Ws...>> {
  using Windows = mp_list<Ws...>;
  using Input = WeightInput<In, Out>;
  using Axes = mp_list<Out, Input, typename WindowOf<Ws>::Taps...>;
  using Check = FirstError<Require<(sizeof...(Ws) > 0), errors::NotAWindow<nn::SlidingWindows<>>>,
                           typename WindowOf<Ws>::Check...,
                           NoneOf<mp_copy_if<mp_list<Out, Input>, IsRagged>, errors::RaggedWeight>, MakeShape<Axes>>;

  template <class S>
  using ChannelsLast = ToShape<mp_push_back<mp_remove<AxesOf<S>, In>, In>>;
  template <class S>
  using Convolved = rules::Conv<ChannelsLast<S>, ToShape<Axes>, In, Ws...>;
  template <class S, class Sound = FirstError<S, Check, rules::Linear<S, In, Out>>>
  using Result = mp_eval_if_c<is_error_v<Sound>, Sound, Convolved, S>;

  static constexpr bool moves_by_ones() {
    return ((WindowOf<Ws>::slide.stride == 1 && WindowOf<Ws>::slide.dilation == 1) && ...);
  }

  template <class X, class Weight, class Bias>
  static auto convolve(const X& x, const Weight& weight, const Bias& bias) {
    return axial::conv<In, Ws...>(x, weight, bias);
  }
};

template <class X>
X activated(X x, kernels::Activation activation) {
  switch (activation) {
    case kernels::Activation::none: break;
    case kernels::Activation::relu: return axial::relu(std::move(x));
    case kernels::Activation::gelu: return axial::gelu(std::move(x));
    case kernels::Activation::gelu_tanh: return axial::gelu_tanh(std::move(x));
    case kernels::Activation::silu: return axial::silu(std::move(x));
    case kernels::Activation::sigmoid: return axial::sigmoid(std::move(x));
    case kernels::Activation::tanh: return axial::tanh(std::move(x));
  }
  return x;
}

}  // namespace axial::detail

namespace axial::nn {

/// `conv<In, Windows...>(x, weight, bias)`, with the weight prepared once. `Windows` is one window, or
/// `SlidingWindows<...>`. Copies share the weight. On the `Host`, a 3x3 window may take Winograd's algorithm, which
/// rounds differently, and may give NaN where `conv` gives an infinity.
template <class In, class Out, class Windows, class T = float, class Space = Host>
class PreparedConv {
  using Plan = detail::ConvLayer<In, Out, Windows>;
  using Axes = typename Plan::Axes;
  /// A layer with a mistake in its type gives its error when it is used.
  using WeightShape = detail::mp_if_c<is_error_v<typename Plan::Check>, Shape<>, detail::ToShape<Axes>>;

  template <class Weight>
  using TakesWeight =
      detail::FirstError<typename Plan::Check, detail::Dense<Weight>,
                         detail::Require<rank_v<WeightShape> == detail::mp_size<detail::AxesOf<Weight>>::value &&
                                             detail::mp_empty<detail::Without<Axes, detail::AxesOf<Weight>>>::value,
                                         errors::WrongWeight<shape_t<Weight>, WeightShape>>,
                         detail::OfKind<T, detail::fn::Floats>, detail::Alike<Tensor<T, Space>, Weight>>;

 public:
  /// A layer without a weight, to be assigned to. Calling it throws.
  PreparedConv() = default;

  /// The weight has the axes `Out`, `In` and the taps, in any order. If `In` is `Out`, it has `Out` and `Prime<In>`.
  template <class Weight, detail::if_operand<Weight> = 0>
  AXIAL_RAISES explicit PreparedConv([[maybe_unused]] const Weight& weight) {
    using Rule = TakesWeight<Weight>;
    if constexpr (is_error_v<Rule>)
      (void)sizeof(detail::Diagnosis<Rule>);
    else
      prepare(weight, no_bias(weight));
  }

  template <class Weight, class Bias, detail::if_operand<Weight, Bias> = 0>
  AXIAL_RAISES PreparedConv([[maybe_unused]] const Weight& weight, [[maybe_unused]] const Bias& bias) {
    using Rule = detail::FirstError<TakesWeight<Weight>, detail::Fits<detail::Dense<Bias>, Shape<Out>>,
                                    detail::Alike<Tensor<T, Space>, Bias>>;
    if constexpr (is_error_v<Rule>)
      (void)sizeof(detail::Diagnosis<Rule>);
    else
      prepare(weight, bias);
  }

  /// PyTorch's `Conv2d(8, 16, 3)` does not compile: the sizes come with the weight.
  template <class Count, class... More, std::enable_if_t<std::is_integral_v<Count>, int> = 0>
  AXIAL_RAISES PreparedConv(Count /*inputs*/, std::int64_t /*outputs*/, More... /*more*/) {
    (void)sizeof(errors::LayerFromSizes<Count>);
  }

  /// That of the weight: `Out`, `In`, and the taps of each window.
  WeightShape shape() const { return parts_ ? parts_->shape : WeightShape{detail::Unset{}}; }

  /// A copy of the weight.
  detail::TensorOf<T, Space, WeightShape> weight() const {
    if constexpr (may_narrow) {
      if (!parts().weight) {
        auto wide = detail::uninitialized<T, Space>(name, shape());
        detail::kernels::cpu::convert(wide.data(), detail::kernel_type<T>, parts_->narrow.data,
                                      detail::kernels::info_of(format_).element, detail::element_count(shape()));
        return wide;
      }
    }
    return axial::cast<T>(*parts().weight);
  }

  /// A copy of the bias; zeros if there is none.
  Tensor<T, Space, Out> bias() const { return axial::cast<T>(parts().bias); }

  /// The result has the other axes of `x`, with those of the windows as in `conv`, and then `Out`.
  template <class X, detail::if_operand<X> = 0>
  auto operator()([[maybe_unused]] const X& x, [[maybe_unused]] Activation activation = Activation::none) const {
    using Result = typename Plan::template Result<detail::Dense<X>>;
    using Rule = detail::FirstError<Result, detail::Alike<Tensor<T, Space>, X>, Result>;
    if constexpr (is_error_v<Rule>)
      return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), name, x, shape());
    else
      return apply<Rule>(x, activation);
  }

 private:
  friend struct detail::LinearParts<PreparedConv>;

  using Computed = detail::kernels::Computed<T>;
  static constexpr const char* name = "PreparedConv";
  static constexpr bool is_packed = detail::has_image_calls_v<Space> &&
                                    detail::mp_size<typename Plan::Windows>::value <= detail::kernels::most_windows;

  static constexpr bool may_narrow = is_packed && std::is_same_v<Space, Host> && std::is_same_v<T, float>;

  struct Parts {
    WeightShape shape;
    std::optional<detail::ViewOf<const T, Space, WeightShape>> weight;
    /// In the place of `weight`, its elements in 16 bits.
    detail::Allocation narrow;
    View<const T, Space, Out> bias;
    /// Null unless `is_packed`.
    detail::kernels::Weight packed;
  };

  const Parts& parts() const {
    if (!parts_) detail::fail<Error>(name, {"the layer has no weight"});
    return *parts_;
  }

  /// A copy of `x` with that `shape`. A traced tensor has no elements to change, and becomes the parameter itself.
  template <class S, class X>
  static detail::ViewOf<const T, Space, S> kept([[maybe_unused]] const S& shape, const X& x) {
    if constexpr (detail::is_traced_v<Space>) {
      detail::trace::mark_parameter(detail::Access::storage(x));
      if constexpr (std::is_same_v<S, shape_t<X>>)
        return x;
      else
        return detail::repeated(x, shape);
    } else {
      const auto copy = detail::uninitialized<T, Space>(name, shape);
      detail::copy_over(name, copy.shape(), copy, x);
      return copy;
    }
  }

  template <class Weight>
  static auto no_bias(const Weight& weight) {
    return detail::filled<T, Space>(name, detail::derive<Shape<Out>>(name, weight.shape()), 0);
  }

  /// If the `format` has 16 bits, the `weight` is a tensor with the axes of `shape()`, and its values fit those bits.
  template <class Weight, class Bias>
  void prepare(const Weight& weight, const Bias& bias,
               detail::kernels::WeightFormat format = detail::kernels::WeightFormat::f32) {
    const auto all = detail::derive<WeightShape>(name, weight.shape(), bias.shape());
    const detail::kernels::Type type = detail::kernels::info_of(format).element;
    const bool narrows = may_narrow && is_short_float(type);
    Parts made{all,
               narrows ? std::nullopt : std::optional(kept(all, weight)),
               {},
               kept(detail::derive<Shape<Out>>(name, all), bias),
               nullptr};
    if constexpr (is_packed) {
      detail::kernels::Operand taps = detail::operand<Axes>(name, weight);
      if (narrows) {
        made.narrow = detail::Backend<Host>::allocate(name, detail::element_count(all), 2);
        detail::kernels::cpu::convert(made.narrow.data, type, taps.data, taps.type, detail::element_count(all));
        taps.data = made.narrow.data;
        taps.type = type;
      }
      const detail::kernels::PackFilter call{detail::domain(all), taps, detail::operand<Axes>(name, bias),
                                             detail::kernel_type<Computed>, Plan::moves_by_ones()};
      made.packed =
          detail::Backend<Space>::run(name, call, detail::kernels::Known<>{}, all, detail::Absent{}, weight, bias);
    }
    parts_ = std::make_shared<const Parts>(std::move(made));
    format_ = format;
  }

  template <class S, class X>
  detail::TensorLike<X, S> apply(const X& x, Activation activation) const {
    using Ordered = typename Plan::template ChannelsLast<shape_t<X>>;
    const Parts& own = parts();
    const std::int64_t inputs = axial::size<typename Plan::Input>(own.shape);
    if (axial::size<In>(x) != inputs) {
      detail::fail<ShapeError>(name, {"the sizes of ", &detail::signature_of<In>, " differ: ", axial::size<In>(x),
                                      " in the input and ", inputs, " in the weight"});
    }
    if constexpr (!is_packed && std::is_same_v<Ordered, shape_t<X>>) {
      return detail::activated(Plan::convolve(x, *own.weight, own.bias), activation);
    } else {
      const auto ordered = detail::repeated(x, detail::derive<Ordered>(name, x.shape()));
      if constexpr (is_packed) {
        const Shape<Out>& outputs = own.bias.shape();
        return detail::filtered<S>(name, ordered, outputs, own.packed, activation, typename Plan::Windows{});
      } else {
        return detail::activated(Plan::convolve(axial::cast<T>(ordered), *own.weight, own.bias), activation);
      }
    }
  }

  std::shared_ptr<const Parts> parts_;
  /// What the weight was in its file.
  detail::kernels::WeightFormat format_ = detail::kernels::WeightFormat::f32;
};

}  // namespace axial::nn
