// The checks of the numbers that schedules and optimisers are given.
#pragma once

#include <axial/shape/error.hpp>
#include <cmath>
#include <cstdio>

namespace axial::detail::training {

/// Throws `Error` unless the option `holds` to what it `must_be`.
inline void check_option(bool holds, const char* operation, const char* name, double value, const char* must_be) {
  if (holds) return;
  char text[32];
  (void)std::snprintf(text, sizeof text, "%.10g", value);
  fail<Error>(operation, {name, " is ", text, ", but must be ", must_be});
}

inline void check_not_negative(const char* operation, const char* name, double value) {
  check_option(value >= 0 && std::isfinite(value), operation, name, value, "finite and at least 0");
}

}  // namespace axial::detail::training
