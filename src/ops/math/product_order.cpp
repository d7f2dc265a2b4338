#include <algorithm>
#include <axial/ops/math/product_order.hpp>
#include <axial/shape/meet.hpp>
#include <numeric>

namespace axial::detail {
namespace {

/// About how many valid positions the `axes` have. A ragged axis counts with its mean length, or with its longest where
/// a parent is missing.
double positions_on(const Dims& joint, AxisBits axes) {
  double count = 1;
  for (int axis = 0; axis < joint.rank(); ++axis) {
    if ((axes & bit(axis)) == 0) continue;
    const std::int64_t* const lengths = joint.lengths(axis);
    const std::int64_t sequences = joint.sequence_count(axis);
    if (!lengths || sequences == 0)
      count *= static_cast<double>(joint.size(axis));
    else if ((joint.info(axis).parent_bits & ~axes) != 0)
      count *= static_cast<double>(*std::max_element(lengths, lengths + sequences));
    else
      count *= static_cast<double>(std::accumulate(lengths, lengths + sequences, std::int64_t{0})) /
               static_cast<double>(sequences);
  }
  return count;
}

}  // namespace

ProductOrder::ProductOrder(const Factors& factors, const Dims& joint) { plan(factors, joint, factors.all()); }

const ProductOrder::Step* ProductOrder::find(FactorSet set) const {
  const auto found = std::find_if(steps_.begin(), steps_.end(), [set](const Step& step) { return step.set == set; });
  return found == steps_.end() ? nullptr : &*found;
}

double ProductOrder::plan(const Factors& factors, const Dims& joint, FactorSet set) {
  if (factors.split_count(set) == 0) return 0;
  if (const Step* const known = find(set)) return known->cost;
  Step best{set, 0, 0};
  for (int split = 0; split < factors.split_count(set); ++split) {
    const FactorSet first = factors.first_part(set, split);
    const FactorSet second = set ^ first;
    const double cost = plan(factors, joint, first) + plan(factors, joint, second) +
                        positions_on(joint, factors.axes_of(first) | factors.axes_of(second));
    if (split == 0 || cost < best.cost) best = {set, split, cost};
  }
  // Of two orders with as many multiplications, this prefers the one that writes less.
  best.cost += positions_on(joint, factors.axes_of(set));
  steps_.push_back(best);
  return best.cost;
}

void meet_factors(const DimsWriter& to, std::initializer_list<Source> factors) {
  AxisBits known = 0;
  for (const Source& factor : factors) meet_sizes(to, factor, known);
  meet_lengths(to, factors.begin(), static_cast<int>(factors.size()));
}

}  // namespace axial::detail
