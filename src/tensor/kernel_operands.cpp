#include <axial/tensor/kernel_operands.hpp>

namespace axial::detail {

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

void fail_on_moved_from(const char* operation) {
  fail<Error>(operation, {"an operand has no elements: it was moved from, or is a view of nothing"});
}

void fail_on_integer(const char* operation, bool negative, std::uint64_t bits, kernels::Type type) {
  const std::string value = negative ? std::to_string(static_cast<std::int64_t>(bits)) : std::to_string(bits);
  fail<Error>(operation, {"the value ", value.c_str(), " does not fit the element type ", kernels::name_of(type)});
}

}  // namespace axial::detail
