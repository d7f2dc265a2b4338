// The derivative of a formula by one of its inputs, as another formula.
//
// An adjoint of 0 stays 0 under any slope, and a branch that was not taken gets 0 of any adjoint. So a NaN or an
// infinity that does not reach the result does not reach the gradient.
#pragma once

#include <axial/backend/formula.hpp>
#include <axial/backend/operands.hpp>
#include <axial/grad/slopes.hpp>

namespace axial::detail::tape {

/// A formula, and for each of its inputs the number of the array that it reads. So it can name one twice.
template <class F, int... Sources>
struct Term {
  using Formula = F;
  using SourceList = mp_list<mp_int<Sources>...>;
  static constexpr int sources[] = {Sources...};
};

/// The numbers in a derivative: what it is added to, the adjoint and the value of the result, and then the inputs.
enum SourceNumber : std::uint8_t { total_source, adjoint_source, result_source, first_input_source };

/// The derivative by what has no slope.
struct Flat {};

template <class F, class SourceList>
struct TermOfImpl;
template <class F, class... Sources>
struct TermOfImpl<F, mp_list<Sources...>> {
  using type = Term<F, Sources::value...>;
};

template <class F, class... Terms>
using Joined = typename TermOfImpl<F, mp_append<typename Terms::SourceList...>>::type;

template <class Function, class... Terms>
using Of = Joined<kernels::Apply<Function, typename Terms::Formula...>, Terms...>;

template <class T, int Number>
using Read = Term<kernels::Input<T>, Number>;

template <class Value>
using TypeOf = typename Value::Formula::type;

template <class T, class Value>
using As = mp_eval_if<std::is_same<T, TypeOf<Value>>, Value, Of, fn::Convert<T>, Value>;

/// `Formula` with its 16-bit inputs as floats, which is how a backward pass reads them.
template <class Formula>
struct Widened {
  using type = Formula;
};
template <class T>
struct Widened<kernels::Input<T>> {
  using type = kernels::Input<kernels::Computed<T>>;
};
template <template <class...> class Node, class Function, class First, class... Rest>
struct Widened<Node<Function, First, Rest...>> {
  using type = Node<Function, typename Widened<First>::type, typename Widened<Rest>::type...>;
};

template <class Formula, int First, class = std::make_integer_sequence<int, Formula::input_count>>
struct ValueImpl;
template <class Formula, int First, int... Place>
struct ValueImpl<Formula, First, std::integer_sequence<int, Place...>> {
  using type = Term<typename Widened<Formula>::type, first_input_source + First + Place...>;
};

/// The value of a `Formula` whose inputs are numbered from `First`.
template <class Formula, int First>
using Value = typename ValueImpl<Formula, First>::type;

template <class G, class Slope>
using Times = Of<fn::Weighted, Slope, G>;

/// For a slope that only chooses.
template <class G, class Share>
using Chosen = Of<fn::Weighted, G, Share>;

/// The adjoint of the argument number `Place`, from `G`, which is that of the function's value `Y`.
template <class F, int Place, class G, class Y, class A, class B = void, class C = void>
constexpr auto chain() {
  namespace slope = fn::slope;
  // clang-format off
  if constexpr (std::is_same_v<F, fn::Add> || (std::is_same_v<F, fn::Subtract> && Place == 0)) return G{};
  else if constexpr (std::is_same_v<F, fn::Subtract> || std::is_same_v<F, fn::Negate>) return Of<fn::Negate, G>{};
  else if constexpr (std::is_same_v<F, fn::Multiply>) return Times<G, mp_if_c<Place == 0, B, A>>{};
  else if constexpr (std::is_same_v<F, fn::Divide> && Place == 0) return Times<G, Of<slope::Reciprocal, B>>{};
  else if constexpr (std::is_same_v<F, fn::Divide>) return Times<G, Of<slope::OfDivisor, A, B>>{};
  else if constexpr (std::is_same_v<F, fn::Weighted> && Place == 0) return Chosen<G, B>{};
  else if constexpr (std::is_same_v<F, fn::Weighted>) return Times<G, Of<slope::OfWeight, A, B>>{};
  else if constexpr (std::is_same_v<F, fn::Abs>) return Chosen<G, Of<fn::Sign, A>>{};
  else if constexpr (std::is_same_v<F, fn::Relu>) return Chosen<G, Of<slope::OfRelu, Y>>{};
  else if constexpr (std::is_same_v<F, mp_if_c<Place == 0, fn::Maximum, fn::Minimum>>) return Chosen<G, Of<slope::OfMaximum, A, B>>{};
  else if constexpr (std::is_same_v<F, mp_if_c<Place == 0, fn::Minimum, fn::Maximum>>) return Chosen<G, Of<slope::OfMaximum, B, A>>{};
  else if constexpr (std::is_same_v<F, fn::Clip>) return Chosen<G, Of<slope::OfClip<Place>, A, B, C>>{};
  else if constexpr (std::is_same_v<F, fn::Where> && Place == 1) return Chosen<G, As<TypeOf<G>, A>>{};
  else if constexpr (std::is_same_v<F, fn::Where>) return Chosen<G, As<TypeOf<G>, Of<fn::Not, A>>>{};
  else if constexpr (std::is_same_v<F, fn::Exp>) return Times<G, Y>{};
  else if constexpr (std::is_same_v<F, fn::Expm1>) return Times<G, Of<fn::Exp, A>>{};
  else if constexpr (std::is_same_v<F, fn::Log>) return Times<G, Of<slope::Reciprocal, A>>{};
  else if constexpr (std::is_same_v<F, fn::Log1p>) return Times<G, Of<slope::Reciprocal, Of<slope::Successor, A>>>{};
  else if constexpr (std::is_same_v<F, fn::Softplus>) return Times<G, Of<fn::Sigmoid, A>>{};
  else if constexpr (std::is_same_v<F, fn::Sqrt>) return Times<G, Of<slope::OfSqrt, Y>>{};
  else if constexpr (std::is_same_v<F, fn::Rsqrt>) return Times<G, Of<slope::OfRsqrt, Y>>{};
  else if constexpr (std::is_same_v<F, fn::Tanh>) return Times<G, Of<slope::OfTanh, Y>>{};
  else if constexpr (std::is_same_v<F, fn::Sigmoid>) return Times<G, Of<slope::OfSigmoid, Y>>{};
  else if constexpr (std::is_same_v<F, fn::Erf>) return Times<G, Of<slope::OfErf, Of<fn::Exp, Of<slope::MinusSquare, A>>>>{};
  else if constexpr (std::is_same_v<F, fn::Silu>) return Times<G, Of<slope::OfSilu, A, Of<fn::Sigmoid, A>>>{};
  else if constexpr (std::is_same_v<F, fn::Gelu>) return Times<G, Of<slope::OfGelu, A, Of<fn::Erf, Of<slope::OverRootOfTwo, A>>, Of<fn::Exp, Of<slope::MinusSquare, Of<slope::OverRootOfTwo, A>>>>>{};
  else if constexpr (std::is_same_v<F, fn::GeluTanh>) return Times<G, Of<slope::OfGeluTanh, A, Of<fn::Sigmoid, Of<slope::GeluTanhGate, A>>>>{};
  else if constexpr (std::is_same_v<F, fn::Sin>) return Times<G, Of<fn::Cos, A>>{};
  else if constexpr (std::is_same_v<F, fn::Cos>) return Times<G, Of<fn::Negate, Of<fn::Sin, A>>>{};
  else if constexpr (std::is_same_v<F, fn::Pow> && Place == 0) return Times<G, Of<fn::Weighted, Of<fn::Pow, A, Of<slope::Predecessor, B>>, B>>{};
  else if constexpr (std::is_same_v<F, fn::Pow>) return Times<G, Of<fn::Weighted, Of<fn::Log, A>, Y>>{};
  else if constexpr (std::is_same_v<F, fn::LogGamma>) return Times<G, Of<slope::OfLogGamma, A>>{};
  else if constexpr (mp_similar<F, fn::Convert<float>>::value || mp_similar<F, fn::Round<Half>>::value) return As<TypeOf<A>, G>{};
  else {
    static_assert(mp_contains<mp_list<fn::Floor, fn::Ceil, fn::RoundToEven, fn::Sign>, F>::value, "axial: this function has no derivative. Add it to chain().");
    return Flat{};
  }
  // clang-format on
}

/// The same for a `kernels::Callee`, whose object is the input number `Object`. own_derivative.hpp defines it.
template <class Callee, int Place, int Object, class G, class... Values>
struct ChainOfCall;

/// The adjoint of the input number `Wanted` of a `Formula` whose inputs are numbered from `First`, and whose own
/// adjoint is `G`. An element that is no float has none.
template <class Formula, int First, int Wanted, class G, bool = std::is_floating_point_v<typename Formula::type>>
struct Pulled {
  using type = Flat;
};
template <class T, int First, class G>
struct Pulled<kernels::Input<T>, First, First, G, true> {
  using type = G;
};

template <int First, int Wanted, class... Arguments>
struct Branches {
  static constexpr int first_of(int before) {
    int first = First;
    ((first += before-- > 0 ? Arguments::input_count : 0), ...);
    return first;
  }
  static constexpr int count = sizeof...(Arguments);

  /// The argument that has the wanted input.
  static constexpr int find() {
    int found = 0;
    while (found < count && first_of(found + 1) <= Wanted) ++found;
    return found;
  }
  static constexpr int place = find();
  using Taken = mp_at_c<mp_list<Arguments..., kernels::Input<bool>>, place>;

  template <class Argument, class Place>
  using ValueAt = Value<Argument, first_of(Place::value)>;
  using Values = mp_transform<ValueAt, mp_list<Arguments...>, mp_iota_c<count>>;

  template <class Step, class... Given>
  static constexpr auto go_on(mp_list<Given...> /*values*/) {
    if constexpr (!std::is_floating_point_v<typename Taken::type>) {
      return Flat{};
    } else {
      using G = decltype(Step::template adjoint<place, Given...>());
      if constexpr (std::is_same_v<G, Flat>)
        return Flat{};
      else
        return typename Pulled<Taken, first_of(place), Wanted, G>::type{};
    }
  }

  template <class Step>
  using Through = decltype(go_on<Step>(Values{}));
};

template <class Function, class G, class Y>
struct OfFunction {
  template <int Place, class... Values>
  static constexpr auto adjoint() {
    return tape::chain<Function, Place, G, Y, Values...>();
  }
};

template <class Callee, int Object, class G>
struct OfCall {
  template <int Place, class... Values>
  static constexpr auto adjoint() {
    return typename ChainOfCall<Callee, Place, Object, G, Values...>::type{};
  }
};

template <class Function, class... Arguments, int First, int Wanted, class G>
struct Pulled<kernels::Apply<Function, Arguments...>, First, Wanted, G, true> {
  using Y = Value<kernels::Apply<Function, Arguments...>, First>;
  using type = typename Branches<First, Wanted, Arguments...>::template Through<OfFunction<Function, G, Y>>;
};
template <class Callee, class... Arguments, int First, int Wanted, class G>
struct Pulled<kernels::Call<Callee, Arguments...>, First, Wanted, G, true> {
  using type =
      typename Branches<First, Wanted,
                        Arguments...>::template Through<OfCall<Callee, First + (Arguments::input_count + ...), G>>;
};

template <class Formula, int Wanted, bool = std::is_floating_point_v<typename Formula::type>>
struct DerivativeImpl : Pulled<Formula, 0, Wanted, Read<typename Formula::type, adjoint_source>> {};

// Where a slope follows from the result, that is kept and not the input. The next layer mostly keeps it anyway.
template <class Function, class T>
struct DerivativeImpl<kernels::Apply<Function, kernels::Input<T>>, 0, true> {
  using Formula = kernels::Apply<Function, kernels::Input<T>>;
  using Y = mp_if<std::is_floating_point<T>, Read<T, result_source>, Value<Formula, 0>>;
  using type = typename Branches<0, 0, kernels::Input<T>>::template Through<
      OfFunction<Function, Read<typename Formula::type, adjoint_source>, Y>>;
};

/// The adjoint of the input number `Wanted` of `Formula`: a `Term`, or `Flat`.
template <class Formula, int Wanted>
using Derivative = typename DerivativeImpl<Formula, Wanted>::type;

/// `Value` added to the total.
template <class Value>
using Added = Of<fn::Add, Read<TypeOf<Value>, total_source>, Value>;

}  // namespace axial::detail::tape
