// The threads of a block that work on one result.
#pragma once

#include <axial/backend/cuda/launch.cuh>

namespace axial::detail::kernels::cuda {

/// The `value` of the lane whose number differs by the bits in `distance`. The whole warp must call this.
template <class T>
AXIAL_DEVICE T shuffled(T value, int distance) {
  static_assert(sizeof(T) % 4 == 0);
  unsigned words[sizeof(T) / 4];
  std::memcpy(words, &value, sizeof value);
  AXIAL_UNROLL
  for (unsigned& word : words) word = __shfl_xor_sync(0xFFFFFFFFU, word, distance);
  std::memcpy(&value, words, sizeof value);
  return value;
}

/// A block is cut into teams of `2^size_log` members, who are `2^stride_log` threads apart, at most a warp. Members are
/// neighbours where a result's inputs are; otherwise the teams are.
struct Team {
  int stride_log;
  int size_log;

  /// The team for results of `steps` packs each, at which a member takes `share` packs if there are enough threads.
  static constexpr Team along_rows(std::int64_t steps, int share, int threads) {
    // Eight members read 128 bytes together.
    const int wanted = larger(log2_up(divide_up(steps, share)), steps >= 8 ? 3 : 0);
    return {0, smaller(wanted, log2_up(threads))};
  }

  static constexpr Team along_columns(std::int64_t results, std::int64_t steps, int share, int threads) {
    const int stride = smaller(log2_up(results), log2_up(warp_size));
    return {stride, smaller(log2_up(divide_up(steps, share)), log2_up(threads) - stride)};
  }

  AXIAL_HOST_DEVICE constexpr int size() const { return 1 << size_log; }
  /// The fewest threads that hold whole teams.
  AXIAL_HOST_DEVICE constexpr int span() const { return size() << stride_log; }

  AXIAL_DEVICE int member() const { return thread_number() >> stride_log & (size() - 1); }

  /// The number of this thread's team, among those of all blocks.
  AXIAL_DEVICE std::int64_t number(std::int64_t block) const {
    const int within =
        thread_number() >> (stride_log + size_log) << stride_log | (thread_number() & ((1 << stride_log) - 1));
    return block * (blockDim.x >> size_log) + within;
  }

  /// Gives every member the same `join` of all their values. The whole block must call this, with shared memory for
  /// one value of each thread.
  template <class T, class Join>
  AXIAL_DEVICE T combine(T value, T* exchange, Join join) const {
    const int stride = 1 << stride_log;
    for (int distance = stride; distance < smaller(span(), int{warp_size}); distance *= 2) {
      value = join(value, shuffled(value, distance));
    }
    if (span() <= warp_size) return value;
    const int lane = thread_number() % warp_size;
    if (lane < stride) exchange[thread_number() / warp_size * stride + lane] = value;
    __syncthreads();
    const T* warps = exchange + (thread_number() & -span()) / warp_size * stride + (lane & (stride - 1));
    value = warps[0];
    AXIAL_NO_UNROLL
    for (int warp = 1; warp < span() / warp_size; ++warp) value = join(value, warps[warp * stride]);
    __syncthreads();
    return value;
  }
};

}  // namespace axial::detail::kernels::cuda
