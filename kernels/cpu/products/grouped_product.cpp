// `grouped_dot`: one product for each matrix that is named, which reads and writes its rows where they lie.
#include "common/routes.hpp"
#include "gemm.hpp"

namespace axial::detail::kernels::cpu {

BadId run(const GroupedProduct& call) {
  Routes routes(call);
  const BadId bad = routes.group(static_cast<const std::int64_t*>(call.ids.data));
  if (bad.found) return bad;

  const double elements = static_cast<double>(routes.right_depth().count * routes.right_columns().count);
  const auto cost_of = [&](std::int64_t rows, std::size_t matrices) {
    return product_cost(static_cast<double>(rows) * elements) + static_cast<double>(matrices) * elements / 2;
  };
  const auto multiply_group = [&](const RouteGroup& group) {
    with_computed_float(call.out.type, [&](auto zero) {
      multiply<decltype(zero)>(
          {call.out.data, call.out.type, group.out_rows, routes.out_columns()},
          {call.left.data, call.left.type, group.left_rows, routes.left_depth()},
          {address(call.right, group.right), call.right.type, routes.right_depth(), routes.right_columns()});
    });
  };
  // All threads work on a group that would be much of one thread's share. The other groups are shared out whole.
  const double total = cost_of(static_cast<std::int64_t>(routes.rows().size()), routes.groups().size());
  const int threads = threads_for(total);
  std::vector<const RouteGroup*> small;
  for (const RouteGroup& group : routes.groups()) {
    const double cost = cost_of(group.out_rows.count, 1);
    if (4 * cost * threads > total && threads_for(cost) > 1)
      multiply_group(group);
    else
      small.push_back(&group);
  }
  parallel_for(threads, static_cast<std::int64_t>(small.size()),
               [&](std::int64_t i) { multiply_group(*small.data()[i]); });
  return {};
}

}  // namespace axial::detail::kernels::cpu
