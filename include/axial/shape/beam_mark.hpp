// What a `Beam` axis remembers beside its size, so that the hypotheses of different steps are not mixed up.
#pragma once

#include <axial/shape/error.hpp>

namespace axial::detail {

/// One call of `beam_search`. All zeros stand for hypotheses that no search made, which match those of any step.
struct SearchStep {
  /// Unique in the process, and greater for a later call.
  std::int64_t serial = 0;
  /// The serial of the search's first step.
  std::int64_t search = 0;
  /// From 1.
  std::int64_t number = 0;

  bool is_known() const { return serial > 0; }
};

/// The sources of a `BeamMark` that are no step: the scores had no `Beam`, or one of no step, or ids into different
/// steps were combined.
inline constexpr SearchStep single_hypothesis{-1, 0, 0};
inline constexpr SearchStep unmarked_hypotheses{-2, 0, 0};
inline constexpr SearchStep mixed_sources{-3, 0, 0};

struct BeamMark {
  /// The step whose hypotheses lie along the axis.
  SearchStep step;
  /// For a tensor of `Index<Beam>`, the step whose hypotheses its ids name: for `src_beams`, the one before.
  SearchStep source;

  static constexpr int slot_count = 6;

  static BeamMark read(const std::int64_t* slots) {
    return {{slots[0], slots[1], slots[2]}, {slots[3], slots[4], slots[5]}};
  }
  void write(std::int64_t* slots) const {
    for (const std::int64_t number :
         {step.serial, step.search, step.number, source.serial, source.search, source.number})
      *slots++ = number;
  }
};

/// The step that both stand for.
inline SearchStep common_step(const char* operation, SearchStep a, SearchStep b) {
  if (!a.is_known()) return b;
  if (!b.is_known() || a.serial == b.serial) return a;
  fail<ShapeError>(operation, {"the search steps of Beam differ: ", a.number, " and ", b.number,
                               a.search != b.search   ? ", of different searches"
                               : a.number == b.number ? ", of different calls of beam_search"
                                                      : "",
                               ". Reorder what is older by src_beams"});
}

inline BeamMark common_mark(const char* operation, const BeamMark& a, const BeamMark& b) {
  const bool is_mixed = a.source.serial != 0 && b.source.serial != 0 && a.source.serial != b.source.serial;
  return {common_step(operation, a.step, b.step), is_mixed               ? mixed_sources
                                                  : a.source.serial != 0 ? a.source
                                                                         : b.source};
}

}  // namespace axial::detail
