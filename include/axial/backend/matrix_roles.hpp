// The parts that axes play in a product or in attention. `parents_of(axes)` gives the axes that their lengths vary
// over: those with padding at run time, or those that might have it at compile time.
#pragma once

#include <axial/backend/calls.hpp>

namespace axial::detail::kernels {

/// Each axis is in one of the four sets.
struct Roles {
  Axes outer;
  Axes rows;
  Axes columns;
  Axes depth;
};

/// A matrix is a rectangle, so an axis on which the lengths of another set depend goes into the loop over matrices.
template <class ParentsOf>
constexpr Roles made_rectangular(const Roles& roles, const ParentsOf& parents_of) {
  Axes outer = roles.outer | (parents_of(roles.rows) & ~roles.rows) | (parents_of(roles.columns) & ~roles.columns) |
               (parents_of(roles.depth) & ~roles.depth);
  while ((parents_of(outer) & ~outer) != 0) outer |= parents_of(outer);
  return {outer, roles.rows & ~outer, roles.columns & ~outer, roles.depth & ~outer};
}

template <class ParentsOf>
constexpr Roles product_roles(Axes left, Axes right, Axes summed, const ParentsOf& parents_of) {
  return made_rectangular({left & right & ~summed, left & ~right, right & ~left, summed}, parents_of);
}

/// Query axes are the rows and value axes the columns. The depth is `summed`, the key and depth axes, which have no
/// ragged children; `causal` is one of the query axes, or none.
template <class ParentsOf>
constexpr Roles attention_roles(Axes all, Axes queries, Axes values, Axes summed, Axes causal,
                                const ParentsOf& parents_of) {
  return made_rectangular({(all & ~(summed | queries | values)) | parents_of(causal), queries, values, summed},
                          parents_of);
}

}  // namespace axial::detail::kernels
