// A formula is a tree of types over numbered inputs. It holds no axes and no data, so all shapes share its code.
#pragma once

#include <axial/backend/calls.hpp>
#include <axial/backend/functions.hpp>
#include <utility>

AXIAL_BEGIN_STRICT_MATH

namespace axial::detail::kernels {

/// Reads the next input, which is stored as `T`. A row function gets it converted to the computed type.
template <class T>
struct Input {
  using type = Computed<T>;
  static constexpr int input_count = 1;
  /// Whether an element may be undefined, whether a user's function is called, and whether that may throw.
  static constexpr bool can_fail = false;
  static constexpr bool has_call = false;
  static constexpr bool can_throw = false;

  template <int Count, int First>
  AXIAL_INLINE static void evaluate(Lanes<type, Count>& out, const RowInput* inputs, std::int64_t i,
                                    bool& /*defined*/) {
    load_lanes<Count>(out, static_cast<const type*>(inputs[First].data) + (i & inputs[First].mask));
  }
};

/// The same for an input that is one value in host memory.
template <class T>
struct Constant : Input<T> {};

/// Evaluates the arguments `Open...` of the formula `Node`, whose inputs are numbered from `First`, and applies it.
template <class Node, int Count, int First, class... Open>
struct WithArguments {
  template <class Out, class... Values>
  AXIAL_INLINE static void evaluate(Out& out, const RowInput* inputs, std::int64_t /*i*/, bool& defined,
                                    const Values&... values) {
    Node::template apply<Count>(out, inputs + First, defined, values...);
  }
};
template <class Node, int Count, int First, class Next, class... Open>
struct WithArguments<Node, Count, First, Next, Open...> {
  template <class Out, class... Values>
  AXIAL_INLINE static void evaluate(Out& out, const RowInput* inputs, std::int64_t i, bool& defined,
                                    const Values&... values) {
    Lanes<typename Next::type, Count> next;
    Next::template evaluate<Count, First>(next, inputs, i, defined);
    WithArguments<Node, Count, First + Next::input_count, Open...>::evaluate(out, inputs, i, defined, values..., next);
  }
};

/// `Function` of the formulas `Arguments...`.
template <class Function, class... Arguments>
struct Apply {
  using type = decltype(Function::scalar(typename Arguments::type{}...));
  static constexpr int input_count = (Arguments::input_count + ...);
  static constexpr bool divides_integers = fn::divides_v<Function> && std::is_integral_v<type>;
  static constexpr bool can_fail = divides_integers || (Arguments::can_fail || ...);
  static constexpr bool has_call = (Arguments::has_call || ...);
  static constexpr bool can_throw = (Arguments::can_throw || ...);

  template <int Count, int First>
  AXIAL_INLINE static void evaluate(Lanes<type, Count>& out, const RowInput* inputs, std::int64_t i, bool& defined) {
    WithArguments<Apply, Count, First, Arguments...>::evaluate(out, inputs, i, defined);
  }

  template <int Count, class... Values>
  AXIAL_INLINE static void apply(Lanes<type, Count>& out, const RowInput* /*later_inputs*/,
                                 [[maybe_unused]] bool& defined, const Values&... values) {
    if constexpr (Function::has_vector && has_vector_v<type> && (has_vector_v<typename Arguments::type> && ...)) {
      Function::vector(out, values...);
    } else {
      out = Lanes<type, Count>{};
      for (int lane = 0; lane < Count; ++lane) {
        if constexpr (divides_integers) defined &= is_divisible(get_lane<type>(values, lane)...);
        set_lane<type>(out, lane, Function::scalar(get_lane<typename Arguments::type>(values, lane)...));
      }
    }
  }

 private:
  static bool is_divisible(type /*dividend*/, type divisor) { return divisor != 0; }
};

// A user's function, and a call of it. callee.hpp defines them.
template <class F, class Result, class... Parameters>
struct Callee;
template <class Function, class... Arguments>
struct Call;

}  // namespace axial::detail::kernels

AXIAL_END_STRICT_MATH
