#include "grouped_product.hpp"

#include <axial/backend/cuda/compiled.hpp>

namespace axial::detail::kernels::cuda {
namespace {

/// So many rows cost less than a wait for their ids, even if they share their matrices.
constexpr std::int64_t few_routes = 16;

}  // namespace

BadId run(const GroupedProduct& call, Subject subject) {
  Routes routes(call);
  const std::vector<Route>& rows = routes.rows();
  if (rows.empty()) return {};
  const auto count = static_cast<std::int64_t>(rows.size());
  if (count <= few_routes || count / 2 <= call.limit || routes.left_depth().count == 0 || is_capturing()) {
    const Check check(subject);
    multiply_rows(call, routes, check.reporter());
    const Finding finding = check.outcome();
    return {finding.found != 0, finding.id, finding.limit};
  }
  const auto ends =
      std::minmax_element(rows.begin(), rows.end(), [](const Route& a, const Route& b) { return a.id < b.id; });
  const std::int64_t first = ends.first->id;
  std::vector<std::int64_t> ids(static_cast<std::size_t>(ends.second->id - first + 1));
  download(ids.data(), static_cast<const std::int64_t*>(call.ids.data) + first, ids.size() * sizeof ids[0]);
  const BadId bad = routes.group(ids.data(), first);
  if (!bad.found) multiply_groups(call, routes);
  return bad;
}

}  // namespace axial::detail::kernels::cuda
