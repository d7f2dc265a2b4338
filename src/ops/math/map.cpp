#include <axial/ops/math/map.hpp>

namespace axial::detail {

kernels::Operand remapped(const kernels::Operand& operand, const Source& source) {
  kernels::Operand result{operand.data, operand.type, {}};
  for (int axis = 0; axis < source.dims.rank(); ++axis) {
    if (source.places[axis] >= 0) result.strides[source.places[axis]] = operand.strides[axis];
  }
  return result;
}

}  // namespace axial::detail
