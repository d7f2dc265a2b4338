#include <axial/ops/math/map.hpp>

namespace axial::detail {

kernels::Operand remapped(const kernels::Operand& operand, const Source& source) {
  kernels::Operand result{operand.data, operand.type, {}};
  for (int axis = 0; axis < source.dims.rank(); ++axis) {
    if (source.places[axis] >= 0) result.strides[source.places[axis]] = operand.strides[axis];
  }
  return result;
}

void check_no_repeats(const char* operation, const Dims& dims, const std::int64_t* strides) {
  for (int axis = 0; axis < dims.rank(); ++axis) {
    if (strides[axis] != 0 || dims.size(axis) <= 1 || dims.element_count() == 0) continue;
    fail<ShapeError>(operation, {"the target repeats its elements: ", dims.name(axis), " has size ", dims.size(axis),
                                 " and stride 0"});
  }
}

}  // namespace axial::detail
