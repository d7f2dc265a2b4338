#include "simd/sample.hpp"

#include "simd/target.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/sample.cpp"
#include <hwy/foreach_target.h>

#include "simd/exp-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace axial::detail::kernels::cpu::HWY_NAMESPACE {
namespace {

template <class T>
void weigh(T* weights, const T* logits, std::int64_t blocks, T largest, T scale) {
  for (std::int64_t i = 0; i < blocks * logit_block; i += lanes<T>) {
    const Vec<T> logit = load(logits + i);
    const Vec<T> distance = hn::IfThenZeroElse(hn::Eq(logit, splat(largest)), hn::Sub(logit, splat(largest)));
    store(weights + i, exp_of_negative(hn::Mul(distance, splat(scale))));
  }
}

template <class T, bool TakesEqual>
void sum_blocks(double* sums, const T* weights, const T* logits, std::int64_t blocks, T bound) {
  const auto kept_at = [&](std::int64_t i) HWY_ATTR {
    if constexpr (TakesEqual)
      return hn::IfThenZeroElse(hn::Lt(load(logits + i), splat(bound)), load(weights + i));
    else
      return hn::IfThenElseZero(hn::Gt(load(logits + i), splat(bound)), load(weights + i));
  };
  for (std::int64_t block = 0; block < blocks; ++block) {
    Vec<T> sum = hn::Zero(Tag<T>());
    for (std::int64_t i = block * logit_block; i < (block + 1) * logit_block; i += 2 * lanes<T>)
      sum = hn::Add(sum, hn::Add(kept_at(i), kept_at(i + lanes<T>)));
    sums[block] = sum_of_lanes<T>(sum);
  }
}

template <class T>
void sum_above(double* sums, const T* weights, const T* logits, std::int64_t blocks, T bound, bool takes_equal) {
  (takes_equal ? sum_blocks<T, true> : sum_blocks<T, false>)(sums, weights, logits, blocks, bound);
}

template <class T>
constexpr SampleLoops<T> loops_of{&weigh<T>, &sum_above<T>};

ForFloats<SampleLoops> loops() { return {loops_of<float>, loops_of<double>}; }

}  // namespace
}  // namespace axial::detail::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
AXIAL_EXPORT_FOR_FLOATS(SampleLoops, sample_loops)
#endif
