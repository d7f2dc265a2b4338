// What gathers and scatters do without types.
#include <axial/ops/index/scatter.hpp>

namespace axial::detail {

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

void check_list_sizes(std::size_t ids, std::size_t values) {
  if (ids == values) return;
  fail<ShapeError>("dynamic_stitch", {"there are ", static_cast<std::int64_t>(ids), " tensors of ids, but ",
                                      static_cast<std::int64_t>(values), " of values"});
}

}  // namespace axial::detail
