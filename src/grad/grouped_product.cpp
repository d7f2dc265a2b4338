// The step of a grouped product.
#include "entry.hpp"

namespace axial::detail::tape {

void record(const Site& site, const kernels::GroupedProduct& call) {
  Entry entry(site);
  entry.input(0, call.left);
  entry.input(1, call.right);
  if (entry.has_gradient()) fail<Error>(site.operation, {"it has no gradient"});
}

}  // namespace axial::detail::tape
