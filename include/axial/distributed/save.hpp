// Saving a model whose parameters may be split, as the file that one process would write.
#pragma once

#include <axial/distributed/parameter_list.hpp>

namespace axial {
namespace detail::ranks {

/// `x` with the shards in the list joined.
template <class Mesh, class X, class... Shards>
auto joined_along(const char* operation, const Mesh& mesh, const X& x, mp_list<Shards...> /*shards*/) {
  if constexpr (sizeof...(Shards) == 0) {
    return ranks::owned(x);
  } else {
    using A = mp_front<mp_list<Shards...>>;
    const Line& line = MeshAccess::line<mp_front<RanksOf<A>>>(mesh);
    return ranks::joined_along(operation, mesh,
                               ranks::joined<ToShape<mp_replace<AxesOf<X>, A, WholeOf<A>>>, A>(operation, line, x),
                               mp_pop_front<mp_list<Shards...>>{});
  }
}

/// The first rank writes the file, and asks for the parts of each of the `parameters` when its turn comes. `own` has
/// this rank's, but the whole of those with lengths.
void write_parts(const char* operation, const std::vector<Line>& lines, const std::vector<Parameter>& parameters,
                 const std::vector<Outgoing>& own, const std::string& path, const Naming& naming,
                 const Metadata& metadata);

template <class Mesh, class Model>
void save_parts(const Mesh& mesh, const std::string& path, const Model& model, const Naming& naming,
                const Metadata& metadata) {
  const char* const operation = "dist::save_parameters";
  const std::vector<Line> lines = ranks::lines_of(mesh);
  const std::vector<Parameter> parameters = ranks::parameters_of(model);
  for (const Line& line : lines) {
    if (line.size > 1) agree_on_parameters(operation, operation, line, parameters);
  }
  std::vector<Outgoing> own;
  detail::read_parameters(
      model, [&](const std::string& name, const auto& shape, const auto& fetch, const KeptBlocks* blocks) {
        using X = Plain<decltype(fetch())>;
        using Shards = mp_copy_if<AxesOf<X>, IsSharded>;
        if constexpr (!mp_empty<Shards>::value && mp_any_of<AxesOf<X>, HasLengths>::value) {
          // The header needs the lengths of all ranks.
          const auto whole = ranks::joined_along(operation, mesh, fetch(), Shards{});
          const ConstView<Plain<decltype(whole)>> view(whole);
          own.push_back(detail::outgoing<element_t<X>>(name, whole.shape(), [view] { return view; }));
        } else {
          own.push_back(detail::outgoing<element_t<X>>(name, shape, fetch));
          if (blocks) detail::send_as_blocks(own.back(), *blocks);
          using Whole = mp_transform<WholeOf, AxesOf<X>>;
          // A layer between parts of one axis has the weight of a square layer.
          if constexpr (!mp_is_set<Whole>::value)
            own.back().axes.back().name = StoredName<Prime<mp_back<Whole>>>::get();
        }
      });
  write_parts(operation, lines, parameters, own, path, naming, metadata);
}

}  // namespace detail::ranks

namespace dist {

/// Writes the file that `save_parameters` would for the whole `model`. All ranks call it, and only the first opens the
/// `path`. It joins one parameter at a time, and takes the first rank's copy of what is not split. All ranks return
/// once the file is in its place, or all throw: the others a `RankError` with the message of the one that failed.
template <class... Rs, class Model>
auto save_parameters([[maybe_unused]] const Mesh<Rs...>& mesh, [[maybe_unused]] const std::string& path,
                     [[maybe_unused]] const Model& model, [[maybe_unused]] const Naming& naming = {},
                     [[maybe_unused]] const Metadata& metadata = {}) {
  using Rule = detail::FirstError<detail::Reflects<Model>,
                                  detail::ranks::InMesh<detail::mp_list<Rs...>, detail::ShardsIn<Model>>>;
  if constexpr (is_error_v<Rule>)
    (void)sizeof(Rule);
  else
    detail::ranks::save_parts(mesh, path, model, naming, metadata);
}

}  // namespace dist
}  // namespace axial
