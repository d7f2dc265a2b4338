// A chain of elementwise operations that has not run yet.
#pragma once

#include <axial/tensor/view.hpp>

namespace axial {
namespace detail {

// An expression's type spells its formula as numbers, in postfix order, so that a long chain stays short in a
// compiler's message. A step is its place in this list, times 4, plus its number of arguments. An input's
// thousands say how it is arranged: 1 if it is not dense in the expression's order, plus twice the set of axes it
// lacks.
using Steps =
    mp_list<kernels::Input<float>, kernels::Input<double>, kernels::Input<std::int32_t>, kernels::Input<std::int64_t>,
            kernels::Input<std::uint8_t>, kernels::Input<bool>, kernels::Input<Half>, kernels::Input<BFloat16>,
            kernels::Constant<float>, kernels::Constant<double>, kernels::Constant<std::int32_t>,
            kernels::Constant<std::int64_t>, kernels::Constant<std::uint8_t>, kernels::Constant<bool>, fn::Identity,
            fn::Add, fn::Subtract, fn::Multiply, fn::Divide, fn::Negate, fn::Abs, fn::Minimum, fn::Maximum, fn::Clip,
            fn::Relu, fn::Equal, fn::NotEqual, fn::Less, fn::LessEqual, fn::Greater, fn::GreaterEqual, fn::And, fn::Or,
            fn::Xor, fn::Not, fn::Where, fn::Exp, fn::Log, fn::Sqrt, fn::Rsqrt, fn::Tanh, fn::Erf, fn::Sigmoid,
            fn::Silu, fn::Gelu, fn::GeluTanh, fn::Sin, fn::Cos, fn::Pow, fn::LogGamma, fn::RoundToEven,
            fn::Convert<float>, fn::Convert<double>, fn::Convert<std::int32_t>, fn::Convert<std::int64_t>,
            fn::Convert<std::uint8_t>, fn::Convert<bool>, fn::Round<Half>, fn::Round<BFloat16>>;

template <class Formula>
struct Encode {
  using type = mp_list<mp_int<4 * place_of<Steps, Formula>>>;
};
template <class Function, class... Arguments>
struct Encode<kernels::Apply<Function, Arguments...>> {
  static_assert(mp_contains<Steps, Function>::value, "add the function to Steps");
  using type = mp_push_back<mp_append<typename Encode<Arguments>::type...>,
                            mp_int<4 * place_of<Steps, Function> + int{sizeof...(Arguments)}>>;
};

template <class Stack, class Code, class Step = mp_at_c<Steps, Code::value % 1000 / 4>, int Count = Code::value % 4>
using DecodeStep =
    mp_push_front<mp_drop_c<Stack, Count>, mp_eval_if_q<mp_bool<Count == 0>, Step,
                                                        mp_bind_front_q<mp_quote<mp_apply_q>, mp_quote<kernels::Apply>>,
                                                        mp_push_front<mp_reverse<mp_take_c<Stack, Count>>, Step>>>;

struct Decoder {
  template <class Stack, class Code>
  using fn = DecodeStep<Stack, Code>;
};

template <class Axes, bool IsDense, class Own>
constexpr int arrangement_code(Arrangement<IsDense, Own> /*arrangement*/) {
  const bool in_order = std::is_same_v<Within<Own, Axes>, Within<Axes, Own>>;
  return 1000 * ((IsDense && in_order ? 0 : 1) + 2 * static_cast<int>(axis_set<Axes, Without<Axes, Own>>));
}

template <class Axes, class Code>
struct ArrangementIn {
  template <class A>
  using Lacks = mp_bool<(Code::value / 2000 & 1 << place_of<Axes, A>) != 0>;
  using type = Arrangement<Code::value / 1000 % 2 == 0, mp_remove_if<Axes, Lacks>>;
};

template <class Code>
using IsInputCode = mp_bool<Code::value % 4 == 0>;

/// One input of an expression, with strides over the expression's axes. Without data, it is the scalar.
struct Leaf {
  kernels::Operand operand;
  Storage owner;
  std::int64_t scalar;
};

}  // namespace detail

/// What `lazy(x)` and elementwise operations on it give. It shares ownership of its operands, and reads them at `eval`.
template <class T, class Space, class S, int... Steps>
class Expression {
 public:
  // No moves, as for `View`.
  Expression(const Expression&) = default;
  Expression& operator=(const Expression&) = default;
  ~Expression() = default;

  const S& shape() const { return shape_; }

 private:
  template <class>
  friend struct detail::Traits;

  static constexpr int leaf_count = (0 + ... + (Steps % 4 == 0 ? 1 : 0));

  Expression(detail::Unset, S shape) : shape_(std::move(shape)) {}

  S shape_;
  detail::Leaf leaves_[leaf_count]{};
};

namespace detail {

template <class X>
inline constexpr bool is_expression_v = false;
template <class T, class Space, class S, int... Codes>
inline constexpr bool is_expression_v<Expression<T, Space, S, Codes...>> = true;
template <class T, class Space, class S, int... Codes>
inline constexpr bool is_operand_v<Expression<T, Space, S, Codes...>> = true;

template <class T, class Space, class S, int... Codes>
inline constexpr bool is_sketched_v<Expression<T, Space, S, Codes...>> = is_sketched_v<Space>;

template <class T, class In, class S, int... Codes>
struct Traits<Expression<T, In, S, Codes...>> {
  using Element = T;
  using Space = In;
  using Extent = S;
  using Formula = mp_front<mp_fold_q<mp_list<mp_int<Codes>...>, mp_list<>, Decoder>>;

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
    arguments.push_back({{}, trace::form_of<T>(x.shape())});
    for (int i = 0; i < Traits<X>::Formula::input_count; ++i) arguments.push_back({Traits<X>::leaves(x)[i].owner});
  }
};

template <class T, class Space, class S, int... Codes>
struct ArrangementsImpl<Expression<T, Space, S, Codes...>> {
  template <class Code>
  using Decoded = typename ArrangementIn<AxesOf<S>, Code>::type;
  using type = mp_transform<Decoded, mp_copy_if<mp_list<mp_int<Codes>...>, IsInputCode>>;
};

/// The code at `place` with the arrangement of its input, if it has one.
constexpr int arranged_code(std::initializer_list<int> codes, std::initializer_list<int> arrangements,
                            std::size_t place) {
  const int* arrangement = arrangements.begin();
  for (std::size_t i = 0; i < place; ++i) arrangement += codes.begin()[i] % 4 == 0 ? 1 : 0;
  return codes.begin()[place] + (codes.begin()[place] % 4 == 0 ? *arrangement : 0);
}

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
    return arranged_code({Codes...}, {detail::arrangement_code<AxesOf<S>>(Inputs{})...}, place);
  }
  using type = typename ExpressionsOver<T, Space, S>::template With<code(Place)...>::type;
};

/// The expression for `Formula` of the operands `Xs...`.
template <class T, class Space, class S, class Formula, class... Xs>
using ExpressionOf = typename ExpressionOfImpl<T, Space, S, typename Encode<Formula>::type, Arrangements<Xs...>>::type;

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

}  // namespace detail
}  // namespace axial
