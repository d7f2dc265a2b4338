// The norm of a gradient whose parameters may be split, and clipping by it.
#pragma once

#include <axial/distributed/parameter_list.hpp>
#include <axial/distributed/reduce.hpp>
#include <axial/grad/clip.hpp>

namespace axial {
namespace detail::ranks {

/// Picks the `frozen` parameters, and those that another rank counts: of the ranks that have the same elements, only
/// the first does. All ranks call it.
optim::PathFilter not_counted_here(const char* operation, const std::vector<Line>& lines,
                                   const std::vector<Parameter>& parameters, const optim::PathFilter& frozen);

template <class Mesh, class Model>
auto norm_anywhere(const char* operation, const Mesh& mesh, const Model& gradient, const optim::PathFilter& frozen) {
  if (mesh.size() == 1) return training::norm_of(operation, gradient, frozen);
  const std::vector<Line> lines = ranks::lines_of(mesh);
  const auto own = training::norm_of(operation, gradient,
                                     not_counted_here(operation, lines, ranks::parameters_of(gradient), frozen));
  auto total = axial::eval(axial::cast<double>(axial::lazy(own)) * axial::cast<double>(axial::lazy(own)));
  // Each rank adds all terms itself, as a transport need not give all ranks the same bits.
  for (const Line& line : lines) {
    const Shape<Peer> one{Size<Peer>{1}};
    total = axial::sum<Peer>(ranks::joined<Shape<Peer>, Peer>(operation, line, detail::repeated(total, one)));
  }
  return axial::eval(axial::cast<element_t<decltype(own)>>(axial::sqrt(axial::lazy(total))));
}

}  // namespace detail::ranks

namespace dist {

/// `optim::global_norm` of the whole `gradient`, which `all_reduce` has given. Each element counts once, and all ranks
/// get the same bits.
template <class... Rs, class Model>
auto global_norm([[maybe_unused]] const Mesh<Rs...>& mesh, [[maybe_unused]] const Model& gradient,
                 [[maybe_unused]] const optim::PathFilter& frozen = nullptr) {
  using Rule = detail::FirstError<typename detail::training::Trained<Model>::Rule,
                                  detail::ranks::InMesh<detail::mp_list<Rs...>, detail::ShardsIn<Model>>>;
  const char* const operation = "dist::global_norm";
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(Rule), operation);
  } else {
    const detail::ranks::Form<detail::ranks::ScalarOf<Model>> form(operation, mesh);
    return detail::ranks::norm_anywhere(operation, mesh, gradient, frozen);
  }
}

/// `clip_by_global_norm` by that norm, which it gives.
template <class... Rs, class Model>
auto clip_by_global_norm([[maybe_unused]] const Mesh<Rs...>& mesh, [[maybe_unused]] Model& gradient,
                         [[maybe_unused]] double limit, [[maybe_unused]] const optim::PathFilter& frozen = nullptr) {
  using Rule = detail::FirstError<detail::training::Changes<Model>,
                                  detail::ranks::InMesh<detail::mp_list<Rs...>, detail::ShardsIn<Model>>>;
  const char* const operation = "dist::clip_by_global_norm";
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(Rule), operation);
  } else {
    detail::training::check_limit(limit);
    const detail::ranks::Form<detail::ranks::ScalarOf<Model>> form(operation, mesh);
    auto norm = detail::ranks::norm_anywhere(operation, mesh, gradient, frozen);
    detail::training::clip_by(gradient, norm, limit, frozen);
    return norm;
  }
}

}  // namespace dist
}  // namespace axial
