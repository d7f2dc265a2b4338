// The instruction set of the vector loops. Each source of this folder is compiled once for each set, and has a function
// that returns a table of its loops. The code outside this folder is plain C++ that feeds them.
#pragma once

#include <mutex>

// The loops keep vectors in arrays, which the scalable instruction sets do not allow. SSSE3 is too rare to pay for.
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)

/// What the exported `function` returns for the process's instruction set. It is called once.
#define AXIAL_CHOSEN(function)                                                   \
  []() -> const auto& {                                                          \
    static const auto table = (TargetScope(), HWY_DYNAMIC_DISPATCH(function)()); \
    return table;                                                                \
  }                                                                              \
  ()

/// Defines `getter<T>()` for a source whose function `loops()` returns a `ForFloats<Loops>`.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names
#define AXIAL_EXPORT_FOR_FLOATS(Loops, getter) \
  namespace axial::detail::kernels::cpu {      \
  HWY_EXPORT(loops);                           \
  template <class T>                           \
  const Loops<T>& getter() {                   \
    return AXIAL_CHOSEN(loops);                \
  }                                            \
  template const Loops<float>& getter();       \
  template const Loops<double>& getter();      \
  }
// NOLINTEND(bugprone-macro-parentheses)

namespace axial::detail::kernels::cpu {

/// A table for each type in which floats are computed.
template <template <class> class Loops>
struct ForFloats : Loops<float>, Loops<double> {};

/// While it lives, Highway dispatches to the set that `AXIAL_CPU_TARGET` names, if any. Narrowing the choice only for a
/// moment leaves other users of Highway in this process alone.
class TargetScope {
 public:
  TargetScope();
  TargetScope(const TargetScope&) = delete;
  TargetScope& operator=(const TargetScope&) = delete;
  ~TargetScope();

 private:
  std::lock_guard<std::mutex> lock_;
};

}  // namespace axial::detail::kernels::cpu
