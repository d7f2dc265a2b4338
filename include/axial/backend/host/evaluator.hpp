// Row functions: a formula over adjacent elements, compiled in the user's program.
#pragma once

#include <axial/backend/formula.hpp>
#include <axial/backend/host/kernels.hpp>

AXIAL_BEGIN_STRICT_MATH

namespace axial::detail::kernels::cpu {

template <class Formula, int Count>
AXIAL_INLINE bool evaluate_row(void* out, const RowInput* inputs, std::int64_t count) {
  // A local copy, which stores to `out` cannot alias.
  RowInput local[Formula::input_count];
  std::memcpy(local, inputs, sizeof local);
  bool defined = true;
  for (std::int64_t i = 0; i < count; i += Count) {
    // A large tensor would otherwise wait for memory. The address may lie past the end, where a pointer may not point.
    for (const void* row : {static_cast<const void*>(out), local[0].data}) {
      const std::uintptr_t ahead = reinterpret_cast<std::uintptr_t>(row) +
                                   static_cast<std::uintptr_t>(i) * sizeof(typename Formula::type) + 2048;
      __builtin_prefetch(reinterpret_cast<const void*>(ahead));  // NOLINT(performance-no-int-to-ptr)
    }
    Lanes<typename Formula::type, Count> result;
    Formula::template evaluate<Count, 0>(result, local, i, defined);
    store_lanes<Count>(static_cast<typename Formula::type*>(out) + i, result);
  }
  return defined;
}

template <class Formula>
bool baseline_row(void* out, const RowInput* inputs, std::int64_t count) {
  return evaluate_row<Formula, 4>(out, inputs, count);
}

#ifdef __x86_64__
template <class Formula>
__attribute__((target("avx2,fma"))) bool avx2_row(void* out, const RowInput* inputs, std::int64_t count) {
  return evaluate_row<Formula, 8>(out, inputs, count);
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
  return evaluate_row<Formula, 4>(out, inputs, count);
}

#ifdef __x86_64__
template <class Formula>
AXIAL_VECTORIZES_CALLS __attribute__((target("avx2,fma"))) bool avx2_row_with_calls(void* out, const RowInput* inputs,
                                                                                    std::int64_t count) {
  [[maybe_unused]] const auto own_float = static_cast<float>(count);
  return evaluate_row<Formula, 8>(out, inputs, count);
}
#endif

#undef AXIAL_VECTORIZES_CALLS

/// The best evaluator of `Formula` for this processor.
template <class Formula>
RowFunction row_function() {
  if constexpr (Formula::has_call) {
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
