#include "simd/sample.hpp"

#include "common/sampling.hpp"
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

// A bisection over all numbers of `T`, which takes at most a pass for each bit, whatever `k` is.
template <class T>
T bound_for(const T* logits, std::int64_t blocks, std::int64_t k) {
  using Key = hwy::MakeUnsigned<T>;
  const hn::RebindToSigned<Tag<T>> counters;
  Key low = key_of_bits(bit_cast<Key>(-std::numeric_limits<T>::infinity()));
  Key high = key_of_bits(bit_cast<Key>(std::numeric_limits<T>::infinity()));
  while (low < high) {
    const Key middle = high - (high - low) / 2;
    const Vec<T> bound = splat(bit_cast<T>(bits_of_key(middle)));
    // A mask is -1 where it is true.
    auto below = hn::Zero(counters);
#pragma GCC unroll 4
    for (std::int64_t i = 0; i < blocks * logit_block; i += lanes<T>)
      below = hn::Sub(below, hn::BitCast(counters, hn::VecFromMask(Tag<T>(), hn::Lt(load(logits + i), bound))));
    const std::int64_t count = blocks * logit_block - hn::GetLane(hn::SumOfLanes(counters, below));
    if (count >= k) low = middle;
    if (count <= k) high = count == k ? middle : middle - 1;
  }
  return bit_cast<T>(bits_of_key(low));
}

template <class T>
constexpr SampleLoops<T> loops_of{&weigh<T>, &sum_above<T>, &bound_for<T>};

ForFloats<SampleLoops> loops() { return {loops_of<float>, loops_of<double>}; }

}  // namespace
}  // namespace axial::detail::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
AXIAL_EXPORT_FOR_FLOATS(SampleLoops, sample_loops)
#endif
