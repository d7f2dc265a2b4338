#include <axial/ops/math/normalize.hpp>

namespace axial::detail {

void check_epsilon(const char* operation, double epsilon) {
  if (!(epsilon >= 0))
    fail<Error>(operation, {"epsilon must not be negative, but is ", std::to_string(epsilon).c_str()});
}

}  // namespace axial::detail
