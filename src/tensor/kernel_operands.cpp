// Builds the arguments of kernels from shapes whose names are already erased.
#include <axial/ops/index/gather.hpp>
#include <axial/ops/layout/regroup.hpp>
#include <axial/ops/math/expression.hpp>

namespace axial::detail {

kernels::Domain to_domain(const Dims& dims) {
  kernels::Domain domain;
  domain.rank = dims.rank();
  for (int axis = 0; axis < dims.rank(); ++axis) {
    domain.axes[axis] = {dims.size(axis), dims.lengths(axis), dims.info(axis).parents, dims.info(axis).parent_count};
  }
  return domain;
}

kernels::Operand to_operand(const char* operation, const void* data, kernels::Type type, const Source& source,
                            const std::int64_t* strides) {
  kernels::Operand operand{const_cast<void*>(data), type, {}};
  std::int64_t count = 1;
  for (int axis = source.dims.rank() - 1; axis >= 0; --axis) {
    if (source.places[axis] >= 0) operand.strides[source.places[axis]] = strides ? strides[axis] : count;
    count *= source.dims.size(axis);
  }
  if (!data && count > 0) fail_on_moved_from(operation);
  return operand;
}

kernels::Operand remapped(const kernels::Operand& operand, const Source& source) {
  kernels::Operand result{operand.data, operand.type, {}};
  for (int axis = 0; axis < source.dims.rank(); ++axis) {
    if (source.places[axis] >= 0) result.strides[source.places[axis]] = operand.strides[axis];
  }
  return result;
}

kernels::Operand lengths_operand(const Source& from, int axis) {
  kernels::Operand operand{const_cast<std::int64_t*>(from.dims.lengths(axis)), kernels::Type::i64, {}};
  const AxisInfo& info = from.dims.info(axis);
  std::int64_t stride = 1;
  for (int i = info.parent_count - 1; operand.data && i >= 0; --i) {
    operand.strides[from.places[info.parents[i]]] = stride;
    stride *= from.dims.size(info.parents[i]);
  }
  return operand;
}

bool merged_stride(const Dims& dims, const std::int64_t* strides, const int* parts, int count, std::int64_t& stride) {
  stride = 1;
  std::int64_t inner = 1;
  for (int i = count - 1; i >= 0; --i) {
    const std::int64_t size = dims.size(parts[i]);
    if (size == 1) continue;
    if (inner == 1) stride = strides[parts[i]];
    if (strides[parts[i]] != stride * inner) return false;
    inner *= size;
  }
  return true;
}

}  // namespace axial::detail
