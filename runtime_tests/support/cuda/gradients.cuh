// Differentiates one function in both spaces. The `Host` gradients are themselves tested against finite differences.
#pragma once

#include <axial/grad.hpp>

#include "compare.cuh"

/// All elements of a tensor or a model on the host, with their padding.
template <class X>
reference::Values all_elements(const X& x) {
  reference::Values values;
  for_each_parameter(x, [&](const std::string& /*path*/, const auto& part) {
    for (std::int64_t i = 0; i < detail::element_count(part.shape()); ++i)
      values.push_back(reference::number(part.data()[i]));
  });
  return values;
}

/// How the value of `function` or its gradient by `x` differs on the `Cuda` space, or nothing.
template <class Function, class X, class... Constants>
std::string gradient_difference(double tolerance, const Function& function, const X& x, const Constants&... constants) {
  const auto expected = value_and_grad(function, x, constants...);
  const auto found = value_and_grad(function, to<Cuda>(x), to<Cuda>(constants)...);
  const reference::Values slopes = all_elements(expected.gradient);
  if (!std::all_of(slopes.begin(), slopes.end(), [](double slope) { return std::isfinite(slope); }))
    return "the host's gradient is not finite";
  const reference::Values found_slopes = all_elements(to<Host>(found.gradient));
  if (found_slopes.size() != slopes.size()) return "the sizes differ";
  if (!reference::is_close(reference::number(item(found.value)), reference::number(item(expected.value)), tolerance))
    return "the values differ";
  return first_difference(found_slopes, slopes, tolerance);
}

#define CHECK_SAME_GRADIENT(...) CHECK(gradient_difference(__VA_ARGS__) == "")

/// A number whose slope differs from element to element.
template <class X>
auto sum_of_squares(const X& x) {
  return sum<AllAxes>(x * x);
}
