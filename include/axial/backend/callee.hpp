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

/// What a lane of `T` holds.
template <class T>
using Lane = mp_if<std::is_same<T, bool>, std::int32_t, T>;

/// `Lanes<T, Count>` in memory, for a loop to read.
template <class T, int Count>
class LaneArray {
 public:
  AXIAL_INLINE explicit LaneArray(const Lanes<T, Count>& lanes) {
    // clang 14 keeps the lanes in a register only if it has stored them as a vector.
    Whole whole;
    std::memcpy(&whole, &lanes, sizeof whole);
    whole_ = whole;
  }

  AXIAL_INLINE T operator[](int lane) const {
    Lane<T> value;
    std::memcpy(&value, reinterpret_cast<const char*>(&whole_) + static_cast<std::size_t>(lane) * sizeof value,
                sizeof value);
    return static_cast<T>(value);
  }

 private:
#ifdef __clang__
  using Whole __attribute__((vector_size(sizeof(Lane<T>) * Count))) = Lane<T>;
#else
  using Whole = Lanes<T, Count>;
#endif
  Whole whole_;
};

/// `Function`, which is a `Callee`, of the formulas `Arguments...`. It is itself the input after theirs.
template <class Function, class... Arguments>
struct Call {
  using type = typename Function::type;
  static constexpr int input_count = (Arguments::input_count + ...) + 1;
  static constexpr bool can_fail = (Arguments::can_fail || ...);
  static constexpr bool has_call = true;
  static constexpr bool can_throw = Function::can_throw || (Arguments::can_throw || ...);

  template <int Count, int First>
  AXIAL_INLINE static void evaluate(Lanes<type, Count>& out, const RowInput* inputs, std::int64_t i, bool& defined) {
    WithArguments<Call, Count, First, Arguments...>::evaluate(out, inputs, i, defined);
  }

  template <int Count, class... Values>
  AXIAL_INLINE static void apply(Lanes<type, Count>& out, const RowInput* later_inputs, bool& /*defined*/,
                                 const Values&... values) {
    call_each<Count>(out, *later_inputs, LaneArray<typename Arguments::type, Count>(values)...);
  }

 private:
  template <int Count, class... Arrays>
  AXIAL_INLINE static void call_each(Lanes<type, Count>& out, const RowInput& function, const Arrays&... arrays) {
    using F = typename Function::Object;
    // A copy loads its captures whichever branch it takes, so its branches can become selections.
    constexpr bool is_copied = std::is_trivially_copy_constructible_v<F> && sizeof(F) <= 256;
    const mp_if_c<is_copied, F, const F&> f = *static_cast<const F*>(function.data);
    int count = Count;
#ifdef __clang__
    // Unrolled before it is vectorised, the loop would keep its branches. The mask is 0, and only hides the count until
    // then. Lanes that are arrays, or need two registers, are faster unrolled.
    constexpr bool stays_a_loop = has_vector_v<type> && ((sizeof(Arrays) <= sizeof(Lanes<float, Count>)) && ...);
    if (stays_a_loop && __builtin_constant_p(function.mask)) count += static_cast<int>(function.mask);
#endif
    Lane<type> results[Count];
    for (int lane = 0; lane < count; ++lane) {
      const type result = Function::call(f, arrays[lane]...);
      if constexpr (std::is_same_v<type, bool>)
        results[lane] = -static_cast<std::int32_t>(result);
      else
        results[lane] = result;
    }
    std::memcpy(&out, results, sizeof out);
  }
};

}  // namespace axial::detail::kernels

AXIAL_END_STRICT_MATH
