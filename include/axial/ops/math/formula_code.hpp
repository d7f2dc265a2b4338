// An expression's type spells its formula as numbers, so that a long chain stays short in a compiler's message. Each
// number is a step of the formula, in postfix order.
#pragma once

#include <axial/backend/formula.hpp>
#include <axial/backend/operands.hpp>

namespace axial::detail {

/// The function that converts to the element type `T`.
template <class T>
using ConversionTo = mp_if_c<kernels::is_short_float(kernels::type_of<T>), fn::Round<T>, fn::Convert<T>>;

/// All that a step can be, but for users' functions. Those of an expression are numbered after these.
using Instructions = mp_append<mp_transform<kernels::Input, kernels::ElementTypes>,
                               mp_transform<kernels::Constant, kernels::ElementTypes>, fn::All,
                               mp_transform<ConversionTo, kernels::ElementTypes>>;

struct FormulaStep {
  static constexpr int argument_bits = 2;
  static constexpr int instruction_bits = 8;

  /// 0 for an input, and so for a user's function.
  int argument_count = 0;
  /// Its place in `Instructions`.
  int instruction = 0;
  /// For an input: whether it is anything but dense in the order of the expression's axes, and which of those it lacks.
  bool is_strided = false;
  AxisBits missing_axes = 0;

  /// The fields from the lowest bits up, so that most codes are small.
  constexpr int code() const {
    const int arrangement = static_cast<int>(missing_axes << 1) | int{is_strided};
    return (arrangement << instruction_bits | instruction) << argument_bits | argument_count;
  }

  static constexpr FormulaStep of(int code) {
    const int arrangement = code >> (argument_bits + instruction_bits);
    FormulaStep step;
    step.argument_count = code & ((1 << argument_bits) - 1);
    step.instruction = code >> argument_bits & ((1 << instruction_bits) - 1);
    step.is_strided = (arrangement & 1) != 0;
    step.missing_axes = static_cast<AxisBits>(arrangement >> 1);
    return step;
  }

  constexpr bool is_input() const { return argument_count == 0; }
};

static_assert(mp_size<Instructions>::value <= 1 << FormulaStep::instruction_bits, "raise instruction_bits");
static_assert(FormulaStep::argument_bits + FormulaStep::instruction_bits + 1 + max_rank < 32, "a code must fit an int");

/// The code of `Instruction` with that many arguments. Past a limit it is 0, which `Encode` leaves out, so that the
/// assertion is the only error: a place outside the list would have the compiler allocate without end.
template <class Instruction, int ArgumentCount>
constexpr int code_of() {
  constexpr int place = place_of<Instructions, Instruction>;
  constexpr bool fits = ArgumentCount < 1 << FormulaStep::argument_bits;
  static_assert(place >= 0, "axial: this function has no number. Add it to fn::All.");
  static_assert(fits, "axial: this function has too many arguments. Raise FormulaStep::argument_bits.");
  return place >= 0 && fits ? FormulaStep{ArgumentCount, place}.code() : 0;
}

/// The list of the users' functions in `Formula`, with repeats.
template <class Formula, bool = Formula::has_call>
struct CalleesOf {
  using type = mp_list<>;
};
template <class Function, class... Arguments>
struct CalleesOf<kernels::Apply<Function, Arguments...>, true> {
  using type = mp_append<typename CalleesOf<Arguments>::type...>;
};
template <class Function, class... Arguments>
struct CalleesOf<kernels::Call<Function, Arguments...>, true> {
  using type = mp_append<typename CalleesOf<Arguments>::type..., mp_list<Function>>;
};

/// The list of the codes of `Formula`, without the arrangements of its inputs. The list `Callees` has its users'
/// functions.
template <class Formula, class Callees>
struct Encode {
  using type = mp_list<mp_int<detail::code_of<Formula, 0>()>>;
};
template <class Function, class... Arguments, class Callees>
struct Encode<kernels::Apply<Function, Arguments...>, Callees> {
  static constexpr int code = detail::code_of<Function, sizeof...(Arguments)>();
  using Steps = mp_append<typename Encode<Arguments, Callees>::type...>;
  using type = mp_if_c<FormulaStep::of(code).is_input(), Steps, mp_push_back<Steps, mp_int<code>>>;
};
template <class Function, class... Arguments, class Callees>
struct Encode<kernels::Call<Function, Arguments...>, Callees> {
  static constexpr int place = int{mp_size<Instructions>::value} + place_of<Callees, Function>;
  static_assert(place < 1 << FormulaStep::instruction_bits, "axial: this chain has too many functions. eval() a part.");
  using type = mp_append<typename Encode<Arguments, Callees>::type..., mp_list<mp_int<FormulaStep{0, place}.code()>>>;
};

/// A stack of formulas after `Function` has replaced the `Count` topmost by a `Node` of them.
template <template <class...> class Node, class Stack, class Function, int Count>
using Replacing = mp_push_front<mp_drop_c<Stack, Count>,
                                mp_apply<Node, mp_push_front<mp_reverse<mp_take_c<Stack, Count>>, Function>>>;

/// A stack of formulas after a step.
template <class Stack, class Instruction, int Count>
struct DecodeStep {
  using type = Replacing<kernels::Apply, Stack, Instruction, Count>;
};
template <class Stack, class Input>
struct DecodeStep<Stack, Input, 0> {
  using type = mp_push_front<Stack, Input>;
};
template <class Stack, class F, class Result, class... Parameters>
struct DecodeStep<Stack, kernels::Callee<F, Result, Parameters...>, 0> {
  using type = Replacing<kernels::Call, Stack, kernels::Callee<F, Result, Parameters...>, sizeof...(Parameters)>;
};

template <class Callees>
struct Decoder {
  using All = mp_append<Instructions, Callees>;
  template <class Stack, class Code>
  using fn = typename DecodeStep<Stack, mp_at_c<All, FormulaStep::of(Code::value).instruction>,
                                 FormulaStep::of(Code::value).argument_count>::type;
};

template <class Callees, int... Codes>
using Decode = mp_front<mp_fold_q<mp_list<mp_int<Codes>...>, mp_list<>, Decoder<Callees>>>;

template <class Code>
using IsInputCode = mp_bool<FormulaStep::of(Code::value).is_input()>;

/// A step with only the fields that say how an input is arranged over the list `Axes`.
template <class Axes, bool IsDense, class Own>
constexpr FormulaStep arrangement_step(Arrangement<IsDense, Own> /*arrangement*/) {
  FormulaStep step;
  step.is_strided = !IsDense || !std::is_same_v<Within<Own, Axes>, Within<Axes, Own>>;
  step.missing_axes = axis_set<Axes, Without<Axes, Own>>;
  return step;
}

/// The inverse.
template <class Axes, class Code>
struct ArrangementIn {
  template <class A>
  using IsMissing = mp_bool<(FormulaStep::of(Code::value).missing_axes & bit(place_of<Axes, A>)) != 0>;
  using type = Arrangement<!FormulaStep::of(Code::value).is_strided, mp_remove_if<Axes, IsMissing>>;
};

/// The code at `place`, and if it is an input, with the next of the `arrangements`.
constexpr int arranged_code(std::initializer_list<int> codes, std::initializer_list<FormulaStep> arrangements,
                            std::size_t place) {
  const FormulaStep step = FormulaStep::of(codes.begin()[place]);
  if (!step.is_input()) return step.code();
  const FormulaStep* next = arrangements.begin();
  for (std::size_t i = 0; i < place; ++i) next += FormulaStep::of(codes.begin()[i]).is_input() ? 1 : 0;
  FormulaStep arranged = *next;
  arranged.instruction = step.instruction;
  return arranged.code();
}

}  // namespace axial::detail
