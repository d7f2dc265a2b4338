// A chain of elementwise operations that has not run yet.
#pragma once

#include <axial/ops/math/formula_code.hpp>
#include <axial/tensor/print.hpp>
#include <axial/tensor/view.hpp>

namespace axial {
namespace detail {

/// One input of an expression, with strides over the expression's axes. Without data, it is the scalar. It may also be
/// a user's function.
struct Leaf {
  kernels::Operand operand;
  Storage owner;
  std::int64_t scalar;
};

/// Stands for the element type `T` in an expression that calls users' functions, which numbers cannot spell.
template <class T, class... Callees>
struct Calling {};

template <class T>
struct CallingParts {
  using Element = T;
  using Callees = mp_list<>;
};
template <class T, class... Functions>
struct CallingParts<Calling<T, Functions...>> {
  using Element = T;
  using Callees = mp_list<Functions...>;
};

/// The `kernels::Callee` `Function` as an operand. It has an `owner` if an expression is to keep it.
template <class Function>
struct FunctionOperand {
  const void* object;
  Storage owner;

  Shape<> shape() const { return Shape<>{Unset{}}; }
};

template <class Axes, class Function>
kernels::Operand operand(const char* /*operation*/, const FunctionOperand<Function>& f) {
  return {const_cast<void*>(f.object), kernels::Type::none, {}};
}

}  // namespace detail

/// What `lazy(x)` and elementwise operations on it give. It shares ownership of its operands, and reads them at `eval`.
template <class T, class Space, class S, int... Codes>
class Expression : public detail::Habits<Expression<T, Space, S, Codes...>> {
 public:
  // No moves, as for `View`.
  Expression(const Expression&) = default;
  Expression& operator=(const Expression&) & = default;
  ~Expression() = default;

  const S& shape() const AXIAL_BORROWS { return shape_; }

 private:
  template <class>
  friend struct detail::Traits;

  static constexpr int leaf_count = (0 + ... + (detail::FormulaStep::of(Codes).is_input() ? 1 : 0));

  Expression(detail::Unset, S shape) : shape_(std::move(shape)) {}

  S shape_;
  detail::Leaf leaves_[leaf_count]{};
};

namespace detail {

template <class T, class Space, class S, int... Codes>
inline constexpr bool is_expression_v<Expression<T, Space, S, Codes...>> = true;
template <class T, class Space, class S, int... Codes>
inline constexpr bool is_operand_v<Expression<T, Space, S, Codes...>> = true;

template <class T, class Space, class S, int... Codes>
inline constexpr bool is_sketched_v<Expression<T, Space, S, Codes...>> = is_sketched_v<Space>;

template <class T, class Space, class S, int... Codes, class... Xs>
struct DiagnosisImpl<errors::NotATensor<Expression<T, Space, S, Codes...>>, Xs...> {
  using type = errors::NotEvaluated<S>;
};

template <class T, class In, class S, int... Codes>
struct Traits<Expression<T, In, S, Codes...>> {
  using Element = typename CallingParts<T>::Element;
  using Space = In;
  using Extent = S;
  using Formula = Decode<typename CallingParts<T>::Callees, Codes...>;

  // This spells the type afresh, for the reason given at `ExpressionsOver`.
  static Expression<T, In, S, Codes...> make(S shape) { return {Unset{}, std::move(shape)}; }

  template <class E>
  static auto* leaves(E& expression) {
    return &expression.leaves_[0];
  }
};

template <class T, class Space, class S, int... Codes>
struct trace::ArgumentsOf<Expression<T, Space, S, Codes...>> {
  using X = Expression<T, Space, S, Codes...>;

  static void add(Arguments& arguments, const X& x) {
    arguments.push_back({{}, trace::form_of<element_t<X>>(x.shape())});
    for (int i = 0; i < Traits<X>::Formula::input_count; ++i) {
      const Leaf& leaf = Traits<X>::leaves(x)[i];
      if (leaf.operand.type != kernels::Type::none) arguments.push_back({leaf.owner});
    }
  }
};

template <class T, class Space, class S, int... Codes>
struct ArrangementsImpl<Expression<T, Space, S, Codes...>> {
  template <class Code>
  using Decoded = typename ArrangementIn<AxesOf<S>, Code>::type;
  using type = mp_transform<Decoded, mp_copy_if<mp_list<mp_int<Codes>...>, IsInputCode>>;
};

// nvcc remembers the aliases by which a type and its arguments were first reached, and walks them. If those led back
// along a chain of expressions, that would take exponential time. Here they lead only to the first of its kind.
template <class T, class Space, class S>
struct ExpressionsOver {
  template <int... Codes>
  struct With {
    using type = Expression<T, Space, S, Codes...>;
  };
};

template <class T, class Space, class S, class Codes, class Inputs,
          class = std::make_index_sequence<mp_size<Codes>::value>>
struct ExpressionOfImpl;
template <class T, class Space, class S, int... Codes, class... Inputs, std::size_t... Place>
struct ExpressionOfImpl<T, Space, S, mp_list<mp_int<Codes>...>, mp_list<Inputs...>, std::index_sequence<Place...>> {
  static constexpr int code(std::size_t place) {
    return arranged_code({Codes...}, {detail::arrangement_step<AxesOf<S>>(Inputs{})...}, place);
  }
  using type = typename ExpressionsOver<T, Space, S>::template With<code(Place)...>::type;
};

template <class T, class Formula>
struct Spelling {
  using Callees = mp_unique<typename CalleesOf<Formula>::type>;
  using Head = mp_if<mp_empty<Callees>, T, mp_apply<Calling, mp_push_front<Callees, T>>>;
  using Codes = typename Encode<Formula, Callees>::type;
};

/// The expression for `Formula` of the operands `Xs...`.
template <class T, class Space, class S, class Formula, class... Xs>
using ExpressionOf = typename ExpressionOfImpl<typename Spelling<T, Formula>::Head, Space, S,
                                               typename Spelling<T, Formula>::Codes, Arrangements<Xs...>>::type;

/// `operand`, with strides over the shape that is derived from `source`.
kernels::Operand remapped(const kernels::Operand& operand, const Source& source);

/// Writes the kernel operands that `x` stands for, over the list `Axes`, and moves `next` past them.
template <class Axes, class X>
void append_operands([[maybe_unused]] const char* operation, kernels::Operand*& next, const X& x) {
  if constexpr (is_expression_v<X>) {
    for (int i = 0; i < Traits<X>::Formula::input_count; ++i, ++next) {
      const Leaf& leaf = Traits<X>::leaves(x)[i];
      *next = remapped(leaf.operand, detail::source_for<Axes>(x.shape()));
      if (!next->data) next->data = const_cast<std::int64_t*>(&leaf.scalar);
    }
  } else {
    *next++ = detail::operand<Axes>(operation, x);
  }
}

/// The same for the leaves of a new expression, which keep their data alive.
template <class Axes, class X>
void append_leaves([[maybe_unused]] const char* operation, Leaf*& next, const X& x) {
  if constexpr (is_expression_v<X>) {
    for (int i = 0; i < Traits<X>::Formula::input_count; ++i, ++next) {
      *next = Traits<X>::leaves(x)[i];
      next->operand = remapped(next->operand, detail::source_for<Axes>(x.shape()));
    }
  } else {
    *next++ = {detail::operand<Axes>(operation, x), Access::storage(x), 0};
  }
}

template <class Axes, class T>
void append_leaves(const char* /*operation*/, Leaf*& next, const Scalar<T>& scalar) {
  next->operand.type = kernel_type<T>;
  std::memcpy(&next++->scalar, &scalar.value, sizeof(T));
}

template <class Axes, class Function>
void append_leaves(const char* operation, Leaf*& next, const FunctionOperand<Function>& f) {
  *next++ = {detail::operand<Axes>(operation, f), f.owner, 0};
}

}  // namespace detail
}  // namespace axial
