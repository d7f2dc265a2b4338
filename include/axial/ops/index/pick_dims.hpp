// The sizes and lengths when each sequence of an axis is made of entries that are picked from it.
#pragma once

#include <axial/backend/host/picks.hpp>
#include <axial/ops/layout/reshape_dims.hpp>

namespace axial::detail {

/// A list for each point of some axes, row-major. One in a ragged axis's padding is empty.
template <class T>
using Lists = std::vector<std::vector<T>>;

/// Positions along the axis.
using Picks = Lists<std::int64_t>;

/// The number of `point` among those of the axes `over`.
inline std::size_t number_of(const Dims& dims, AxisBits over, const Point& point) {
  std::int64_t number = 0;
  for (int axis = 0; axis < dims.rank(); ++axis) {
    if ((over & bit(axis)) != 0) number = number * dims.size(axis) + point.data()[axis];
  }
  return static_cast<std::size_t>(number);
}

/// The length along `axis` at each point of the axes `over`, among which are its parents; -1 for one in the padding.
std::vector<std::int64_t> lengths_over(const Dims& dims, int axis, AxisBits over);

/// `from` with the padded size `size` and the lengths `counts` for its `axis`, whose place another name may take. Only
/// an axis that is a parent needs the `picks` themselves.
void pick_dims(const DimsWriter& to, const Source& from, int axis, AxisBits over,
               const std::vector<std::int64_t>& counts, const PickTable* picks, std::int64_t size);

}  // namespace axial::detail
