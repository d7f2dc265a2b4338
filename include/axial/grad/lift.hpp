// A tensor or model on its way into `Grad`, and its gradient on the way out.
#pragma once

#include <axial/grad/backend.hpp>
#include <axial/reflect/parameters.hpp>

namespace axial::detail {

template <class Space, class To>
struct InSpace<Grad<Space>, To> {
  using type = To;
};

namespace tape {

/// The first space among the template arguments of `X`, or `void`.
template <class X>
struct SpaceIn {
  using type = mp_if_c<SpaceTraits<X>::is_space, X, void>;
};
template <template <class...> class Model, class... Arguments>
struct SpaceIn<Model<Arguments...>> {
  using type = mp_if_c<SpaceTraits<Model<Arguments...>>::is_space, Model<Arguments...>,
                       FrontOr<mp_remove<mp_list<typename SpaceIn<Arguments>::type...>, void>>>;
};
template <class X, std::size_t N>
struct SpaceIn<std::array<X, N>> : SpaceIn<X> {};

template <class X>
constexpr bool holds_quantized();

template <class X, std::size_t... Place>
constexpr bool has_quantized_field(std::index_sequence<Place...> /*places*/) {
  namespace hana = boost::hana;
  return (tape::holds_quantized<
              Plain<decltype(hana::second(hana::at_c<Place>(hana::accessors<X>()))(std::declval<X&>()))>>() ||
          ...);
}

/// Whether a model has an `nn::QuantizedLinear` in it.
template <class X>
constexpr bool holds_quantized() {
  if constexpr (ListOf<X>::exists) {
    return tape::holds_quantized<typename ListOf<X>::Item>();
  } else if constexpr (boost::hana::Struct<X>::value) {
    return tape::has_quantized_field<X>(
        std::make_index_sequence<decltype(boost::hana::length(boost::hana::accessors<X>()))::value>{});
  } else {
    return LinearParts<X>::is_quantized;
  }
}

/// For the visitors that fill a new model from another.
struct Rebuilding : Visitor {
  template <class Out, class In, class... Others>
  static bool enter(const std::string& /*path*/, Out& out, const In& in, const Others&... /*others*/) {
    out.resize(in.size());
    return true;
  }
};

/// Gives a model in `Grad` the elements of one outside, without a copy. With a `recording`, they are its parameters.
class Lifting : public Rebuilding {
 public:
  explicit Lifting(Recording* recording) : recording_(recording) {}

  template <class Out, class In>
  void operator()([[maybe_unused]] const std::string& path, Out& out, const In& in) const {
    if constexpr (std::is_same_v<Out, In>) {
      out = in;
    } else if constexpr (is_tensor_v<In>) {
      out = tensor(in);
    } else if constexpr (is_view_v<In>) {
      out = tape::lifted(in);
    } else {
      using Parts = LinearParts<In>;
      detail::check_has_weight(path, in);
      if constexpr (Parts::is_convolution) {
        const auto weight = tensor(in.weight());
        LinearParts<Out>::prepare(out, weight, Parts::packed(in).format, tensor(in.bias()));
      } else {
        const auto shape = in.shape();
        SharedWeight parts = Parts::packed(in);
        for (kernels::Weight* part : {&parts.weight, &parts.bias})
          *part = enclose_weight(std::move(*part), detail::dims(shape).size(1), detail::dims(shape).size(0));
        LinearParts<Out>::share(out, shape, parts);
        if (Parts::lacks_bias(in)) LinearParts<Out>::note_lack_of_bias(out);
        if (!recording_) return;
        const bool has_bias = Parts::has_bias && !Parts::lacks_bias(in);
        recording_->watch(parts.weight,
                          !has_bias    ? nullptr
                          : parts.bias ? parts.bias
                                       : parts.weight,
                          kernel_type<element_t<typename Parts::Weight>>);
      }
    }
  }

  template <class X>
  auto tensor(const X& x) const {
    if (!x.data()) fail_on_moved_from("grad");
    auto out = tape::lifted(x);
    if (recording_ && is_float_v<element_t<X>>)
      recording_->watch(Access::storage(out), x.data(), detail::element_count(x.shape()), kernel_type<element_t<X>>);
    return out;
  }

 private:
  Recording* recording_;
};

template <class X>
using LiftedModel = typename InSpace<X, Grad<typename SpaceIn<X>::type>>::type;

template <class Model>
LiftedModel<Model> lifted_model(const Model& model, Recording* recording) {
  const Lifting lifting(recording);
  if constexpr (is_tensor_v<Model>) {
    return lifting.tensor(model);
  } else {
    LiftedModel<Model> out{};
    detail::walk(lifting, "", out, model);
    return out;
  }
}

/// Gives a model the gradients of the parameters that `Lifting` has made of another. It walks over both of those too.
class Collecting : public Rebuilding {
 public:
  explicit Collecting(Recording& recording) : recording_(recording) {}

  template <class X, class Lifted>
  void operator()(const std::string& /*path*/, X& out, const X& in, const Lifted& /*lifted*/) const {
    [[maybe_unused]] constexpr bool is_watched = !std::is_same_v<X, Lifted>;
    if constexpr (is_tensor_v<X>) {
      out = tensor<element_t<X>, space_t<X>, is_watched>(in.shape());
    } else if constexpr (LinearParts<X>::exist) {
      using Parts = LinearParts<X>;
      using T = element_t<typename Parts::Weight>;
      using Of = space_t<typename Parts::Weight>;
      using Stored =
          mp_if_c<Parts::is_convolution, AxesOf<typename Parts::Weight>, mp_reverse<AxesOf<typename Parts::Weight>>>;
      const auto weight = tensor<T, Of, is_watched>(detail::derive<ToShape<Stored>>("grad", in.shape()));
      constexpr WeightFormat format = kernels::format_of(kernel_type<T>);
      if (Parts::has_bias && !Parts::lacks_bias(in)) {
        Parts::prepare(out, weight, format,
                       tensor<T, Of, is_watched>(detail::derive<shape_t<typename Parts::Bias>>("grad", in.shape())));
      } else {
        Parts::prepare(out, weight, format, Absent{});
        if (Parts::lacks_bias(in)) Parts::note_lack_of_bias(out);
      }
    } else {
      out = in;
    }
  }

  /// Integers, and tensors that stay in a space of their own, have zeros.
  template <class T, class Of, bool IsWatched, class S>
  TensorOf<T, Of, S> tensor(S shape) const {
    if constexpr (is_float_v<T> && IsWatched) {
      using Real = kernels::Computed<T>;
      Allocation adjoint = recording_.next_gradient();
      return detail::narrowed<T>(Access::make<TensorOf<Real, Of, S>>(std::move(shape), std::move(adjoint.storage),
                                                                     static_cast<Real*>(adjoint.data)));
    } else {
      return detail::filled<T, Of>("grad", shape, 0);
    }
  }

 private:
  Recording& recording_;
};

}  // namespace tape
}  // namespace axial::detail
