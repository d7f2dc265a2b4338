// The float parameters of models, side by side as flat views, so that all shapes share the code of one update.
#pragma once

#include <axial/backend/host/panels.hpp>
#include <axial/grad/errors.hpp>
#include <axial/ops/math/reduce.hpp>
#include <axial/ops/math/update.hpp>
#include <axial/reflect/members.hpp>

namespace axial::optim {

/// Picks parameters by their paths, such as `layers.0.query.bias`. A null one picks none.
using PathFilter = std::function<bool(const std::string& path)>;

}  // namespace axial::optim

namespace axial::detail::training {

/// Whether `X` is a tensor of floats or a layer. A const one is neither.
template <class X>
inline constexpr bool is_trained_v = LinearParts<X>::exist;
template <class T, class Space, class... Axes>
inline constexpr bool is_trained_v<Tensor<T, Space, Axes...>> = is_float_v<T>;

/// The types of the float tensors and the layers in `X`. A recurrent layer counts as one `nn::Linear`.
template <class X, class = void>
struct TrainedParts {
  using type = mp_if_c<is_trained_v<X>, mp_list<X>, mp_list<>>;
};
template <class X>
struct TrainedParts<X, std::enable_if_t<ListOf<X>::exists>> : TrainedParts<typename ListOf<X>::Item> {};
template <class X>
struct TrainedParts<X, std::enable_if_t<boost::hana::Struct<X>::value && !std::is_const_v<X>>> {
  template <class Place>
  using In = typename TrainedParts<std::remove_reference_t<decltype(boost::hana::second(
      boost::hana::at_c<Place::value>(boost::hana::accessors<X>()))(std::declval<X&>()))>>::type;
  using Places = mp_iota_c<decltype(boost::hana::length(boost::hana::accessors<X>()))::value>;
  using type = mp_unique<mp_apply<mp_append, mp_transform<In, Places>>>;
};
template <class Cell, class In, class Hidden, class T, class Space>
struct TrainedParts<nn::Recurrent<Cell, In, Hidden, T, Space>> : TrainedParts<nn::Linear<In, Hidden, T, Space>> {};
template <class Layer>
struct TrainedParts<nn::Bidirectional<Layer>> : TrainedParts<Layer> {};
template <class Layer>
struct TrainedParts<nn::Stacked<Layer>> : TrainedParts<Layer> {};

template <class X>
using WeightOfLayer = typename LinearParts<X>::Weight;
template <class X>
using ValuesOf = mp_eval_if_c<is_tensor_v<X>, X, WeightOfLayer, X>;
template <class X>
using RealOf = kernels::Computed<element_t<ValuesOf<X>>>;

/// What the types of a `Model` say of its float parameters.
template <class Model, class Parts = typename TrainedParts<Model>::type>
struct Trained;
template <class Model, class... Parts>
struct Trained<Model, mp_list<Parts...>> {
  using Space = mp_front<mp_list<space_t<ValuesOf<Parts>>..., Host>>;
  /// The types in which they are computed, and the widest of those.
  using Reals = mp_unique<mp_list<RealOf<Parts>...>>;
  using Real = mp_if<mp_contains<Reals, double>, double, float>;
  using Rule =
      FirstError<Reflects<Model>, Require<!(LinearParts<Parts>::is_quantized || ...), errors::NotDifferentiable<Model>>,
                 SameSpace<Tensor<Real, Space>, ValuesOf<Parts>...>, Runs<Space>>;
};

/// The one axis of a flat view.
struct Entry : Dynamic {};

inline Shape<Entry> flat_shape(std::int64_t count) { return Shape<Entry>{Size<Entry>{count}}; }

/// A view of the valid elements of the tensor `x`. A ragged one keeps its axes.
template <class X>
auto flat(X& x) {
  if constexpr (mp_any_of<AxesOf<X>, IsRagged>::value)
    return detail::view_of(x, x.shape(), detail::strides_of(x));
  else
    return detail::view_of(x, flat_shape(detail::element_count(x.shape())), {1});
}

/// Whether the weight of `X` is computed with in its packed panels. Any other layer is unpacked, and packed again.
template <class X>
constexpr bool stays_packed() {
  if constexpr (LinearParts<X>::exist) {
    return !LinearParts<X>::is_convolution && std::is_same_v<space_t<ValuesOf<X>>, Host> &&
           std::is_floating_point_v<element_t<ValuesOf<X>>>;
  } else {
    return false;
  }
}

/// `parts` if they are one block that holds all elements in full width, and else such a copy. With `for_writing`, they
/// are copied too if more than one layer has them.
SharedWeight plain_panels(SharedWeight parts, bool needs_bias, bool for_writing);

/// The weight and the bias of a layer, as flat views. They may be written unless `Layer` is const.
template <class Layer, bool = training::stays_packed<std::remove_const_t<Layer>>()>
class Opened {
  using Plain = std::remove_const_t<Layer>;
  using Parts = LinearParts<Plain>;
  template <class X>
  using Kept = mp_if<std::is_const<Layer>, const X, X>;

 public:
  Opened(Layer& layer, bool /*needs_bias*/) : layer_(layer), weight_(layer.weight()), bias_(layer.bias()) {}

  auto weight() { return training::flat(weight_); }
  auto bias() { return training::flat(bias_); }

  /// Gives the layer what was written.
  void close() {
    constexpr WeightFormat format = kernels::format_of(kernel_type<element_t<typename Parts::Weight>>);
    Plain made;
    if (Parts::has_bias && !Parts::lacks_bias(layer_))
      Parts::prepare(made, weight_, format, bias_);
    else
      Parts::prepare(made, weight_, format, Absent{});
    if (Parts::lacks_bias(layer_)) Parts::note_lack_of_bias(made);
    layer_ = std::move(made);
  }

 private:
  Layer& layer_;
  Kept<typename Parts::Weight> weight_;
  Kept<typename Parts::Bias> bias_;
};

/// The same in place. Copies of the layer keep their values, as it first takes a weight of its own.
template <class Layer>
class Opened<Layer, true> {
  using Real = RealOf<std::remove_const_t<Layer>>;
  using T = mp_if<std::is_const<Layer>, const Real, Real>;

 public:
  Opened(Layer& layer, bool needs_bias)
      : parts_(training::plain_panels(LayerBlocks::packed(layer), needs_bias, !std::is_const_v<Layer>)),
        elements_(kernels::cpu::elements_of(parts_.weight.get())),
        outputs_(detail::dims(layer.shape()).size(0)) {
    if constexpr (!std::is_const_v<Layer>) LayerBlocks::share(layer, layer.shape(), parts_);
  }

  auto weight() { return axial::wrap(static_cast<T*>(elements_.weight), flat_shape(elements_.weight_count)); }
  auto bias() { return axial::wrap(static_cast<T*>(elements_.bias), flat_shape(outputs_)); }
  void close() {}

 private:
  SharedWeight parts_;
  kernels::cpu::PanelElements elements_;
  std::int64_t outputs_;
};

/// Whether `x` has a bias that is a parameter, as it is for `for_each_parameter`.
template <class X>
bool has_trained_bias([[maybe_unused]] const X& x) {
  if constexpr (LinearParts<X>::exist)
    return LinearParts<X>::has_bias && !LinearParts<X>::lacks_bias(x);
  else
    return false;
}

/// It passes over what is not trained, such as running statistics.
struct TrainedVisitor : Visitor {
  template <class... Arguments>
  static void within_state(const Arguments&... /*arguments*/) {}
};

/// The work on each tensor or layer. A small one is not worth the host's threads, so those share out whole jobs.
class Jobs {
 public:
  /// It may run the `job`, on so many `elements`, at once.
  void add(bool is_on_host, std::int64_t elements, std::function<void()> job);
  void finish();

 private:
  std::vector<std::function<void()>> waiting_;
  std::int64_t elements_ = 0;
};

template <bool Writes, class Pick, class F>
struct FlatVisitor : TrainedVisitor {
  template <class X, class... Others>
  void operator()([[maybe_unused]] const std::string& path, [[maybe_unused]] X& x,
                  [[maybe_unused]] const Others&... others) {
    if constexpr (is_trained_v<X>) {
      using First = mp_if_c<Writes, X, const X>;
      using Picked = decltype(pick(path));
      const Picked weight = pick(is_tensor_v<X> ? path : join_path(path, "weight"));
      const Picked bias = training::has_trained_bias(x) ? pick(join_path(path, "bias")) : Picked{};
      if (!weight && !bias) return;
      jobs.add(std::is_same_v<space_t<ValuesOf<X>>, Host>, detail::element_count(x.shape()),
               [this, weight, bias, &x, &others...] { this->run<First>(weight, bias, x, others...); });
    }
  }

  template <class X, class Picked, class... Others>
  void run(Picked weight, [[maybe_unused]] Picked bias, X& x, const Others&... others) const {
    if constexpr (is_tensor_v<std::remove_const_t<X>>) {
      f(weight, training::flat(x), training::flat(others)...);
    } else {
      [&](auto first, auto... later) {
        if (weight) f(weight, first.weight(), later.weight()...);
        if (bias) f(bias, first.bias(), later.bias()...);
        if constexpr (Writes) first.close();
      }(Opened<X>(x, bool(bias)), Opened<const Others>(others, bool(bias))...);
    }
  }

  const Pick& pick;
  const F& f;
  Jobs jobs;
};

/// `walk`, in which only the parts that are declared const are const. The visitor must not write.
template <class F, class Model, class... Others>
void walk_declared(F& f, const Model& model, const Others&... others) {
  detail::walk(f, "", const_cast<Model&>(model), others...);
}

/// For each float parameter, asks `pick(path)` for a pointer or a bool. Unless that is null or false, it calls
/// `f(picked, values)`, from any thread and in any order.
template <class Pick, class F, class Model>
void read_flat(const Pick& pick, const F& f, const Model& model) {
  FlatVisitor<false, Pick, F> visitor{{}, pick, f, {}};
  training::walk_declared(visitor, model);
  visitor.jobs.finish();
}

/// The same, where `f` writes the values. It also gets those of the `others`, in the same order. A thread unpacks one
/// layer at a time.
template <class Pick, class F, class Model, class... Others>
void change_flat(const Pick& pick, const F& f, Model& model, const Others&... others) {
  FlatVisitor<true, Pick, F> visitor{{}, pick, f, {}};
  detail::walk(visitor, "", model, others...);
  visitor.jobs.finish();
}

/// Picks all parameters but the `frozen` ones.
struct AllBut {
  bool operator()(const std::string& path) const { return !frozen || !frozen(path); }

  const optim::PathFilter& frozen;
};

[[noreturn]] void fail_on_lengths(const char* operation, const std::string& path, std::size_t own, std::size_t given);
void check_same_shape(const char* operation, const std::string& path, const Dims& own, const Dims& given);
[[noreturn]] void fail_on_empty(const char* operation, const std::string& path, bool is_layer);

/// Throws unless all float parameters have values, and the second model, if any, has the sizes of the first.
struct Checking : TrainedVisitor {
  template <class List, class... Given>
  bool enter([[maybe_unused]] const std::string& path, [[maybe_unused]] const List& own, const Given&... given) const {
    ((own.size() == given.size() ? void() : training::fail_on_lengths(operation, path, own.size(), given.size())), ...);
    return true;
  }

  template <class X, class... Given>
  void operator()([[maybe_unused]] const std::string& path, [[maybe_unused]] X& own,
                  [[maybe_unused]] const Given&... given) const {
    if constexpr (is_trained_v<X>) {
      if (!has_values(own) || (!has_values(given) || ...)) training::fail_on_empty(operation, path, !is_tensor_v<X>);
      (training::check_same_shape(operation, is_tensor_v<X> ? path : join_path(path, "weight"),
                                  detail::dims(own.shape()), detail::dims(given.shape())),
       ...);
    }
  }

  template <class X>
  static bool has_values(const X& x) {
    if constexpr (is_tensor_v<X>)
      return x.data() != nullptr;
    else
      return LinearParts<X>::has_weight(x);
  }

  const char* operation;
};

template <class Model, class... Given>
void check_parameters(const char* operation, const Model& model, const Given&... given) {
  const Checking checking{{}, operation};
  training::walk_declared(checking, model, given...);
}

}  // namespace axial::detail::training
