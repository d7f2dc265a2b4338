// The step of a product, which is two products.
#include "entry.hpp"

namespace axial::detail::tape {

void record(const Site& site, const kernels::Product& call) {
  Entry entry(site);
  const Slot left = entry.input(0, call.left);
  const Slot right = entry.input(1, call.right);
  if (!entry.has_gradient()) return;
  const Positions positions(site.joint);
  const Axes out_axes = positions.all_axes() & ~call.summed;
  entry.push(call.out, positions.only(out_axes),
             [&pass = entry.pass(), positions, left, right, out_axes, left_axes = call.left_axes,
              right_axes = call.right_axes, a = right ? entry.keep(0, call.left) : Array{},
              b = left ? entry.keep(1, call.right) : Array{}](const Array& adjoint) {
               pass.add_product(left, positions, left_axes, adjoint.operand, out_axes, pass.read(positions, b).operand,
                                right_axes);
               pass.add_product(right, positions, right_axes, pass.read(positions, a).operand, left_axes,
                                adjoint.operand, out_axes);
             });
}

}  // namespace axial::detail::tape
