#include <axial/ops/math/check_numerics.hpp>
#include <axial/shape/print.hpp>
#include <cmath>

namespace axial::detail {
namespace {

struct NonFinite {
  std::int64_t nans = 0;
  std::int64_t infinities = 0;
};

NonFinite count_non_finite(kernels::Type type, const void* elements, std::int64_t count) {
  NonFinite found;
  kernels::with_float(type, [&](auto zero) {
    for (std::int64_t i = 0; i < count; ++i) {
      const auto value = static_cast<double>(static_cast<const decltype(zero)*>(elements)[i]);
      found.nans += std::isnan(value) ? 1 : 0;
      found.infinities += std::isinf(value) ? 1 : 0;
    }
  });
  return found;
}

}  // namespace

bool is_finite(kernels::Type type, const void* element) {
  const NonFinite found = count_non_finite(type, element, 1);
  return found.nans + found.infinities == 0;
}

void check_finite(std::string_view name, const Dims& dims, kernels::Type type, const void* elements) {
  const NonFinite found = count_non_finite(type, elements, dims.element_count());
  if (found.nans + found.infinities == 0) return;
  fail<Error>("check_numerics", {std::string(name).c_str(), " ", describe(dims).c_str(), " holds ", found.nans,
                                 " NaN and ", found.infinities, " infinite entries"});
}

}  // namespace axial::detail
