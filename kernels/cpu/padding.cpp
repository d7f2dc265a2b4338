#include "padding.hpp"

#include <cstdlib>
#include <numeric>

namespace axial::detail::kernels::cpu {
namespace {

// Starting a sequence or a run takes about as long as this many elements.
constexpr double cost_of_a_sequence = 256;
constexpr std::int64_t cost_of_a_run = 64;

/// The share of the positions that are valid, if the lengths of different axes are independent.
double valid_share(const Domain& domain) {
  double share = 1;
  for (int axis = 0; axis < domain.rank; ++axis) {
    const Extent& extent = domain.axes[axis];
    if (!extent.lengths) continue;
    const double count = volume(domain, parents_of(domain, axis_bit(axis)));
    const std::int64_t* end = extent.lengths + static_cast<std::int64_t>(count);
    share *= static_cast<double>(std::accumulate(extent.lengths, end, std::int64_t{0})) /
             (count * static_cast<double>(extent.size));
  }
  return share;
}

}  // namespace

bool is_padding_cheap(const Domain& domain, const std::int64_t* strides) {
  const Axes all = all_axes(domain);
  const Axes parents = parents_of(domain, all);
  if (parents == 0 || volume(domain, all) == 0) return false;
  if (volume(domain, all & ~parents) <= cost_of_a_sequence) return true;
  const Nest nest(domain, all, {strides});
  const bool has_short_runs = nest.size(nest.depth() - 1) <= cost_of_a_run || std::abs(nest.column_stride(0)) > 1;
  return has_short_runs && valid_share(domain) >= 0.25;
}

Domain with_padding(const Domain& domain) {
  Domain padded;
  padded.rank = domain.rank;
  for (int axis = 0; axis < domain.rank; ++axis) padded.axes[axis] = {domain.axes[axis].size, nullptr, nullptr, 0};
  return padded;
}

}  // namespace axial::detail::kernels::cpu
