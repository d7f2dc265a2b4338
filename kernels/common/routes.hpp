// The rows of a grouped product, and the groups of them that share a matrix.
#pragma once

#include <axial/backend/calls.hpp>

#include "offsets.hpp"

namespace axial::detail::kernels {

/// Where one row starts in each operand. That of `right` is for the id 0.
struct Route {
  std::int64_t out;
  std::int64_t left;
  std::int64_t right;
  std::int64_t id;
};

/// The rows that take the matrix at the offset `right`.
struct RouteGroup {
  std::int64_t right;
  Offsets out_rows;
  Offsets left_rows;
};

class Routes {
 public:
  /// Lists the valid rows.
  explicit Routes(const GroupedProduct& call);

  const std::vector<Route>& rows() const { return rows_; }
  Offsets out_columns() const { return columns_[0]; }
  Offsets right_columns() const { return columns_[1]; }
  Offsets left_depth() const { return {call_.domain.axes[call_.axis].size, call_.left.strides[call_.axis]}; }
  Offsets right_depth() const { return {call_.domain.axes[call_.axis].size, call_.right.strides[call_.axis]}; }

  /// Makes the groups, unless an id is bad. `ids` is in host memory, and starts with the id at the offset `first`.
  BadId group(const std::int64_t* ids, std::int64_t first = 0);
  const std::vector<RouteGroup>& groups() const { return groups_; }

 private:
  const GroupedProduct& call_;
  OffsetLists columns_;
  std::vector<Route> rows_;
  std::vector<RouteGroup> groups_;
  /// What the groups point into.
  std::vector<std::int64_t> out_rows_;
  std::vector<std::int64_t> left_rows_;
};

}  // namespace axial::detail::kernels
