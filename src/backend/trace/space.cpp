#include <axial/backend/trace/space.hpp>

namespace axial::detail::trace {

kernels::Weight keep_parameters(Arguments parameters) {
  for (const Argument& parameter : parameters) mark_parameter(parameter.storage);
  return std::make_shared<const Arguments>(std::move(parameters));
}

void add_parameters(Arguments& arguments, const void* packed) {
  const auto& parameters = *static_cast<const Arguments*>(packed);
  arguments.insert(arguments.end(), parameters.begin(), parameters.end());
}

}  // namespace axial::detail::trace
