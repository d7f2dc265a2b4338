#include <axial/grad/clip.hpp>

#include "option_checks.hpp"

namespace axial::detail::training {

void check_limit(double limit) { check_option(limit >= 0, "clip_by_global_norm", "the limit", limit, "at least 0"); }

void check_factor(const char* operation, double factor) {
  check_option(std::isfinite(factor), operation, "the factor", factor, "finite");
}

}  // namespace axial::detail::training
