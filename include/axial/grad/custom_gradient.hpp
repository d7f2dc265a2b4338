// An operation with a backward function of the user's.
#pragma once

#include <axial/grad/kept.hpp>
#include <axial/rules/signature.hpp>
#include <tuple>

namespace axial {
namespace detail::tape {

template <class X>
using HasGradient = mp_bool<is_operand_v<X> && is_float_v<element_t<X>>>;

template <class X>
using IsInGrad = mp_bool<is_operand_v<X> && is_in_grad_v<X>>;

/// An argument as the user's two functions get it.
template <class X>
decltype(auto) outside(const X& x) {
  if constexpr (IsInGrad<X>::value)
    return tape::lowered(x);
  else
    return (x);
}

template <class Gradients>
using AsList = mp_if<mp_similar<Gradients, std::tuple<>>, Gradients, std::tuple<Gradients>>;

template <class Gradient, class X>
using GradientFor = FirstError<
    mp_if_c<is_error_v<Gradient>, Gradient, Ok>,
    Require<is_operand_v<Gradient> && std::is_same_v<element_t<Gradient>, element_t<X>> &&
                std::is_same_v<space_t<Gradient>, Beneath<space_t<X>>> &&
                !is_error_v<HasExactly<ExtentOf<Gradient>, AxesOf<X>>>,
            errors::WrongGradient<mp_if_c<is_operand_v<Gradient>, ExtentOf<Gradient>, Gradient>, shape_t<X>>>>;

/// Checks the list of `Gradients` against that of the tensors `Xs`.
template <class Gradients, class Xs, bool = mp_size<Gradients>::value == mp_size<Xs>::value>
struct GradientsFor {
  using type = errors::WrongGradient<mp_size<Gradients>, mp_size<Xs>>;
};
template <class... Gradients, class... Xs>
struct GradientsFor<std::tuple<Gradients...>, mp_list<Xs...>, true> {
  using type = FirstError<Ok, GradientFor<Plain<Gradients>, Xs>...>;
};

template <class Result>
using GivesTensor =
    FirstError<mp_if_c<is_error_v<Result>, Result, Ok>, Require<is_operand_v<Result>, errors::ResultNotTensors<Result>>,
               OfKind<element_t<Result>, fn::Floats>>;

/// What takes the gradient of one argument.
template <class S>
struct Receiver {
  Receiver(Sink to, S own) : sink(std::move(to)), shape(std::move(own)) {}

  Sink sink;
  S shape;

  template <class Gradient>
  void operator()(const Gradient& gradient) const {
    const char* const operation = "custom_gradient";
    if constexpr (is_expression_v<Gradient>) {
      if (sink) (*this)(axial::eval(gradient));
    } else {
      detail::derive<S>(operation, shape, gradient.shape());
      if (sink) sink({{}, detail::operand<AxesOf<S>>(operation, gradient)});
    }
  }
};

template <class X>
auto receiver_of([[maybe_unused]] const X& x) {
  if constexpr (!HasGradient<X>::value)
    return std::tuple<>();
  else
    return std::tuple(Receiver<shape_t<X>>{sink_of("custom_gradient", tape::erased("custom_gradient", x)), x.shape()});
}

template <class Forward, class Backward>
class CustomGradient {
 public:
  CustomGradient(Forward forward, Backward backward) : forward_(std::move(forward)), backward_(std::move(backward)) {}

  template <class... Xs>
  auto operator()(const Xs&... xs) const {
    const char* const operation = "custom_gradient";
    using Given = FirstError<Ok, mp_if_c<is_operand_v<Xs>, Dense<Xs>, Ok>...>;
    if constexpr (is_error_v<Given>) {
      return detail::reject<Given>(sizeof(Raised<Given, Xs...>), operation, xs...);
    } else if constexpr (!(IsInGrad<Xs>::value || ...)) {
      return forward_(xs...);
    } else {
      using Ahead = mp_identity<decltype(forward_(tape::outside(xs)...))>;
      using Result = Returned<Ahead>;
      using Gives = FirstError<Outlives<Backward>, GivesTensor<Result>>;
      if constexpr (is_error_v<Gives>) {
        return detail::reject<Gives>(sizeof(Raised<Gives, Xs...>), operation, xs...);
      } else {
        using Adjoint = ViewOf<const element_t<Result>, space_t<Result>, ExtentOf<Result>>;
        using Back = mp_identity<decltype(backward_(std::declval<const Adjoint&>(), tape::outside(xs)...))>;
        using Rule =
            FirstError<Returned<Back>,
                       typename GradientsFor<AsList<Returned<Back>>, mp_copy_if<mp_list<Xs...>, HasGradient>>::type>;
        if constexpr (is_error_v<Rule>)
          return detail::reject<Rule>(sizeof(Raised<Rule, Xs...>), operation, xs...);
        else if constexpr (is_traced_v<space_t<Result>>)
          return traced(xs...);
        else
          return recorded(tape::as_tensor(forward_(tape::outside(xs)...)), xs...);
      }
    }
  }

 private:
  /// One node, which reads all of `xs`, as `backward` may.
  template <class... Xs>
  auto traced(const Xs&... xs) const {
    const trace::OneOperation one("custom_gradient");
    const auto result = tape::as_tensor(forward_(tape::outside(xs)...));
    trace::record("custom_gradient", {}, trace::arguments_of(result, xs...));
    return tape::respaced<Grad<space_t<decltype(result)>>>(result, Access::storage(result));
  }

  template <class Result, class... Xs>
  auto recorded(Result result, const Xs&... xs) const {
    using T = element_t<Result>;
    using Space = space_t<Result>;
    // A view of the result may still be read, so only a tensor that owns its elements alone can be taken over.
    if (!Access::storage(result).is_sole_owner()) result = Result(result);
    Allocation memory = enclose({Access::storage(result), result.data()}, detail::element_count(result.shape()));
    auto out = tape::respaced<Grad<Space>>(result, std::move(memory.storage));
    note_write(Access::storage(out));
    const auto receivers = std::tuple_cat(tape::receiver_of(xs)...);
    if (!std::apply([](const auto&... each) { return (false || ... || (each.sink != nullptr)); }, receivers))
      return out;
    auto arguments = std::make_shared<const KeptAll<Xs...>>(tape::kept(xs)...);
    record_result("custom_gradient", tape::erased("custom_gradient", out),
                  [backward = backward_, shape = out.shape(), receivers, arguments](const Array& adjoint) {
                    const auto wide = tape::adjoint_view<kernels::Computed<T>, Space>(adjoint, shape);
                    const auto pull = [&](const ViewOf<const T, Space, shape_t<Result>>& own) {
                      const auto call = [&](const auto&... kept) {
                        return backward(own, tape::outside(kept.value)...);
                      };
                      const AsList<decltype(std::apply(call, *arguments))> gradients(std::apply(call, *arguments));
                      mp_for_each<mp_iota<mp_size<Plain<decltype(receivers)>>>>(
                          [&](auto place) { std::get<place>(receivers)(std::get<place>(gradients)); });
                    };
                    if constexpr (std::is_same_v<T, kernels::Computed<T>>)
                      pull(wide);
                    else
                      pull(axial::cast<T>(wide));
                  });
    return out;
  }

  Forward forward_;
  Backward backward_;
};

}  // namespace detail::tape

/// A function `op(xs...)` that is `forward(xs...)`, whose gradient `backward(adjoint, xs...)` gives. The adjoint is the
/// gradient by the result, which is a tensor of floats. `backward` returns one for each tensor of floats among `xs`,
/// with its axes in any order, and several as a `std::tuple`.
///
/// Under `value_and_grad`, both get read-only views in the plain space, so they may use spans and kernels. `backward`
/// is copied, and called after the function that is differentiated has returned.
template <class Forward, class Backward>
auto custom_gradient(Forward forward, Backward backward) {
  return detail::tape::CustomGradient<Forward, Backward>(std::move(forward), std::move(backward));
}

}  // namespace axial
