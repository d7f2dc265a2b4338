// Blending neighbours. Every width of vector rounds alike, so a result does not depend on the order of the axes.
#include "simd/resample.hpp"

#include "simd/target.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/resample.cpp"
#include <hwy/foreach_target.h>

#include "simd/common-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace axial::detail::kernels::cpu::HWY_NAMESPACE {
namespace {

/// The lines that share the work on each point. More might collide in the cache.
inline constexpr std::int64_t lines_at_once = 8;

/// One entry of some lines, in vectors of the tag `D`. If it is narrower, the vector spills into the next entries.
template <bool IsWide, class D, class T>
HWY_INLINE void blend_entries(D tag, const BlockResample<T>& block, std::int64_t first, std::int64_t lines,
                              std::int64_t i) {
  constexpr auto step = static_cast<std::int64_t>(hn::MaxLanes(D()));
  const Between point = block.points[i];
  T* const out = block.out.data + first * block.out.line_stride + i * block.out.entry_stride;
  const T* const in = block.in.data + first * block.in.line_stride + point.below * block.in.entry_stride;
  const auto weight = hn::Set(tag, static_cast<T>(point.weight));
  const auto rest = hn::Sub(hn::Set(tag, T{1}), weight);
  const bool is_whole = static_cast<T>(point.weight) == 0;
  for (std::int64_t line = 0; line < lines; ++line) {
    for (std::int64_t next = 0; next < (IsWide ? block.width : 1); next += step) {
      const std::int64_t at = IsWide ? std::min(next, block.width - step) : 0;
      const T* const from = in + line * block.in.line_stride + at;
      auto value = hn::LoadU(tag, from);
      if (!is_whole) value = hn::MulAdd(hn::LoadU(tag, from + block.in.entry_stride), weight, hn::Mul(value, rest));
      hn::StoreU(value, tag, out + line * block.out.line_stride + at);
    }
  }
}

/// Each entry fits one vector of the tag `D`.
template <class D, class T>
HWY_NOINLINE void resample_narrow(D tag, const BlockResample<T>& given) {
  const BlockResample<T> block = given;
  const std::int64_t spare = static_cast<std::int64_t>(hn::MaxLanes(D())) - block.width;
  // The entries from `end` on would spill out of a line, or into what is not the next entry.
  std::int64_t end = block.out.length;
  if (spare > 0) {
    const bool are_adjacent = block.out.entry_stride == block.width && block.in.entry_stride >= block.width;
    const std::int64_t covered = spare <= block.width ? 1 : divide_up(spare, block.width);
    end = are_adjacent ? std::max<std::int64_t>(end - covered, 0) : 0;
    while (end > 0 && block.points[end - 1].below + 1 + covered >= block.in.length) --end;
  }
  for (std::int64_t first = 0; first < block.lines; first += lines_at_once) {
    const std::int64_t lines = std::min(lines_at_once, block.lines - first);
    for (std::int64_t i = 0; i < end; ++i) blend_entries<false>(tag, block, first, lines, i);
    for (std::int64_t i = end; i < block.out.length; ++i)
      blend_entries<true>(hn::CappedTag<T, 1>(), block, first, lines, i);
  }
}

template <class T>
void resample(const BlockResample<T>& given) {
  const BlockResample<T> block = given;
  if (block.width == 1) {
    resample_narrow(hn::CappedTag<T, 1>(), block);
  } else if (block.width >= lanes<T>) {
    for (std::int64_t line = 0; line < block.lines; ++line) {
      for (std::int64_t i = 0; i < block.out.length; ++i) blend_entries<true>(Tag<T>(), block, line, 1, i);
    }
  } else if (block.width <= 4) {
    resample_narrow(hn::CappedTag<T, 4>(), block);
  } else {
    resample_narrow(Tag<T>(), block);
  }
}

template <class T>
constexpr ResampleLoops<T> loops_of{&resample<T>};

ForFloats<ResampleLoops> loops() { return {loops_of<float>, loops_of<double>}; }

}  // namespace
}  // namespace axial::detail::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
AXIAL_EXPORT_FOR_FLOATS(ResampleLoops, resample_loops)
#endif
