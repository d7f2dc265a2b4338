// Differentiating a function.
#pragma once

#include <axial/grad/lift.hpp>

namespace axial {

template <class Value, class Gradient>
struct ValueAndGrad {
  Value value;
  Gradient gradient;
};

namespace detail::tape {

/// The space of a tensor, view, expression or model, or `void`.
template <class X>
using SpaceOf = typename SpaceIn<mp_if_c<is_operand_v<X>, space_t<X>, mp_if_c<is_model<X>(), X, void>>>::type;

/// A constant as the function gets it: in `Grad<Space>` if it is in `Space`, and else as it is.
template <class Space, class C, bool = std::is_same_v<SpaceOf<Plain<C>>, Space> && !is_error_v<Plain<C>>>
struct Constant {
  C&& given;

  explicit Constant(C&& c) : given(std::forward<C>(c)) {}
  C&& get() const { return std::forward<C>(given); }
};
template <class Space, class C>
struct Constant<Space, C, true> {
  static auto lift(const Plain<C>& c) {
    if constexpr (is_expression_v<Plain<C>>)
      return tape::lifted(axial::eval(c));
    else if constexpr (is_model<Plain<C>>())
      return tape::lifted_model(c, nullptr);
    else
      return tape::lifted(ConstView<C>(c));
  }

  const decltype(lift(std::declval<C>())) value;

  explicit Constant(const Plain<C>& c) : value(lift(c)) {}
  const auto& get() const { return value; }
};

/// Keeps the constants of a `Run` until its backward pass has ended, as a checkpoint may point to one.
template <class Run>
class HeldConstants {
 public:
  template <class C>
  decltype(auto) operator()(C&& constant) {
    const auto given = std::make_shared<const typename Run::template Given<C>>(std::forward<C>(constant));
    held_.push_back(given);
    return given->get();
  }

 private:
  std::vector<std::shared_ptr<const void>> held_;
};

/// One differentiation with respect to an `X`.
template <class X, class Space = SpaceOf<X>, bool = SpaceTraits<Space>::has_elements>
class Differentiation {
 public:
  /// A view has that of a tensor.
  using Gradient = mp_if_c<is_view_v<X>, TensorLike<X, ToShape<AxesOf<X>>>, X>;
  template <class C>
  using Given = Constant<Space, C>;

  explicit Differentiation(const X& x)
      : x_(x), recording_(Kernels<Space>::engine()), lifted_(tape::lifted_model(x_, &recording_)) {}

  const LiftedModel<Gradient>& argument() const { return lifted_; }

  template <class Result>
  ValueAndGrad<Tensor<element_t<Result>, Space>, Gradient> finish(const Result& result) {
    if constexpr (is_expression_v<Result>) {
      return finish(axial::eval(result));
    } else {
      auto value = axial::to<Space>(result);
      recording_.seed(tape::erased("grad", result));
      recording_.run_backwards();
      return {std::move(value), gradient()};
    }
  }

 private:
  Gradient gradient() {
    const Collecting collecting(recording_);
    if constexpr (is_operand_v<X>) {
      return collecting.tensor<element_t<X>, Space, true>(x_.shape());
    } else {
      Gradient out{};
      detail::walk(collecting, "", out, x_, lifted_);
      return out;
    }
  }

  mp_if_c<is_view_v<X>, const Gradient, const X&> x_;
  Recording recording_;
  const LiftedModel<Gradient> lifted_;
};

template <class X>
using Differentiable = FirstError<mp_if_c<is_operand_v<X>, FirstError<Dense<X>, OfKind<element_t<X>, fn::Floats>>,
                                          mp_if<std::is_arithmetic<X>, errors::NumberForTensor<X>, Reflects<X>>>,
                                  Require<!std::is_void_v<SpaceOf<X>>, errors::NotOverSpace<X>>,
                                  Require<!is_grad_v<SpaceOf<X>>, errors::NestedGradient<SpaceOf<X>>>, Runs<SpaceOf<X>>,
                                  Require<!tape::holds_quantized<X>(), errors::NotDifferentiable<X>>>;

/// The spaces of the parameters of a function that is not generic.
template <class Result, class... Parameters>
mp_list<SpaceOf<Plain<Parameters>>...> spaces_of(const std::function<Result(Parameters...)>& f);
template <class F>
using ParameterSpaces = decltype(tape::spaces_of(std::function(std::declval<F>())));

/// Checks the function and the argument of a differentiation.
template <class F, class X>
using Differentiates =
    FirstError<Differentiable<X>, Require<!mp_contains<mp_eval_or<mp_list<>, ParameterSpaces, F>, SpaceOf<X>>::value,
                                          errors::NotGeneric<Grad<SpaceOf<X>>>>>;

/// Checks what the function returns.
template <class X, class Result>
using Ending = FirstError<
    mp_if_c<is_error_v<Result>, Result, Ok>,
    Require<is_operand_v<Result> && is_float_v<element_t<Result>> && std::is_same_v<space_t<Result>, Grad<SpaceOf<X>>>,
            errors::ResultLeftGrad<Result>>,
    ExtentOf<Result>, Require<rank_v<ExtentOf<Result>> == 0, errors::ResultHasAxes<ExtentOf<Result>>>>;

/// In a `Sketch` the function must run first, so that its picture leads to the mistake.
template <class X, class Result>
using Ends = mp_if_c<is_sketched_v<SpaceOf<X>> && !std::is_void_v<Result>, Ok, Ending<X, Result>>;

/// What stands for the results after an error. A model keeps its type, which spares its optimiser a second error.
template <class X>
ValueAndGrad<Invalid, mp_if_c<is_model<X>() && !is_operand_v<X>, X, Invalid>> failed(const X& x, const Invalid& fault) {
  if constexpr (is_model<X>() && !is_operand_v<X>)
    return {fault, x};
  else
    return {fault, fault};
}

}  // namespace detail::tape

/// The `value` of `f(x, constants...)`, which is a tensor without axes, and its `gradient` with respect to `x`. That is
/// a tensor or a reflected model, and the gradient has its type, sizes and lengths, with zeros in the padding.
///
/// `f` is generic. It gets `x`, and the tensors and models among the constants, in the space `Grad<Space>`, read-only
/// and without a copy. It gets other constants as they are.
template <class F, class X, class... Constants>
auto value_and_grad([[maybe_unused]] F&& f, const X& x, [[maybe_unused]] Constants&&... constants) {
  using Given = detail::tape::Differentiates<F, X>;
  if constexpr (is_error_v<Given>) {
    return detail::tape::failed(x, detail::reject<Given>(sizeof(detail::Raised<Given, X>), __func__, x));
  } else {
    detail::tape::Differentiation<X> run(x);
    [[maybe_unused]] detail::tape::HeldConstants<decltype(run)> hold;
    using Call = detail::mp_identity<decltype(f(run.argument(), hold(std::declval<Constants>())...))>;
    using Rule = detail::tape::Ends<X, detail::tape::Returned<Call>>;
    if constexpr (is_error_v<Rule>)
      return detail::tape::failed(x, detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, x));
    else
      return run.finish(f(run.argument(), hold(std::forward<Constants>(constants))...));
  }
}

/// The gradient alone.
template <class F, class X, class... Constants>
auto grad([[maybe_unused]] F&& f, const X& x, [[maybe_unused]] Constants&&... constants) {
  // It repeats the function above, as a call would lengthen the message of each error in `f`.
  using Given = detail::tape::Differentiates<F, X>;
  if constexpr (is_error_v<Given>) {
    return detail::tape::failed(x, detail::reject<Given>(sizeof(detail::Raised<Given, X>), __func__, x)).gradient;
  } else {
    detail::tape::Differentiation<X> run(x);
    [[maybe_unused]] detail::tape::HeldConstants<decltype(run)> hold;
    using Call = detail::mp_identity<decltype(f(run.argument(), hold(std::declval<Constants>())...))>;
    using Rule = detail::tape::Ends<X, detail::tape::Returned<Call>>;
    if constexpr (is_error_v<Rule>)
      return detail::tape::failed(x, detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, x)).gradient;
    else
      return run.finish(f(run.argument(), hold(std::forward<Constants>(constants))...)).gradient;
  }
}

}  // namespace axial
