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
  static constexpr bool can_fail = false;

  template <int Count, int First>
  AXIAL_INLINE static void evaluate(Lanes<type, Count>& out, const RowInput* inputs, std::int64_t i,
                                    bool& /*defined*/) {
    load_lanes<Count>(out, static_cast<const type*>(inputs[First].data) + (i & inputs[First].mask));
  }
};

/// The same for an input that is one value in host memory.
template <class T>
struct Constant : Input<T> {};

/// `Function` of the formulas `Arguments...`.
template <class Function, class... Arguments>
struct Apply {
  using type = decltype(Function::scalar(typename Arguments::type{}...));
  static constexpr int input_count = (Arguments::input_count + ...);
  static constexpr bool divides_integers = fn::divides_v<Function> && std::is_integral_v<type>;
  static constexpr bool can_fail = divides_integers || (Arguments::can_fail || ...);

  template <int Count, int First>
  AXIAL_INLINE static void evaluate(Lanes<type, Count>& out, const RowInput* inputs, std::int64_t i, bool& defined) {
    Rest<Count, First, Arguments...>::evaluate(out, inputs, i, defined);
  }

 private:
  /// With all arguments evaluated, applies the function.
  template <int Count, int First, class... Open>
  struct Rest {
    template <class... Values>
    AXIAL_INLINE static void evaluate(Lanes<type, Count>& out, const RowInput* /*inputs*/, std::int64_t /*i*/,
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
  };

  /// Evaluates the next argument, and adds it to `values`.
  template <int Count, int First, class Next, class... Open>
  struct Rest<Count, First, Next, Open...> {
    template <class... Values>
    AXIAL_INLINE static void evaluate(Lanes<type, Count>& out, const RowInput* inputs, std::int64_t i, bool& defined,
                                      const Values&... values) {
      Lanes<typename Next::type, Count> next;
      Next::template evaluate<Count, First>(next, inputs, i, defined);
      Rest<Count, First + Next::input_count, Open...>::evaluate(out, inputs, i, defined, values..., next);
    }
  };

  static bool is_divisible(type /*dividend*/, type divisor) { return divisor != 0; }
};

}  // namespace axial::detail::kernels

AXIAL_END_STRICT_MATH
