// What all elementwise operations share: their rule, and running them now or adding them to an expression.
#pragma once

#include <axial/ops/math/expression.hpp>
#include <axial/rules/broadcast.hpp>

namespace axial::detail {

/// Stand for functions whose result has another element type, or is an expression, or is a tensor.
template <class To>
struct Cast {
  using takes = fn::Anything;
};
struct Lazy : fn::Identity {};
struct Eval : fn::Identity {};

/// Stands for the bit operation `F`, on bools only.
template <class F>
struct Logical {};

template <class F>
struct FunctionOf {
  using type = mp_if<std::is_base_of<fn::Identity, F>, fn::Identity, F>;
  template <class T>
  using Result = mp_if_c<F::is_predicate, bool, T>;
  template <class T>
  using Check = OfKind<T, mp_if<std::is_same<typename F::takes, fn::IntegersOrBools>,
                                mp_if_c<is_integer_v<T>, Integers, fn::Bools>, typename F::takes>>;
};
template <class F>
struct FunctionOf<Logical<F>> : FunctionOf<F> {
  template <class T>
  using Check = OfKind<T, fn::Bools>;
};
template <class To>
struct FunctionOf<Cast<To>> {
  using type = ConversionTo<Stored<To>>;
  template <class T>
  using Result = To;
  template <class T>
  using Check = FirstError<Storable<To, Host>, Require<!is_index_v<To> || !is_float_v<T>, errors::NotIds<T>>>;
};

template <class X>
using IsOperand = mp_bool<is_operand_v<X>>;

/// The shape that `X` brings to an elementwise operation.
template <class X>
struct ExtentOfImpl {
  using type = mp_if_c<is_scalar_v<X>, Shape<>, Dense<X>>;
};
template <class T, class Space, class S, int... Codes>
struct ExtentOfImpl<Expression<T, Space, S, Codes...>> {
  using type = S;
};
template <class X>
using ExtentOf = typename ExtentOfImpl<X>::type;

/// The element type of the list `Values`: that of its first tensor. Plain numbers alone give `float`.
template <class Values, class First = mp_front<Values>>
using CommonElement = mp_if<mp_any_of<Values, IsOperand>, element_t<FrontOr<mp_copy_if<Values, IsOperand>>>,
                            mp_if_c<std::is_arithmetic_v<First> && !std::is_same_v<First, bool>, float, First>>;

template <class T>
struct HasElement {
  template <class X>
  using fn =
      mp_if_c<is_operand_v<X>, Require<std::is_same_v<T, element_t<X>>, errors::MixedElementTypes<T, element_t<X>>>,
              Accepts<T, X>>;
};

/// The rule of `F` applied to `Xs...`, and what follows from it.
template <class F, class... Xs>
struct Mapping {
  static constexpr bool has_condition = std::is_same_v<F, fn::Where>;
  using Arguments = mp_list<Xs...>;
  using Values = mp_drop_c<Arguments, has_condition ? 1 : 0>;
  using Operands = mp_copy_if<Arguments, IsOperand>;
  using T = CommonElement<Values>;
  using Space = space_t<mp_front<Operands>>;
  using Result = typename FunctionOf<F>::template Result<T>;
  using Shapes = rules::Elementwise<ExtentOf<Xs>...>;
  using Broadcast = typename mp_if<std::is_same<F, fn::Multiply>, ProductDiagnosis<Shapes>, mp_identity<Shapes>>::type;
  using Rule = FirstError<Broadcast, mp_apply<SameSpace, Operands>,
                          mp_if_c<has_condition, OfKind<CommonElement<mp_take_c<Arguments, 1>>, fn::Bools>, Ok>,
                          mp_apply<FirstError, mp_transform_q<HasElement<T>, Values>>,
                          typename FunctionOf<F>::template Check<T>, Broadcast>;
  static constexpr bool is_lazy = std::is_same_v<F, Lazy> || (!std::is_same_v<F, Eval> && (is_expression_v<Xs> || ...));
};

/// A number becomes a scalar of the type in which `T` is computed; an operand stays what it is.
template <class T, class X>
decltype(auto) as_argument([[maybe_unused]] const char* operation, const X& x) {
  if constexpr (is_operand_v<X>)
    return (x);
  else
    return Scalar<kernels::Computed<Stored<T>>>{detail::to_element<kernels::Computed<Stored<T>>>(operation, x)};
}

template <class X>
struct FormulaOfImpl {
  using type = kernels::Input<Stored<element_t<X>>>;
};
template <class T>
struct FormulaOfImpl<Scalar<T>> {
  using type = kernels::Constant<T>;
};
template <class T, class Space, class S, int... Codes>
struct FormulaOfImpl<Expression<T, Space, S, Codes...>> {
  using type = typename Traits<Expression<T, Space, S, Codes...>>::Formula;
};

template <class Function, class... Formulas>
struct Compose {
  using type = kernels::Apply<Function, Formulas...>;
};
template <class Formula>
struct Compose<fn::Identity, Formula> {
  using type = Formula;
};

template <class F, class... Xs>
using FormulaOf = typename Compose<typename FunctionOf<F>::type, typename FormulaOfImpl<Xs>::type...>::type;

/// Whether `Formula` may throw when a part of its result is written. Nothing on a device throws but a failed check.
template <class Formula, class Space>
inline constexpr bool stops_midway_v = Formula::can_fail ||
                                       (Formula::can_throw && SpaceTraits<Space>::is_host_addressable);

/// Storing a 16-bit float rounds it anyway, and much faster.
template <class Formula>
struct Unrounded {
  using type = Formula;
};
template <class To, class Argument>
struct Unrounded<kernels::Apply<fn::Round<To>, Argument>> {
  using type = kernels::Apply<fn::Convert<float>, Argument>;
};

/// Whether `X` is a number, or a tensor on the host that is stored as the tensor `Out` is, and as it is computed.
template <class X, class Out>
inline constexpr bool runs_along_v = (std::is_same_v<X, Out> || std::is_same_v<X, Scalar<element_t<Out>>>)&&is_tensor_v<
    Out>&& std::is_same_v<space_t<Out>, Host>&& std::is_floating_point_v<element_t<Out>>;

/// An operand of a row function.
template <class T>
struct RowOperand {
  template <class X>
  explicit RowOperand(const X& tensor) : input{tensor.data(), -1} {}
  explicit RowOperand(const Scalar<T>& scalar) : input{copies, 0} {
    for (T& copy : copies) copy = scalar.value;
  }

  kernels::RowInput input;
  T copies[kernels::row_step];
};

/// Small tensors without padding are one row, which takes less time than telling a kernel of their axes would.
template <class Formula, class T, class... Rows>
bool map_as_row(const Dims& dims, std::int64_t count, const T* out, const Rows&... rows) {
  if (count < kernels::row_step || count > kernels::cpu::longest_single_row || !out || (!rows.input.data || ...))
    return false;
  for (int axis = 0; axis < dims.rank(); ++axis) {
    if (dims.lengths(axis)) return false;
  }
  const kernels::RowInput inputs[] = {rows.input...};
  return kernels::cpu::run_row(kernels::cpu::row_function<Formula>(), const_cast<T*>(out), inputs, sizeof...(Rows),
                               count, sizeof(T));
}

/// `out = F(xs...)` over the valid positions of `shape`. The padding of a new `out` may be written too.
template <class F, bool IsNew = false, class S, class Out, class... Xs>
void map_into(const char* operation, const S& shape, const Out& out, const Xs&... xs) {
  using Formula = typename Unrounded<FormulaOf<F, Xs...>>::type;
  if constexpr ((runs_along_v<Xs, Out> && ...)) {
    if (detail::map_as_row<Formula>(detail::dims(shape), detail::element_count(shape), out.data(),
                                    RowOperand<element_t<Out>>(xs)...))
      return;
  }
  kernels::Operand inputs[Formula::input_count];
  kernels::Operand* next = inputs;
  (detail::append_operands<AxesOf<S>>(operation, next, xs), ...);
  const kernels::Map call{detail::domain(shape), detail::operand<AxesOf<S>>(operation, out), inputs,
                          Formula::input_count,  !Formula::can_fail && !Formula::has_call,   IsNew,
                          Formula::cost};
  if (!Backend<space_t<Out>>::run(operation, call, kernels::KnownTypes<Formula>{}, shape, out, xs...))
    fail_on_division(operation);
}

/// `originals` are `xs...` as the caller passed them, and may give their buffer to the result.
template <class F, class Plan, class... Xs>
struct Mapper {
  using S = typename Plan::Rule;
  using Formula = FormulaOf<F, Xs...>;

  template <class... Originals>
  static auto apply(const char* operation, const Xs&... xs, [[maybe_unused]] Originals&&... originals) {
    S shape = detail::derive<S>(operation, xs.shape()...);
    if constexpr (Plan::is_lazy) {
      using Result = ExpressionOf<typename Plan::Result, typename Plan::Space, S, Formula, Xs...>;
      auto expression = Traits<Result>::make(std::move(shape));
      Leaf* next = Traits<Result>::leaves(expression);
      (detail::append_leaves<AxesOf<S>>(operation, next, xs), ...);
      return expression;
    } else {
      // An operand whose elements might have to be kept for an exception is passed as an lvalue.
      Output<TensorOf<typename Plan::Result, typename Plan::Space, S>> out(
          operation, std::move(shape),
          static_cast<mp_if_c<stops_midway_v<Formula, typename Plan::Space>, Originals&, Originals&&>>(originals)...);
      detail::map_into<F, true>(operation, out.tensor().shape(), out.tensor(), xs...);
      return out.finish();
    }
  }
};

template <class F, class... Xs>
using MapRule = Raised<typename Mapping<F, Plain<Xs>...>::Rule, Xs...>;

/// `F(xs...)`. The caller takes `sizeof(MapRule<F, Xs...>)`, as for `reject`.
template <class F, class... Xs>
auto map(const char* name, Xs&&... xs) {
  using Plan = Mapping<F, Plain<Xs>...>;
  if constexpr (is_error_v<typename Plan::Rule>) {
    return detail::reject<typename Plan::Rule>(0, name, xs...);
  } else {
    using T = typename Plan::T;
    return Mapper<F, Plan, Plain<decltype(detail::as_argument<T>(name, xs))>...>::apply(
        name, detail::as_argument<T>(name, xs)..., std::forward<Xs>(xs)...);
  }
}

}  // namespace axial::detail
