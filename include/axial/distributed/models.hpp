// The plain collectives on all parameters of a reflected model.
#pragma once

#include <axial/distributed/buckets.hpp>
#include <axial/distributed/collectives.hpp>
#include <axial/distributed/parameter_list.hpp>
#include <axial/reflect/parameters.hpp>
#include <set>

namespace axial {
namespace detail::ranks {

/// Sends the parameters along one line, but for those that are split over it. With `Sums` it takes only those that are
/// trained.
template <bool Sums>
class Shipping : public mp_if_c<Sums, training::TrainedVisitor, Visitor> {
 public:
  Shipping(const char* operation, const Line& line, int root, const std::vector<Parameter>& parameters)
      : operation_(operation),
        line_(line),
        root_(root),
        buckets_(operation, line, Sums ? std::nullopt : std::optional(root)) {
    for (const Parameter& parameter : parameters) {
      if (parameter.is_split_over(line)) split_.insert(parameter.path);
    }
  }

  template <class X>
  void operator()([[maybe_unused]] const std::string& path, [[maybe_unused]] X& x) {
    if constexpr (LinearParts<X>::exist) {
      const bool weight = split_.count(join_path(path, "weight")) == 0;
      const bool bias = training::has_trained_bias(x) && split_.count(join_path(path, "bias")) == 0;
      if (weight || bias) ship_layer(path, x, weight, bias);
    } else if constexpr (training::is_trained_v<X> || (!Sums && !std::is_const_v<X> && is_tensor_v<X>)) {
      if (split_.count(path) > 0) return;
      if constexpr (is_recorded<X>) {
        x = stepped(x);
      } else {
        x = ranks::owned(std::move(x));
        ship(detail::view_of(x, training::flat_shape(detail::element_count(x.shape())), {1}));
      }
    }
    buckets_.send_if_full();
  }

  void finish() { buckets_.send(); }

 private:
  /// Whether a picture or a gradient must follow each step, which then takes one tensor.
  template <class X>
  static constexpr bool is_recorded = is_traced_v<Plain<X>> || tape::is_in_grad_v<X>;

  template <class X>
  auto stepped(const X& x) const {
    if constexpr (Sums)
      return ranks::summed(operation_, line_, x);
    else
      return ranks::spread(operation_, line_, x, root_);
  }

  template <class Layer>
  void ship_layer(const std::string& path, Layer& layer, [[maybe_unused]] bool weight, [[maybe_unused]] bool bias) {
    using Parts = LinearParts<Layer>;
    detail::check_has_weight(path, layer);
    if constexpr (Parts::is_quantized) {
      // No gradient reaches it, and a picture has no blocks.
      if constexpr (!is_recorded<typename Parts::Weight>) ship_blocks(path, layer, weight, bias);
    } else {
      const auto opened = std::make_shared<training::Opened<Layer>>(layer, training::has_trained_bias(layer));
      if (weight) ship(opened->weight());
      if (bias) ship(opened->bias());
      buckets_.then([opened] { opened->close(); });
    }
  }

  template <class Layer>
  void ship_blocks(const std::string& path, Layer& layer, bool weight, bool bias) {
    using Bias = typename LinearParts<Layer>::Bias;
    LayerSource<Layer> source = detail::layer_as_source<Layer>(path, layer);
    if (weight) {
      const std::int64_t rows = detail::dims(source.shape).size(0);
      const std::int64_t row_bytes = kernels::bytes_of(source.format, detail::dims(source.shape).size(1));
      const Allocation blocks = allocate_bytes<Host>(operation_, rows * row_bytes);
      if (line_.rank() == root_ && rows * row_bytes > 0) LayerBlocks::unpack(layer, 0, rows, blocks.data);
      buckets_.add(route_in<Host>, blocks.data, rows * row_bytes, kernels::Type::u8);
      source.rows = [blocks, row_bytes](WeightFormat /*format*/) -> ReadRows {
        return [blocks, row_bytes](std::int64_t first, std::int64_t count, void* out) {
          copy_bytes<Host>(out, static_cast<const std::byte*>(blocks.data) + first * row_bytes, count * row_bytes);
        };
      };
    }
    if (bias) {
      const auto values = std::make_shared<Bias>(layer.bias());
      ship(training::flat(*values));
      source.bias = [values] { return *values; };
    }
    buckets_.then([&layer, source, is_root = line_.rank() == root_] {
      if (is_root) return;
      Layer made = detail::make_layer(source, source.format);
      if (LayerBlocks::lacks_bias(layer)) LayerBlocks::note_lack_of_bias(made);
      layer = std::move(made);
    });
  }

  template <class T, class Space>
  void ship(const View<T, Space, training::Entry>& x) {
    if constexpr (is_recorded<decltype(x)>) {
      axial::assign(x, stepped(x));
    } else if constexpr (Sums && kernels::is_short_float(kernel_type<T>)) {
      const auto wide = std::make_shared<Tensor<float, Space, training::Entry>>(axial::cast<float>(x));
      ship(training::flat(*wide));
      buckets_.then([x, wide] { training::store(x, axial::lazy(*wide)); });
    } else {
      buckets_.add(route_in<Space>, x.data(), detail::element_count(x.shape()), kernel_type<T>);
    }
  }

  const char* operation_;
  const Line& line_;
  int root_;
  Buckets buckets_;
  std::set<std::string> split_;
};

/// The `given` model, sent along each of the `lines`. The `root` is counted row-major over them.
template <bool Sums, class Mesh, class Given, class Model = Plain<Given>>
Model shipped(const char* operation, const Mesh& mesh, const std::vector<Line>& lines, Given&& given, int root) {
  using Like = ScalarOf<Model>;
  const Form<Like> form(operation, mesh);
  int inner = 1;
  for (const Line& line : lines) inner *= line.size;
  check_root(root, inner);
  if (inner == 1 && !is_traced_v<Like>) return std::forward<Given>(given);
  const std::vector<Parameter> parameters = ranks::parameters_of(given);
  const std::string plan = Sums ? operation : operation + std::string(" with the root ") + std::to_string(root);
  for (const Line& line : lines) {
    if (line.size == 1) continue;
    const std::string where = Wire<tape::Beneath<space_t<Like>>>::where(operation, line);
    agree_on_parameters(operation, plan + where, line, parameters, /*sends_panels=*/true);
  }
  Model model(std::forward<Given>(given));
  for (const Line& line : lines) {
    inner /= line.size;
    if (ranks::is_alone<Like>(line)) continue;
    Shipping<Sums> shipping(operation, line, root / inner % line.size, parameters);
    detail::walk(shipping, "", model);
    shipping.finish();
  }
  return model;
}

/// The mesh axes of a collective on a model: `Named...`, or all.
template <class MeshAxes, class... Named>
struct Covering {
  using Over = mp_if_c<(sizeof...(Named) > 0), mp_list<Named...>, MeshAxes>;
  using Check =
      FirstError<NoneOf<Repeated<Over>, errors::AxisNamedTwice, ToShape<MeshAxes>>, MeshAxis<MeshAxes, Named>..., Ok>;
};

template <class Mesh, class... Over>
std::vector<Line> lines_along(const Mesh& mesh, mp_list<Over...> /*over*/) {
  return {MeshAccess::line<Over>(mesh)...};
}

/// A tensor has forms of its own.
template <class X>
using if_model = std::enable_if_t<is_model<Plain<X>>() && !is_operand_v<Plain<X>>, int>;

}  // namespace detail::ranks

namespace dist {

/// Sums each float parameter over the mesh axes `Along...`, by default all, but for those over which it is split. That
/// turns the ranks' shares of a gradient into one process's. It takes over the memory of an expiring `gradient`.
/// Throws `RankError` with the path of a parameter in which the ranks differ.
template <class... Along, class... Rs, class Model, detail::ranks::if_model<Model> = 0>
[[nodiscard]] auto all_reduce([[maybe_unused]] const Mesh<Rs...>& mesh, [[maybe_unused]] Model&& gradient) {
  using Plan = detail::ranks::Covering<detail::mp_list<Rs...>, Along...>;
  using Rule = detail::FirstError<typename detail::training::Trained<detail::Plain<Model>>::Rule, typename Plan::Check>;
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(Rule), __func__);
  } else {
    detail::tape::holds_share() = false;
    return detail::ranks::shipped<true>("all_reduce", mesh, detail::ranks::lines_along(mesh, typename Plan::Over{}),
                                        std::forward<Model>(gradient), 0);
  }
}

/// The `model` of the rank `root`, which is counted row-major over the same mesh axes. That covers all that a file
/// holds, the state of an optimiser included. A parameter is left as it is along a mesh axis over which it is split.
/// The other ranks pass a model with the same sizes and formats.
template <class... Along, class... Rs, class Model, detail::ranks::if_model<Model> = 0>
[[nodiscard]] auto broadcast([[maybe_unused]] const Mesh<Rs...>& mesh, [[maybe_unused]] Model&& model,
                             [[maybe_unused]] int root = 0) {
  using Plan = detail::ranks::Covering<detail::mp_list<Rs...>, Along...>;
  using Rule = typename Plan::Check;
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(Rule), __func__);
  } else {
    return detail::ranks::shipped<false>("broadcast", mesh, detail::ranks::lines_along(mesh, typename Plan::Over{}),
                                         std::forward<Model>(model), root);
  }
}

}  // namespace dist
}  // namespace axial
