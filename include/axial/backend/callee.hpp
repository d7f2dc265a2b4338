// A user's function in a formula. It works on one element, so on the host it is the compiler that vectorises it. What
// each compiler needs for that at -O2 is here and in host/evaluator.hpp; benchmarks/kernels.cpp shows if it fails.
#pragma once

#include <axial/backend/formula.hpp>
#include <axial/backend/operands.hpp>

namespace axial::detail {

/// Whether the kernels of `Space` can call an `F`. A backend that cannot call all functions specialises it.
template <class Space, class F>
inline constexpr bool can_call_v = true;

namespace kernels {

/// The function object `F`, which takes `Parameters...` and gives the element type `Result`. As an input of a formula,
/// it is an operand of `Type::none`, which points to the object in host memory.
template <class F, class Result, class... Parameters>
struct Callee {
  using Object = F;
  using type = Computed<Stored<Result>>;
  static constexpr bool can_throw = !noexcept(std::declval<const F&>()(std::declval<Parameters>()...));

  AXIAL_HOST_DEVICE static type computed(const Result& result) {
    if constexpr (is_index_v<Result>)
      return result.value;
    else
      return result;
  }

  // This has the user's own flags, so all that `f` calls is inlined here. g++ inlines it in turn into a row function
  // with other flags, unless it has made a clone of it.
#ifdef __clang__
  __attribute__((flatten, always_inline))
#else
  __attribute__((flatten, noclone))
#endif
  static type
  call(const F& f, Stored<Parameters>... arguments) {
    return computed(f(Parameters(arguments)...));
  }
};

}  // namespace kernels
}  // namespace axial::detail

AXIAL_BEGIN_STRICT_MATH

namespace axial::detail::kernels {

/// `Lanes<T, Fill>` in memory, for a loop to read.
template <class T, class Fill>
class LaneArray {
 public:
  AXIAL_INLINE explicit LaneArray(const Lanes<T, Fill>& lanes) : lanes_(lanes) {}

  AXIAL_INLINE T operator[](int lane) const {
    typename Fill::template Lane<T> value;
    std::memcpy(&value, reinterpret_cast<const char*>(&lanes_) + static_cast<std::size_t>(lane) * sizeof value,
                sizeof value);
    return static_cast<T>(value);
  }

 private:
  Lanes<T, Fill> lanes_;
};

/// `Function`, which is a `Callee`, of the formulas `Arguments...`. It is itself the input after theirs.
template <class Function, class... Arguments>
struct Call {
  using type = typename Function::type;
  static constexpr int input_count = (Arguments::input_count + ...) + 1;
  static constexpr bool is_input = false;
  static constexpr int widest = largest_size(sizeof(type), Arguments::widest...);
  static constexpr bool can_fail = (Arguments::can_fail || ...);
  static constexpr bool has_call = true;
  static constexpr bool can_throw = Function::can_throw || (Arguments::can_throw || ...);
  static constexpr int cost = (Arguments::cost + ...) + 3;

  template <class Fill, int First>
  AXIAL_INLINE static void evaluate(Lanes<type, Fill>& out, RowInput* inputs, bool& defined) {
    WithArguments<Call, Fill, First, Arguments...>::evaluate(out, inputs, defined);
  }

  template <class Fill, class... Values>
  AXIAL_INLINE static void apply(Lanes<type, Fill>& out, const RowInput* later_inputs, bool& /*defined*/,
                                 const Values&... values) {
    call_each<Fill>(out, *later_inputs, LaneArray<typename Arguments::type, Fill>(values)...);
  }

 private:
  template <class Fill, class... Arrays>
  AXIAL_INLINE static void call_each(Lanes<type, Fill>& out, const RowInput& function, const Arrays&... arrays) {
    using F = typename Function::Object;
    // A copy loads its captures whichever branch it takes, so its branches can become selections.
    constexpr bool is_copied = std::is_trivially_copy_constructible_v<F> && sizeof(F) <= 256;
    const mp_if_c<is_copied, F, const F&> f = *static_cast<const F*>(function.data);
    int count = Fill::count;
#ifdef __clang__
    // Unrolled before it is vectorised, the loop would keep its branches. The mask is 0, and only hides the count until
    // then. Other lanes than those of floats are faster unrolled.
    constexpr bool stays_a_loop = widest == 4 && (std::is_same_v<type, float> || std::is_same_v<type, bool>);
    if (stays_a_loop && __builtin_constant_p(function.mask)) count += static_cast<int>(function.mask);
#endif
    using Lane = typename Fill::template Lane<type>;
    Lane results[Fill::count];
    for (int lane = 0; lane < count; ++lane) {
      const type result = Function::call(f, arrays[lane]...);
      if constexpr (std::is_same_v<type, bool>)
        results[lane] = static_cast<Lane>(-Lane{result});
      else
        results[lane] = result;
    }
    std::memcpy(&out, results, sizeof out);
  }
};

}  // namespace axial::detail::kernels

AXIAL_END_STRICT_MATH
