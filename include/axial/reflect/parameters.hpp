// What can be done to all parameters of a model: a Hana struct of tensors, layers, other such structs, and arrays and
// `std::vector`s of those. Its other fields are no parameters.
#pragma once

#include <axial/reflect/shards.hpp>

namespace axial {
namespace detail {

/// `X` with `To` wherever a space is among its template arguments.
template <class X, class To>
struct InSpace {
  using type = mp_if_c<SpaceTraits<X>::is_space, To, X>;
};
template <template <class...> class Model, class... Arguments, class To>
struct InSpace<Model<Arguments...>, To> {
  using type = Model<typename InSpace<Arguments, To>::type...>;
};
template <class X, std::size_t N, class To>
struct InSpace<std::array<X, N>, To> {
  using type = std::array<typename InSpace<X, To>::type, N>;
};

/// The rows of a `weight` on the host, in a `format` that holds its values.
template <class Weight>
ReadRows rows_of(Weight weight, WeightFormat format) {
  return [kept = std::make_shared<const Weight>(std::move(weight)), format](std::int64_t first, std::int64_t count,
                                                                            void* out) {
    const std::int64_t inputs = detail::dims(kept->shape()).size(1);
    kernels::cpu::convert(out, kernels::info_of(format).element, kept->data() + first * inputs,
                          kernel_type<element_t<Weight>>, count * inputs);
  };
}

/// The layer `in`, at `path`, as the source of the same layer in another space. It refers to `in`.
template <class Out, class In>
LayerSource<Out> layer_as_source(const std::string& path, const In& in) {
  using Space = space_t<typename LinearParts<Out>::Weight>;
  LayerSource<Out> source{path, "to", in.shape(), LinearParts<In>::packed(in).format, nullptr, nullptr};
  if constexpr (LinearParts<In>::is_quantized) {
    source.rows = [&in](WeightFormat /*format*/) -> ReadRows {
      return [&in](std::int64_t first, std::int64_t count, void* out) { LayerBlocks::unpack(in, first, count, out); };
    };
  } else if constexpr (detail::takes_rows<Out>(WeightFormat::f16)) {
    source.rows = [&in](WeightFormat format) { return detail::rows_of(detail::send<Host>(in.weight()), format); };
  }
  if constexpr (!detail::takes_rows<Out>(WeightFormat::f32))
    source.weight = [&in] { return axial::to<Space>(in.weight()); };
  if (LinearParts<In>::has_bias && !LinearParts<In>::lacks_bias(in))
    source.bias = [&in] { return axial::to<Space>(in.bias()); };
  return source;
}

class Moving : public Visitor {
 public:
  template <class Out, class In>
  static bool enter(const std::string& /*path*/, Out& out, const In& in) {
    out.resize(in.size());
    return true;
  }

  template <class Out, class In>
  void operator()([[maybe_unused]] const std::string& path, Out& out, const In& in) {
    if constexpr (std::is_same_v<Out, In>) {
      out = in;
    } else if constexpr (is_tensor_v<Out>) {
      out = detail::as_parameter(path, axial::to<space_t<Out>>(in));
    } else {
      detail::check_has_weight(path, in);
      const SharedWeight parts = LinearParts<In>::packed(in);
      const LayerSource<Out> source = detail::layer_as_source<Out>(path, in);
      const void* const bias = !source.bias ? nullptr : (parts.bias ? parts.bias : parts.weight).get();
      out = ties_.layer(parts.weight.get(), bias, source, detail::kept_format(source, std::nullopt));
      if (LinearParts<In>::lacks_bias(in)) LinearParts<Out>::note_lack_of_bias(out);
    }
  }

 private:
  Ties<const void*> ties_;
};

template <class Make>
struct Filling : Visitor {
  template <class Visit, class Layer>
  static void within_state(const Visit& visit, Layer& layer) {
    visit();
    Members<Layer>::reset_state(layer);
  }

  template <class X>
  void operator()([[maybe_unused]] const std::string& path, [[maybe_unused]] X& x) const {
    if constexpr (is_tensor_v<X>) {
      x = detail::as_parameter(path, make(path, mp_identity<X>{}));
    } else if constexpr (LinearParts<X>::exist) {
      using Parts = LinearParts<X>;
      const auto make_part = [&](const char* part, auto type) {
        return detail::as_parameter(join_path(path, part), make(join_path(path, part), type));
      };
      const auto weight = make_part("weight", mp_identity<typename Parts::Weight>{});
      const auto layer = [&](const auto&... bias) {
        if constexpr (Parts::is_quantized) {
          const WeightFormat own = kernels::info_of(x.format()).is_writable ? x.format() : WeightFormat::f32;
          return X(weight, bias..., detail::fitting_format(format.value_or(own), weight.shape(), WeightFormat::f32));
        } else {
          return X(weight, bias...);
        }
      };
      if constexpr (Parts::has_bias)
        x = layer(make_part("bias", mp_identity<typename Parts::Bias>{}));
      else
        x = layer();
    }
  }

  const Make& make;
  std::optional<WeightFormat> format;
};

/// Sets each parameter to `make(path, mp_identity<Type>)`.
template <class Model, class Make>
void fill_parameters(Model& model, std::optional<WeightFormat> format, const Make& make) {
  const Filling<Make> filling{{}, make, format};
  detail::walk(filling, "", model);
}

template <class Space>
using IsTraced = mp_bool<is_traced_v<Space>>;

/// The shape and the standard normal values of a whole parameter `X`. `dist::randomize_parameters` draws parts.
template <class Sizes>
struct DrawingAll {
  template <class X>
  shape_t<X> shape() const {
    return shape_t<X>{sizes};
  }

  template <class X>
  auto normal(std::uint64_t seed) const {
    return axial::random_normal<element_t<X>, space_t<X>>(shape<X>(), seed);
  }

  const Sizes& sizes;
};

template <class Model, class Drawing>
void draw_parameters(Model& model, std::uint64_t seed, double deviation, std::optional<WeightFormat> format,
                     const Drawing& drawing) {
  std::uint64_t next = seed << 32;
  detail::fill_parameters(model, format, [&](const std::string& /*path*/, auto type) {
    using X = typename decltype(type)::type;
    if constexpr (is_traced_v<X>)
      return detail::given<element_t<X>, space_t<X>>(drawing.template shape<X>());
    else if constexpr (is_float_v<element_t<X>>)
      return drawing.template normal<X>(next++) * deviation;
    else
      return axial::zeros<element_t<X>, space_t<X>>(drawing.template shape<X>());
  });
}

/// Checks that no parameter is a shard, unless the model has no elements to draw.
template <class Model>
using Drawable = mp_if<mp_any_of<PartArguments<Model>, IsTraced>, Ok, WholeModel<Model, errors::ShardedRandom>>;

struct ParameterRow {
  std::string path;
  std::string description;
  std::int64_t count;
};

template <class Model>
std::vector<ParameterRow> parameter_rows([[maybe_unused]] const Model& model) {
  std::vector<ParameterRow> rows;
  if constexpr (is_model<Model>()) {
    detail::read_parameters(
        model, [&](const std::string& path, const auto& shape, const auto& fetch, const KeptBlocks* blocks) {
          const std::string type =
              blocks ? kernels::name_of(blocks->format) : detail::element_name<element_t<decltype(fetch())>>();
          rows.push_back({path, type + axial::to_string(shape), detail::element_count(shape)});
        });
  }
  return rows;
}

std::string format_parameters(const std::vector<ParameterRow>& rows);

}  // namespace detail

/// A copy of `model` in `Space`, which takes the place of the space among its type's template arguments.
template <class Space, class Model,
          std::enable_if_t<!detail::is_operand_v<Model> && !detail::is_shape_v<Model>, int> = 0>
auto to([[maybe_unused]] const Model& model) {
  using Rule = detail::FirstError<detail::Reflects<Model>, detail::Runs<Space>>;
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(Rule), __func__);
  } else {
    typename detail::InSpace<Model, Space>::type moved{};
    detail::Moving moving;
    detail::walk(moving, "", moved, model);
    return moved;
  }
}

/// Calls `visit(path, tensor)` for each parameter, in order. Those of layers are copies, and floats.
template <class Model, class Visit>
auto for_each_parameter([[maybe_unused]] const Model& model, [[maybe_unused]] Visit visit) {
  using Rule = detail::Reflects<Model>;
  if constexpr (is_error_v<Rule>)
    (void)sizeof(Rule);
  else
    detail::read_parameters(model, [&](const std::string& path, const auto& /*shape*/, const auto& fetch,
                                       const detail::KeptBlocks* /*blocks*/) { visit(path, fetch()); });
}

/// Gives each parameter normal values of that standard deviation, or zeros if it holds no floats. `sizes` is a shape
/// with the run-time axes of all of them. A `std::vector` keeps its length. An `nn::QuantizedLinear` gets the `format`,
/// or keeps its own, if floats convert to that and its rows fill the blocks. Otherwise it gets `f32`.
template <class Model, class Sizes = Shape<>>
auto randomize_parameters([[maybe_unused]] Model& model, [[maybe_unused]] std::uint64_t seed,
                          [[maybe_unused]] double deviation, [[maybe_unused]] const Sizes& sizes = {},
                          [[maybe_unused]] std::optional<nn::WeightFormat> format = std::nullopt) {
  using Rule = detail::FirstError<detail::ReflectsWritably<Model>, detail::Drawable<Model>>;
  if constexpr (is_error_v<Rule>) {
    (void)sizeof(Rule);
  } else {
    detail::check_asked_format("randomize_parameters", format);
    detail::draw_parameters(model, seed, deviation, format, detail::DrawingAll<Sizes>{sizes});
  }
}

/// Gives each parameter of a model in `Trace` or `Sketch` its shape, and its path as its name in graphs.
template <class Model, class Sizes = Shape<>>
auto declare_parameters(Model& model, const Sizes& sizes = {}, std::optional<nn::WeightFormat> format = std::nullopt) {
  (void)sizeof(detail::ReflectsWritably<Model>);
  axial::randomize_parameters(model, 0, 0, sizes, format);
}

/// The number of elements in all parameters.
template <class Model>
auto parameter_count(const Model& model) {
  std::int64_t total = 0 * sizeof(detail::Reflects<Model>);
  for (const detail::ParameterRow& row : detail::parameter_rows(model)) total += row.count;
  return total;
}

/// A line with the path, type, shape and count of each parameter, and one with their total.
template <class Model>
auto parameter_table(const Model& model) {
  (void)sizeof(detail::Reflects<Model>);
  return detail::format_parameters(detail::parameter_rows(model));
}

}  // namespace axial
