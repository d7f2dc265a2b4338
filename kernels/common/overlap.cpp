#include "overlap.hpp"

#include <algorithm>

namespace axial::detail::kernels {

bool same_elements(const Domain& domain, const Operand& a, const Operand& b) {
  return a.data == b.data && size_of(a.type) == size_of(b.type) &&
         std::equal(a.strides, a.strides + domain.rank, b.strides);
}

std::pair<std::uintptr_t, std::uintptr_t> footprint(const Domain& domain, const Operand& operand) {
  std::int64_t low = 0;
  std::int64_t high = 1;
  for (int axis = 0; axis < domain.rank; ++axis) {
    const std::int64_t reach = (domain.axes[axis].size - 1) * operand.strides[axis];
    (reach < 0 ? low : high) += reach;
  }
  const auto start = reinterpret_cast<std::uintptr_t>(operand.data);
  return {start + static_cast<std::uintptr_t>(low * size_of(operand.type)),
          start + static_cast<std::uintptr_t>(high * size_of(operand.type))};
}

bool conflicts(const Domain& domain, const Operand& out, const Operand& in) {
  const auto [out_begin, out_end] = footprint(domain, out);
  const auto [in_begin, in_end] = footprint(domain, in);
  return out_begin < in_end && in_begin < out_end && !same_elements(domain, out, in);
}

}  // namespace axial::detail::kernels
