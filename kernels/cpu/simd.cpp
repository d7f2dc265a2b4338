// Compiles the Highway loops for each instruction set, and picks one set for the life of the process.
#include "simd.hpp"

#include <strings.h>

#include <axial/backend/host/kernels.hpp>
#include <cstdio>
#include <cstdlib>

// The loops keep vectors in arrays, which the scalable instruction sets do not allow. SSSE3 is too rare to pay for.
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd.cpp"
#include <hwy/foreach_target.h>

#include "simd/copy-inl.hpp"
#include "simd/normalize-inl.hpp"
#include "simd/product-inl.hpp"
#include "simd/reduce-inl.hpp"

namespace axial::detail::kernels::cpu::HWY_NAMESPACE {

template <class T>
constexpr auto halves_loop() -> void (*)(const BlockProduct<T>&) {
  if constexpr (has_half_instructions && std::is_same_v<T, float>)
    return &multiply<T, Half>;
  else
    return nullptr;
}

template <class T>
constexpr FloatLoops<T> loops_of{lanes<T>, panel_width<T>, &multiply<T, T>, halves_loop<T>(),
                                 &dots<T>, &reduce<T>,     &normalize<T>};

const Simd* loops() {
  static constexpr Simd table{HWY_TARGET,     loops_of<float>, loops_of<double>, &copy_rows, &stream,
                              &end_streaming, &transpose,      &widen,           &narrow};
  return &table;
}

}  // namespace axial::detail::kernels::cpu::HWY_NAMESPACE

#if HWY_ONCE

namespace axial::detail::kernels::cpu {
namespace {

HWY_EXPORT(loops);

const Simd* choose() {
  const char* wanted = std::getenv("AXIAL_CPU_TARGET");
  if (!wanted || *wanted == '\0') return HWY_DYNAMIC_DISPATCH(loops)();
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    if (strcasecmp(hwy::TargetName(target), wanted) != 0) continue;
    // Narrowing the choice only for a moment leaves other users of Highway in this process alone.
    hwy::GetChosenTarget().Update(target);
    const Simd* chosen = HWY_DYNAMIC_DISPATCH(loops)();
    hwy::GetChosenTarget().DeInit();
    return chosen;
  }
  (void)std::fprintf(stderr, "axial: ignoring AXIAL_CPU_TARGET=%s; this processor has:", wanted);
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    (void)std::fprintf(stderr, " %s", hwy::TargetName(target));
  }
  (void)std::fputc('\n', stderr);
  return HWY_DYNAMIC_DISPATCH(loops)();
}

}  // namespace

const Simd& simd() {
  static const Simd* const chosen = choose();
  return *chosen;
}

const char* target_name() { return hwy::TargetName(simd().target); }

bool uses_avx2() { return HWY_ARCH_X86 && simd().target <= HWY_AVX2; }

}  // namespace axial::detail::kernels::cpu

#endif
