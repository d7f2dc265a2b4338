#include <axial/tensor/transfer.hpp>

namespace axial::detail {

void check_value_count(const Dims& dims, std::size_t count) {
  if (static_cast<std::int64_t>(count) == dims.element_count()) return;
  fail<ShapeError>("from_values", {"the shape ", describe(dims).c_str(), " needs ", dims.element_count(),
                                   " values, padding included, but got ", static_cast<std::int64_t>(count)});
}

}  // namespace axial::detail
