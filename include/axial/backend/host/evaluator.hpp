// Row functions: a formula over adjacent elements, compiled in the user's program.
#pragma once

#include <axial/backend/formula.hpp>
#include <axial/backend/host/kernels.hpp>

AXIAL_BEGIN_STRICT_MATH

namespace axial::detail::kernels::cpu {

/// Evaluates `count` elements, and moves the inputs past them.
template <class Formula, class Fill>
AXIAL_INLINE bool evaluate_run(typename Formula::type* out, RowInput* inputs, std::int64_t count) {
  bool defined = true;
  for (const auto* const end = out + count; out < end; out += Fill::count) {
    // A large tensor would otherwise wait for memory. The address may lie past the end, where a pointer may not point.
    for (const void* row : {static_cast<const void*>(out), inputs[0].data}) {
      const std::uintptr_t ahead = reinterpret_cast<std::uintptr_t>(row) + 2048;
      __builtin_prefetch(reinterpret_cast<const void*>(ahead));  // NOLINT(performance-no-int-to-ptr)
    }
    Lanes<typename Formula::type, Fill> result;
    Formula::template evaluate<Fill, 0>(result, inputs, defined);
    store_lanes(out, result);
  }
  return defined;
}

/// A register holds more bytes than `row_step`, so a repeated one needs more `copies`.
template <class V>
AXIAL_INLINE void repeat_byte(RowInput& input, V& copies) {
  if (input.mask != 0) return;
  copies = V{} + *static_cast<const std::uint8_t*>(input.data);
  input.data = &copies;
}

/// `Bytes` is the size of a register.
template <class Formula, int Bytes, int... Place>
AXIAL_INLINE bool evaluate_row(void* result, const RowInput* inputs, std::int64_t count,
                               std::integer_sequence<int, Place...> /*places*/) {
  auto* const out = static_cast<typename Formula::type*>(result);
  // A copy for registers. Wider loads than the caller's stores would have to wait for those.
  RowInput local[] = {{inputs[Place].data, inputs[Place].mask}...};
  if constexpr (Formula::widest > 1) {
    return evaluate_run<Formula, Filling<Bytes, Formula::widest>>(out, local, count);
  } else if constexpr (Formula::has_call) {
    // A user's function is a repeated input too, but no byte.
    return evaluate_run<Formula, Filling<row_step, 1>>(out, local, count);
  } else {
    Vector<std::uint8_t, Bytes> copies[Formula::input_count];
    (repeat_byte(local[Place], copies[Place]), ...);
    const std::int64_t whole = count / Bytes * Bytes;
    return evaluate_run<Formula, Filling<Bytes, 1>>(out, local, whole) &&
           evaluate_run<Formula, Filling<row_step, 1>>(out + whole, local, count - whole);
  }
}

template <class Formula>
using InputPlaces = std::make_integer_sequence<int, Formula::input_count>;

template <class Formula>
bool baseline_row(void* out, const RowInput* inputs, std::int64_t count) {
  return evaluate_row<Formula, 16>(out, inputs, count, InputPlaces<Formula>{});
}

#ifdef __x86_64__
template <class Formula>
__attribute__((target("avx2,fma"))) bool avx2_row(void* out, const RowInput* inputs, std::int64_t count) {
  return evaluate_row<Formula, 32>(out, inputs, count, InputPlaces<Formula>{});
}
#endif

// To vectorise a user's function, g++ must be allowed to compute both arms of a branch. That changes no result, but may
// raise the flags of <cfenv>. A function that has no float of its own would take the flags of what is inlined into it.
#ifdef __clang__
#define AXIAL_VECTORIZES_CALLS
#else
#define AXIAL_VECTORIZES_CALLS __attribute__((flatten, optimize("tree-vectorize", "no-trapping-math")))
#endif

template <class Formula>
AXIAL_VECTORIZES_CALLS bool baseline_row_with_calls(void* out, const RowInput* inputs, std::int64_t count) {
  [[maybe_unused]] const auto own_float = static_cast<float>(count);
  return evaluate_row<Formula, 16>(out, inputs, count, InputPlaces<Formula>{});
}

#ifdef __x86_64__
template <class Formula>
AXIAL_VECTORIZES_CALLS __attribute__((target("avx2,fma"))) bool avx2_row_with_calls(void* out, const RowInput* inputs,
                                                                                    std::int64_t count) {
  [[maybe_unused]] const auto own_float = static_cast<float>(count);
  return evaluate_row<Formula, 32>(out, inputs, count, InputPlaces<Formula>{});
}
#endif

#undef AXIAL_VECTORIZES_CALLS

/// Whether `Formula` is no more than a function that the library has.
template <class Formula>
inline constexpr bool is_compiled_v = false;
template <class Function, class... Arguments>
inline constexpr bool is_compiled_v<Apply<Function, Arguments...>> = Apply<Function, Arguments...>::is_compiled &&
                                                                     (Arguments::is_input && ...);

/// The best evaluator of `Formula` for this processor.
template <class Formula>
RowFunction row_function() {
  if constexpr (is_compiled_v<Formula>) {
    return compiled_row(Formula::compiled_place, type_of<typename Formula::type>);
  } else if constexpr (Formula::has_call) {
#ifdef __x86_64__
    if (uses_avx2()) return &avx2_row_with_calls<Formula>;
#endif
    return &baseline_row_with_calls<Formula>;
  } else {
#ifdef __x86_64__
    if (uses_avx2()) return &avx2_row<Formula>;
#endif
    return &baseline_row<Formula>;
  }
}

}  // namespace axial::detail::kernels::cpu

AXIAL_END_STRICT_MATH
