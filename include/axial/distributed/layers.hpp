// Linear layers whose weight is split.
#pragma once

#include <axial/distributed/positions.hpp>
#include <axial/reflect/layers.hpp>

namespace axial {
namespace detail::ranks {

/// The axes and the element type of a `Linear` or a `QuantizedLinear`.
template <class Layer>
struct LayerAxes {
  using Check = mp_if_c<is_error_v<Layer>, Layer, errors::NotALinearLayer<Layer>>;
  using In = void;
  using Out = void;
  using Like = Invalid;
};
template <class I, class O, class T, class Space>
struct LayerAxes<nn::Linear<I, O, T, Space>> {
  using Check = Ok;
  using In = I;
  using Out = O;
  using Like = Tensor<T, Space>;
};
template <class I, class O, class T, class Space>
struct LayerAxes<nn::LinearWithoutBias<I, O, T, Space>> : LayerAxes<nn::Linear<I, O, T, Space>> {};
template <class I, class O, class Space>
struct LayerAxes<nn::QuantizedLinear<I, O, Space>> : LayerAxes<nn::Linear<I, O, float, Space>> {};
template <class I, class O, class Space>
struct LayerAxes<nn::QuantizedLinearWithoutBias<I, O, Space>> : LayerAxes<nn::Linear<I, O, float, Space>> {};

template <class MeshAxes, class Layer, class X, class Axes = LayerAxes<Layer>, class In = typename Axes::In>
using Applying = FirstError<typename Axes::Check, Dense<X>, AllIn<shape_t<X>, mp_list<In>>, InMesh<MeshAxes, In>,
                            Childless<shape_t<X>, In>, Alike<typename Axes::Like, X>,
                            MakeShape<mp_push_back<mp_remove<AxesOf<X>, In>, typename Axes::Out>>>;

template <class MeshAxes, class Layer, class Ids, class Axes = LayerAxes<Layer>, class Out = typename Axes::Out,
          class Id = element_t<Ids>>
using LookingUp =
    FirstError<typename Axes::Check, Dense<Ids>, SameSpace<typename Axes::Like, Ids>,
               Require<is_index_v<Id>, errors::NotAnIndex<Id>>, AllIn<Shape<WholeOf<Out>>, mp_list<IndexedAxis<Id>>>,
               InMesh<MeshAxes, Out>, WholeAlong<shape_t<Ids>, FrontOr<RanksOf<Out>>>,
               MakeShape<mp_push_back<AxesOf<Ids>, typename Axes::In>>>;

/// This rank's term of the outputs of a layer that is split by its inputs. That of the first rank has the bias.
template <class S, class Layer, class X>
auto partial_outputs(const Layer& layer, const X& x, bool has_bias) {
  if constexpr (is_short_v<X>) {
    return ranks::partial_outputs<S>(LayerBlocks::widened(layer), axial::cast<float>(x), has_bias);
  } else {
    if (has_bias || !LinearParts<Layer>::has_bias || LayerBlocks::lacks_bias(layer) || !LayerBlocks::has_weight(layer))
      return LayerBlocks::apply<S>(layer, x, nn::Activation::none);
    Layer bare = layer;
    LayerBlocks::set_bias(bare, Absent{});
    return LayerBlocks::apply<S>(bare, x, nn::Activation::none);
  }
}

}  // namespace detail::ranks

namespace dist {

/// `layer(x, activation)` for an `nn::Linear` or `nn::QuantizedLinear` whose inputs may be sharded. Each rank gets all
/// outputs. Each has the whole bias, which is added once.
template <class... Rs, class Layer, class X, detail::if_operand<X> = 0>
auto linear(const Mesh<Rs...>& mesh, [[maybe_unused]] const Layer& layer, const X& x,
            [[maybe_unused]] nn::Activation activation = nn::Activation::none) {
  using In = typename detail::ranks::LayerAxes<Layer>::In;
  using Rule = detail::ranks::Applying<detail::mp_list<Rs...>, Layer, X>;
  const char* const operation = "dist::linear";
  const detail::ranks::Form<X> form(operation, mesh);
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), operation, x);
  } else {
    if constexpr (detail::IsSharded<In>::value) {
      const auto& line = detail::ranks::MeshAccess::line<detail::mp_front<detail::RanksOf<In>>>(mesh);
      if constexpr (detail::is_traced_v<X>) {
        // A picture shows the whole layer as one call, on each rank.
        return detail::ranks::summed(operation, line, detail::LayerBlocks::apply<Rule>(layer, x, activation));
      } else if (line.size > 1) {
        auto partial = detail::ranks::partial_outputs<Rule>(layer, x, line.rank() == 0);
        return detail::narrowed<element_t<X>>(
            detail::activated(detail::ranks::summed(operation, line, std::move(partial)), activation));
      }
    }
    return detail::LayerBlocks::apply<Rule>(layer, x, activation);
  }
}

/// `layer.rows(ids)` for a layer whose outputs may be sharded. The ids are as for `dist::gather`.
template <class... Rs, class Layer, class Ids, detail::if_operand<Ids> = 0>
auto rows(const Mesh<Rs...>& mesh, [[maybe_unused]] const Layer& layer, const Ids& ids) {
  using Axes = detail::ranks::LayerAxes<Layer>;
  using Rule = detail::ranks::LookingUp<detail::mp_list<Rs...>, Layer, Ids>;
  const char* const operation = "dist::rows";
  const detail::ranks::Form<Ids> form(operation, mesh);
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, Ids>), operation, ids);
  } else if constexpr (detail::IsSharded<typename Axes::Out>::value) {
    return detail::ranks::looked_up_anywhere<typename Axes::Out>(
        operation, mesh, layer.shape(), ids,
        [&](const auto& own, detail::Trust /*trust*/) { return detail::LayerBlocks::look_up<Rule>(layer, own); },
        [&] { return detail::derive<Rule>(operation, ids.shape(), layer.shape()); });
  } else {
    return detail::LayerBlocks::look_up<Rule>(layer, ids);
  }
}

}  // namespace dist
}  // namespace axial
