// For functions and operations of your own: parameter types, checks of axes, result types, and errors.
#pragma once

// First, because compilers print every include level above an error.
#include <axial/rules/errors.hpp>
#include <axial/rules/usage.hpp>
#include <axial/shape/methods.hpp>

#include <axial/axial.hpp>
#include <axial/custom/any_order.hpp>
#include <axial/custom/operation.hpp>
#include <axial/custom/require.hpp>
#include <axial/custom/result_types.hpp>
#include <axial/rules/define_error.hpp>

#if defined(__cpp_concepts) && __cpp_concepts >= 201907L

// These stand here for the same reason. g++ and clang quote the line of a constraint that fails, and so its sentence.
// clang-format off
namespace axial {

/// A tensor or a view, of any elements and in any space.
template <class X>
concept TensorOrView =
  detail::is_stored_v<X>;  // axial: the function needs a tensor or a view. Make one, or eval() an expression.

/// One that has each of `Axes...`, and perhaps others.
template <class X, class... Axes>
concept WithAxes = TensorOrView<X> &&
  detail::has_all_v<X, Axes...>;  // axial: the argument lacks an axis. Check which tensor you meant.

/// One that has `Axes...` in any order, and no other.
template <class X, class... Axes>
concept WithExactly = TensorOrView<X> &&
  detail::has_only_v<X, Axes...>;  // axial: the argument has other axes. Check which tensor you meant.

}  // namespace axial
// clang-format on

#endif
