// A formula is a tree of types over numbered inputs. It holds no axes and no data, so all shapes share its code.
#pragma once

#include <axial/backend/calls.hpp>
#include <axial/backend/functions.hpp>
#include <boost/mp11/algorithm.hpp>
#include <utility>

AXIAL_BEGIN_STRICT_MATH

namespace axial::detail::kernels {

namespace cpu {
/// The library's row function for the function at that `place` of `fn::Compiled`. It takes any number of elements.
__attribute__((const)) RowFunction compiled_row(int place, Type type);
}  // namespace cpu

template <class... Sizes>
constexpr int largest_size(Sizes... sizes) {
  int largest = 0;
  ((largest = static_cast<int>(sizes) > largest ? static_cast<int>(sizes) : largest), ...);
  return largest;
}

/// Reads the next input, which is stored as `T`. A row function gets it converted to the computed type.
template <class T>
struct Input {
  using type = Computed<T>;
  static constexpr int input_count = 1;
  static constexpr bool is_input = true;
  /// The bytes of the widest lane that the formula needs.
  static constexpr int widest = sizeof(type);
  /// Whether an element may be undefined, whether a user's function is called, and whether that may throw.
  static constexpr bool can_fail = false;
  static constexpr bool has_call = false;
  static constexpr bool can_throw = false;
  /// Roughly the time for an element, in copies of one.
  static constexpr int cost = 1;

  /// Gives the next lanes, and moves the inputs, which are numbered from `First`, past them.
  template <class Fill, int First>
  AXIAL_INLINE static void evaluate(Lanes<type, Fill>& out, RowInput* inputs, bool& /*defined*/) {
    const auto* const from = static_cast<const type*>(inputs[First].data);
    load_lanes(out, from);
    inputs[First].data = from + (Fill::count & inputs[First].mask);
  }
};

/// The same for an input that is one value in host memory.
template <class T>
struct Constant : Input<T> {
  template <class Fill, int First>
  AXIAL_INLINE static void evaluate(Lanes<Computed<T>, Fill>& out, RowInput* inputs, bool& /*defined*/) {
    load_lanes(out, static_cast<const Computed<T>*>(inputs[First].data));
  }
};

/// Evaluates the arguments `Open...` of the formula `Node`, whose inputs are numbered from `First`, and applies it.
template <class Node, class Fill, int First, class... Open>
struct WithArguments {
  template <class Out, class... Values>
  AXIAL_INLINE static void evaluate(Out& out, RowInput* inputs, bool& defined, const Values&... values) {
    Node::template apply<Fill>(out, inputs + First, defined, values...);
  }
};
template <class Node, class Fill, int First, class Next, class... Open>
struct WithArguments<Node, Fill, First, Next, Open...> {
  template <class Out, class... Values>
  AXIAL_INLINE static void evaluate(Out& out, RowInput* inputs, bool& defined, const Values&... values) {
    Lanes<typename Next::type, Fill> next;
    Next::template evaluate<Fill, First>(next, inputs, defined);
    WithArguments<Node, Fill, First + Next::input_count, Open...>::evaluate(out, inputs, defined, values..., next);
  }
};

/// `Function` of the formulas `Arguments...`.
template <class Function, class... Arguments>
struct Apply {
  using type = decltype(Function::scalar(typename Arguments::type{}...));
  static constexpr int input_count = (Arguments::input_count + ...);
  static constexpr bool is_input = false;
  static constexpr int widest = largest_size(sizeof(type), Arguments::widest..., fn::widens_bytes_v<Function> ? 4 : 1);
  static constexpr int compiled_place = boost::mp11::mp_find<fn::Compiled, Function>::value;
  static constexpr bool is_compiled = compiled_place < int{boost::mp11::mp_size<fn::Compiled>::value} &&
                                      (!Function::has_vector || std::is_same_v<type, double>);
  static constexpr bool divides_integers = fn::divides_v<Function> && std::is_integral_v<type>;
  static constexpr bool can_fail = divides_integers || (Arguments::can_fail || ...);
  static constexpr bool has_call = (Arguments::has_call || ...);
  static constexpr bool can_throw = (Arguments::can_throw || ...);
  // Most functions that take only floats are long ones, such as `exp`.
  static constexpr int cost = (Arguments::cost + ...) + (std::is_same_v<typename Function::takes, fn::Floats> ? 3 : 0);

  template <class Fill, int First>
  AXIAL_INLINE static void evaluate(Lanes<type, Fill>& out, RowInput* inputs, bool& defined) {
    WithArguments<Apply, Fill, First, Arguments...>::evaluate(out, inputs, defined);
  }

  template <class Fill, class... Values>
  AXIAL_INLINE static void apply(Lanes<type, Fill>& out, const RowInput* /*later_inputs*/,
                                 [[maybe_unused]] bool& defined, const Values&... values) {
    using T = boost::mp11::mp_back<boost::mp11::mp_list<typename Arguments::type...>>;
    if constexpr (divides_integers) defined &= is_divisible(values...);
    if constexpr (is_compiled) {
      if constexpr (std::is_same_v<Function, fn::Pow>) {
        if (is_square(out, values...)) return;
      }
      const RowInput rows[] = {{&values, -1}...};
      cpu::compiled_row(compiled_place, type_of<type>)(&out, rows, Fill::count);
    } else if constexpr (!Function::has_vector || (divides_integers && sizeof(type) == 8)) {
      out = Lanes<type, Fill>{};
      for (int lane = 0; lane < Fill::count; ++lane) {
        const type result = Function::scalar(static_cast<typename Arguments::type>(values[lane])...);
        out[lane] = std::is_same_v<type, bool> ? -result : result;
      }
    } else if constexpr (Function::is_predicate) {
      Bits<Lanes<T, Fill>> mask;
      Function::template vector<T>(mask, values...);
      convert_lanes(out, mask);
    } else {
      Function::template vector<T>(out, values...);
      // A byte wraps around in a wider lane too.
      if constexpr (sizeof(type) < sizeof(LaneOf<Lanes<type, Fill>>) && !std::is_same_v<type, bool>)
        wrap_to_byte<type>(out);
    }
  }

 private:
  /// The commonest power costs less than a call.
  template <class V>
  AXIAL_INLINE static bool is_square(V& square, const V& base, const V& exponent) {
    const Bits<V> differs = exponent != 2;
    square = base * base;
    return !has_true_lane(differs);
  }

  template <class V>
  AXIAL_INLINE static bool is_divisible(const V& /*dividend*/, const V& divisor) {
    const Bits<V> is_zero = divisor == 0;
    return !has_true_lane(is_zero);
  }
};

// A user's function, and a call of it. callee.hpp defines them.
template <class F, class Result, class... Parameters>
struct Callee;
template <class Function, class... Arguments>
struct Call;

}  // namespace axial::detail::kernels

AXIAL_END_STRICT_MATH
