#include <axial/ops/math/update.hpp>

namespace axial::detail {

void check_no_repeats(const char* operation, const Dims& dims, const std::int64_t* strides) {
  for (int axis = 0; axis < dims.rank(); ++axis) {
    if (strides[axis] != 0 || dims.size(axis) <= 1 || dims.element_count() == 0) continue;
    fail<ShapeError>(operation, {"the target repeats its elements: ", dims.name(axis), " has size ", dims.size(axis),
                                 " and stride 0"});
  }
}

void fail_on_lost_write(const char* operation) {
  fail<Error>(operation,
              {"the target is a view of a temporary copy, so the write would be lost; keep the copy in a variable"});
}

}  // namespace axial::detail
