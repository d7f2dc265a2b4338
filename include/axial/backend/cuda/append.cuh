// Adds keys and values to a cache, and lengthens its sequences on the device.
#pragma once

#include <axial/backend/calls.hpp>
#include <axial/backend/cuda/layout.cuh>
#include <axial/backend/cuda/small_table.cuh>

namespace axial::detail::kernels::cuda {

template <class T, class Key, class Value, class Nest>
struct AppendJob {
  enum Track { key_track, value_track, pool_track, entry_track, position_track };

  Nest loops;
  /// The slot of each entry, or the first new one of each sequence.
  SmallTable<std::int64_t, 64> slots{};
  std::int64_t slot_stride = 0;
  const Key* keys = nullptr;
  const Value* values = nullptr;
  T* key_pool = nullptr;
  T* value_pool = nullptr;
  /// Null if the slots are listed. The rest is for updating them.
  std::int64_t* lengths = nullptr;
  std::int64_t sequences = 0;
  /// The new positions of each sequence, or null if each has `count`.
  const std::int64_t* counts = nullptr;
  std::int64_t count = 0;
  std::int64_t blocks = 0;
};

template <class T, class From, int Width>
AXIAL_DEVICE Pack<T, Width> converted_pack(const Pack<From, Width>& from) {
  Pack<T, Width> pack;
  AXIAL_UNROLL
  for (int i = 0; i < Width; ++i) pack.lanes[i] = static_cast<T>(from.lanes[i]);
  return pack;
}

template <class T, class Key, class Value, class Nest>
__global__ void AXIAL_BLOCK_SIZE(block_size)
    append_kernel(const __grid_constant__ AppendJob<T, Key, Value, Nest> job, EarlyStart start) {
  using Job = AppendJob<T, Key, Value, Nest>;
  const std::int64_t block = start.wait();
  const std::int64_t index = block * block_size + thread_number();
  auto at = job.loops.locate(index);
  if (const unsigned mask = index < job.loops.count() ? job.loops.lanes(at) : 0; mask != 0) {
    const auto keys = job.loops.template load<Job::key_track>(job.keys, at, mask);
    const auto values = job.loops.template load<Job::value_track>(job.values, at, mask);
    const std::int64_t slot = job.slots[at.offsets[Job::entry_track]] + at.offsets[Job::position_track];
    at.offsets[Job::pool_track] += slot * job.slot_stride;
    job.loops.template store<Job::pool_track>(job.key_pool, at, mask, converted_pack<T>(keys));
    job.loops.template store<Job::pool_track>(job.value_pool, at, mask, converted_pack<T>(values));
  }
  if (!job.lengths) return;
  // All blocks read the lengths, so the last one to finish writes them.
  __syncthreads();
  if (thread_number() >= warp_size) return;
  auto* const finished = reinterpret_cast<unsigned long long*>(job.lengths + job.sequences);
  __threadfence();
  const int is_last = thread_number() == 0 && static_cast<std::int64_t>(atomicAdd(finished, 1ULL)) == job.blocks - 1;
  if (__shfl_sync(0xFFFFFFFFU, is_last, 0) == 0) return;
  for (std::int64_t i = thread_number(); i < job.sequences; i += warp_size)
    job.lengths[i] = job.slots[i] + (job.counts ? job.counts[i] : job.count);
  if (thread_number() == 0) *finished = 0;
}

/// The domain has its lengths on the device. Its axes are the batch, perhaps the beams and `Time`, which is -1 if it is
/// not there, and from `Entry` on those of one key. The operands of `L` are the tracks of the job.
template <class T, class L, int Time, int Entry, class Key = T, class Value = T>
void append(const Append& call) {
  using Plan = StaticLoops<L, L::domain.all(),
                           L::domain.innermost() >= axis_bit(Entry) ? smaller(widest<Key>, widest<Value>) : 1>;
  const bool is_listed = call.slot_count > 0;
  Operand entry = call.slots;
  Operand position{};
  if (!is_listed) {
    entry.strides[0] = 1;
    if constexpr (Time >= 0) position.strides[Time] = 1;
  }
  const Operand* const operands[] = {&call.keys, &call.values, &call.key_pool, &entry, &position};
  AppendJob<T, Key, Value, typename Plan::type> job{Plan::bind(call.domain, operands)};
  job.slot_stride = call.slot_stride;
  job.keys = static_cast<const Key*>(call.keys.data);
  job.values = static_cast<const Value*>(call.values.data);
  job.key_pool = static_cast<T*>(call.key_pool.data);
  job.value_pool = static_cast<T*>(call.value_pool);
  job.lengths = is_listed ? nullptr : call.lengths;
  job.sequences = call.domain.axes[0].size;
  job.counts = Time >= 0 ? call.domain.axes[larger(Time, 0)].lengths : nullptr;
  job.count = Time >= 0 ? call.domain.axes[larger(Time, 0)].size : 1;
  job.blocks = larger<std::int64_t>(divide_up(job.loops.count(), block_size), 1);
  job.slots.on_device = call.lengths;
  const Buffer table = is_listed ? job.slots.fill(static_cast<const std::int64_t*>(call.slots.data), call.slot_count)
                       : call.true_lengths ? job.slots.fill(call.true_lengths, job.sequences)
                                           : Buffer();
  cuda::launch(append_kernel<T, Key, Value, typename Plan::type>, job, job.blocks);
}

}  // namespace axial::detail::kernels::cuda
