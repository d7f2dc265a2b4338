// What can be done to all parameters of a model: a Hana struct of tensors, layers, other such structs, and arrays and
// `std::vector`s of those. Its other fields are no parameters.
#pragma once

#include <axial/reflect/members.hpp>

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

struct Moving : Visitor {
  template <class Out, class In>
  static bool enter(const std::string& /*path*/, Out& out, const In& in) {
    out.resize(in.size());
    return true;
  }

  template <class Out, class In>
  void operator()([[maybe_unused]] const std::string& path, Out& out, const In& in) const {
    if constexpr (std::is_same_v<Out, In>) {
      out = in;
    } else if constexpr (is_tensor_v<Out>) {
      out = detail::as_parameter(path, axial::to<space_t<Out>>(in));
    } else {
      using Space = space_t<typename LinearParts<Out>::Weight>;
      const auto move_part = [&](const char* part, auto type) {
        if constexpr (std::is_same_v<typename decltype(type)::type, typename LinearParts<Out>::Weight>)
          return detail::as_parameter(join_path(path, part), axial::to<Space>(in.weight()));
        else
          return detail::as_parameter(join_path(path, part), axial::to<Space>(in.bias()));
      };
      out = detail::make_linear<Out>(move_part, !LinearParts<In>::lacks_bias(in));
    }
  }
};

template <class Make>
struct Filling : Visitor {
  template <class X>
  void operator()([[maybe_unused]] const std::string& path, [[maybe_unused]] X& x) const {
    if constexpr (is_tensor_v<X>) {
      x = detail::as_parameter(path, make(path, mp_identity<X>{}));
    } else if constexpr (LinearParts<X>::exist) {
      const auto make_part = [&](const char* part, auto type) {
        return detail::as_parameter(join_path(path, part), make(join_path(path, part), type));
      };
      x = detail::make_linear<X>(make_part, true);
    }
  }

  const Make& make;
};

/// Sets each parameter to `make(path, mp_identity<Type>)`.
template <class Model, class Make>
void fill_parameters(Model& model, const Make& make) {
  const Filling<Make> filling{{}, make};
  detail::walk(filling, "", model);
}

struct ParameterRow {
  std::string path;
  std::string description;
  std::int64_t count;
};

template <class Model>
std::vector<ParameterRow> parameter_rows([[maybe_unused]] const Model& model) {
  std::vector<ParameterRow> rows;
  if constexpr (is_model<Model>()) {
    detail::read_parameters(model, [&](const std::string& path, const auto& shape, const auto& fetch) {
      rows.push_back({path, detail::element_name<element_t<decltype(fetch())>>() + axial::to_string(shape),
                      detail::element_count(shape)});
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
    const detail::Moving moving{};
    detail::walk(moving, "", moved, model);
    return moved;
  }
}

/// Calls `visit(path, tensor)` for each parameter, in order. Those of layers are copies.
template <class Model, class Visit>
auto for_each_parameter([[maybe_unused]] const Model& model, [[maybe_unused]] Visit visit) {
  using Rule = detail::Reflects<Model>;
  if constexpr (is_error_v<Rule>)
    (void)sizeof(Rule);
  else
    detail::read_parameters(
        model, [&](const std::string& path, const auto& /*shape*/, const auto& fetch) { visit(path, fetch()); });
}

/// Gives each parameter normal values of that standard deviation, or zeros if it holds no floats. `sizes` is a shape
/// with the run-time axes of all of them. A `std::vector` keeps its length.
template <class Model, class Sizes = Shape<>>
auto randomize_parameters([[maybe_unused]] Model& model, [[maybe_unused]] std::uint64_t seed,
                          [[maybe_unused]] double deviation, [[maybe_unused]] const Sizes& sizes = {}) {
  using Rule = detail::ReflectsWritably<Model>;
  if constexpr (is_error_v<Rule>) {
    (void)sizeof(Rule);
  } else {
    std::uint64_t next = seed << 32;
    detail::fill_parameters(model, [&](const std::string& /*path*/, auto type) {
      using X = typename decltype(type)::type;
      if constexpr (detail::is_traced_v<X>)
        return detail::given<element_t<X>, space_t<X>>(shape_t<X>{sizes});
      else if constexpr (detail::is_float_v<element_t<X>>)
        return axial::random_normal<element_t<X>, space_t<X>>(shape_t<X>{sizes}, next++) * deviation;
      else
        return axial::zeros<element_t<X>, space_t<X>>(shape_t<X>{sizes});
    });
  }
}

/// Gives each parameter of a model in `Trace` or `Sketch` its shape, and its path as its name in graphs.
template <class Model, class Sizes = Shape<>>
auto declare_parameters(Model& model, const Sizes& sizes = {}) {
  (void)sizeof(detail::ReflectsWritably<Model>);
  axial::randomize_parameters(model, 0, 0, sizes);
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
