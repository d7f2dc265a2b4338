// A user's own elementwise function.
#pragma once

#include <axial/backend/callee.hpp>
#include <axial/ops/math/map.hpp>

namespace axial {
namespace detail {

/// The element type of an operand. A number keeps its own, and an integer that no tensor holds has 64 bits.
template <class X>
using OwnElement = mp_if_c<is_operand_v<X>, element_t<X>,
                           mp_if_c<std::is_integral_v<X> && kernel_type<X> == kernels::Type::none, std::int64_t, X>>;

/// What a user's function gets for `X`.
template <class X>
using ParameterFor = kernels::Computed<OwnElement<X>>;

template <class F, class... Parameters>
using CallResult = Plain<decltype(std::declval<const F&>()(std::declval<Parameters>()...))>;

template <class F, class Space, class... Parameters>
struct CallCheck {
  using Result = mp_eval_or<void, CallResult, F, Parameters...>;
  using type =
      FirstError<Require<mp_valid<CallResult, F, Parameters...>::value, errors::NotCallable<mp_list<Parameters...>>>,
                 Holdable<Result, Space>>;
};

/// What the space of a `CallCheck` asks besides of the function, for the operands `Xs...`.
template <class Check, class... Xs>
struct SpaceAsks {
  using type = Ok;
};

/// The rule of the user's `F` applied to `Xs...`. It asks about `F` last, as that compiles the body of a generic one.
template <class F, class... Xs>
struct UserMapping {
  using Operands = mp_copy_if<mp_list<Xs...>, IsOperand>;
  using Space = space_t<mp_front<Operands>>;
  using Shapes = rules::Elementwise<ExtentOf<Xs>...>;
  using Given = FirstError<Shapes, mp_apply<SameSpace, Operands>, Holdable<OwnElement<Xs>, Space>...,
                           Require<can_call_v<Space, F>, errors::NotForDevice<Space>>>;
  using Called = mp_if_c<is_error_v<Given>, mp_identity<Given>, CallCheck<F, Space, ParameterFor<Xs>...>>;
  using Rule = FirstError<typename Called::type, typename SpaceAsks<Called, Xs...>::type, Shapes>;
  static constexpr bool is_lazy = (is_expression_v<Xs> || ...);
};

template <class F, class... Xs>
struct UserPlan : UserMapping<F, Xs...> {
  using Result = CallResult<F, ParameterFor<Xs>...>;
  using Function = kernels::Callee<F, Result, ParameterFor<Xs>...>;
};

template <class F, class Result, class... Parameters>
struct FunctionOf<kernels::Callee<F, Result, Parameters...>> {
  using type = kernels::Callee<F, Result, Parameters...>;
};

template <class Function>
struct FormulaOfImpl<FunctionOperand<Function>> {
  using type = Function;
};

// The last operand is the function itself.
template <class F, class Result, class... Parameters, class... Formulas>
struct Compose<kernels::Callee<F, Result, Parameters...>, Formulas...> {
  using Arguments = mp_take_c<mp_list<Formulas...>, sizeof...(Parameters)>;
  using type = mp_apply<kernels::Call, mp_push_front<Arguments, kernels::Callee<F, Result, Parameters...>>>;
};

/// A function that expressions share.
template <class F>
struct KeptFunction : Block {
  explicit KeptFunction(F&& f)
      : Block([](Block* block) noexcept { delete static_cast<KeptFunction*>(block); }), function(std::move(f)) {}

  F function;
};

template <class Plan, class F>
FunctionOperand<typename Plan::Function> as_function_operand(F& f) {
  if constexpr (std::is_pointer_v<F>) {
    if (!f) fail<Error>("map_elements", {"the function is a null pointer"});
  }
  if constexpr (Plan::is_lazy) {
    auto* const kept = new KeptFunction<F>(std::move(f));
    return {std::addressof(kept->function), Storage(kept)};
  } else {
    return {std::addressof(f), {}};
  }
}

template <class F, class... Xs>
struct FunctionFirst : std::enable_if<!is_operand_v<F> && (is_operand_v<Plain<Xs>> || ...), int> {};

}  // namespace detail

/// `f` of each valid element of `xs...`, which broadcast by name and may be numbers. Their element types may differ,
/// and 16-bit floats arrive as `float`. The result has the element type that `f` returns. With an expression among
/// `xs...`, it is an expression, which keeps `f`.
///
/// `f` may be called from several threads at once, in any order, and more than once for an element.
template <class F, class... Xs, typename detail::FunctionFirst<F, Xs...>::type = 0>
auto map_elements([[maybe_unused]] F f, Xs&&... xs) {
  using Rule = typename detail::UserMapping<F, detail::Plain<Xs>...>::Rule;
  const char* const operation = "map_elements";
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, Xs...>), operation, xs...);
  } else {
    using Plan = detail::UserPlan<F, detail::Plain<Xs>...>;
    using Mapper = detail::Mapper<
        typename Plan::Function, Plan,
        detail::Plain<decltype(detail::as_argument<detail::OwnElement<detail::Plain<Xs>>>(operation, xs))>...,
        detail::FunctionOperand<typename Plan::Function>>;
    return Mapper::apply(operation, detail::as_argument<detail::OwnElement<detail::Plain<Xs>>>(operation, xs)...,
                         detail::as_function_operand<Plan>(f), std::forward<Xs>(xs)...);
  }
}

}  // namespace axial
