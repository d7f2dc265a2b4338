// What a step keeps in order to call a user's function in the backward pass.
#pragma once

#include <axial/grad/lift.hpp>
#include <tuple>

namespace axial::detail::tape {

/// Checks that a function object can outlive its scope. A closure with a reference has no standard layout.
template <class F>
using Outlives =
    Require<std::is_standard_layout_v<F> || !std::is_trivially_copy_constructible_v<F> || std::is_copy_assignable_v<F>,
            errors::CapturesReference<F>>;

template <class X>
auto kept(const X& x);

struct Keeping : Rebuilding {
  template <class X>
  void operator()(const std::string& /*path*/, X& out, const X& in) const {
    if constexpr (is_tensor_v<X>)
      out = tape::kept(in);
    else
      out = in;
  }
};

/// A copy of `x`. Those of its tensors that are in `Grad` share their elements, which will be as they are now.
template <class X>
auto kept(const X& x) {
  if constexpr (is_model<X>() && !is_tensor_v<X>) {
    X out{};
    const Keeping keeping;
    detail::walk(keeping, "", out, x);
    return out;
  } else if constexpr (!is_operand_v<X> || !is_in_grad_v<X>) {
    return x;
  } else if constexpr (is_expression_v<X>) {
    for (int i = 0; i < Traits<X>::Formula::input_count; ++i) keep(Traits<X>::leaves(x)[i].owner);
    return x;
  } else {
    keep(Access::storage(x));
    if constexpr (is_tensor_v<X>)
      return tape::respaced<space_t<X>>(x, Access::storage(x));
    else
      return x;
  }
}

/// An element of a `std::tuple`. That asks for a default value, at which clang raises the error of a `Shape`.
template <class X>
struct Held {
  explicit Held(X x) : value(std::move(x)) {}

  X value;
};

template <class... Xs>
using KeptAll = std::tuple<Held<decltype(tape::kept(std::declval<const Xs&>()))>...>;

/// An `adjoint` as a view with the `shape` of the dense tensor that it belongs to.
template <class T, class Space, class S>
ViewOf<const T, Space, S> adjoint_view(const Array& adjoint, const S& shape) {
  return Access::make<ViewOf<const T, Space, S>>(shape, detail::strides_of(shape), adjoint.storage,
                                                 static_cast<const T*>(adjoint.operand.data));
}

/// `x` as a tensor of its own.
template <class X>
auto as_tensor(X x) {
  if constexpr (is_expression_v<X>)
    return axial::eval(x);
  else
    return TensorLike<X, shape_t<X>>(std::move(x));
}

}  // namespace axial::detail::tape
