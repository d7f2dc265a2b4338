// Picks one instruction set for the life of the process.
#include "simd/target.hpp"

#include <strings.h>

#include <axial/backend/host/kernels.hpp>
#include <cstdio>
#include <cstdlib>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/target.cpp"
#include <hwy/foreach_target.h>
// After that.
#include <hwy/highway.h>

namespace axial::detail::kernels::cpu::HWY_NAMESPACE {
namespace {

std::int64_t own_target() { return HWY_TARGET; }

}  // namespace
}  // namespace axial::detail::kernels::cpu::HWY_NAMESPACE

#if HWY_ONCE
namespace axial::detail::kernels::cpu {
namespace {

HWY_EXPORT(own_target);

std::mutex choosing;

/// The set that `AXIAL_CPU_TARGET` names, or 0.
std::int64_t read_wanted_target() {
  const char* wanted = std::getenv("AXIAL_CPU_TARGET");
  if (!wanted || *wanted == '\0') return 0;
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    if (strcasecmp(hwy::TargetName(target), wanted) == 0) return target;
  }
  (void)std::fprintf(stderr, "axial: ignoring AXIAL_CPU_TARGET=%s; this processor has:", wanted);
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    (void)std::fprintf(stderr, " %s", hwy::TargetName(target));
  }
  (void)std::fputc('\n', stderr);
  return 0;
}

std::int64_t wanted_target() {
  static const std::int64_t target = read_wanted_target();
  return target;
}

std::int64_t chosen_target() { return AXIAL_CHOSEN(own_target); }

}  // namespace

TargetScope::TargetScope() : lock_(choosing) {
  if (wanted_target() != 0) hwy::GetChosenTarget().Update(wanted_target());
}

TargetScope::~TargetScope() {
  if (wanted_target() != 0) hwy::GetChosenTarget().DeInit();
}

const char* target_name() { return hwy::TargetName(chosen_target()); }

bool uses_avx2() { return HWY_ARCH_X86 && chosen_target() <= HWY_AVX2; }

}  // namespace axial::detail::kernels::cpu
#endif
