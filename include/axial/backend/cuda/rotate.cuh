// Rotary position embeddings.
#pragma once

#include <axial/backend/calls.hpp>
#include <axial/backend/cuda/layout.cuh>
#include <axial/backend/cuda/small_table.cuh>
#include <axial/backend/functions.hpp>

namespace axial::detail::kernels::cuda {

template <class T, class Offset, class Nest>
struct RotateJob {
  enum Track { out_track, in_track, offset_track, position_track, pair_track };
  static constexpr int share = 2;

  Nest loops;
  SmallTable<double, 128> frequencies = {};
  Computed<T> scale = 1;
  T* out = {};
  const T* in = {};
  std::int64_t out_distance = {};
  std::int64_t in_distance = {};
  const Offset* offsets = {};
  std::int64_t offset = {};
};

template <class T, class Offset, class Nest>
__global__ void AXIAL_BLOCK_SIZE(block_size)
    rotate_kernel(const __grid_constant__ RotateJob<T, Offset, Nest> job, EarlyStart start) {
  using Job = RotateJob<T, Offset, Nest>;
  constexpr double half_turns = 0.3183098861837907;
  const std::int64_t block = start.wait();
  AXIAL_UNROLL
  for (int i = 0; i < Job::share; ++i) {
    const std::int64_t index = (block * Job::share + i) * block_size + thread_number();
    const auto at = job.loops.locate(index);
    if (index >= job.loops.count() || !job.loops.is_valid(at)) continue;
    const Computed<T> first = job.in[at.offsets[Job::in_track]];
    const Computed<T> second = job.in[at.offsets[Job::in_track] + job.in_distance];
    const std::int64_t offset = job.offsets ? job.offsets[at.offsets[Job::offset_track]] : job.offset;
    const double position = static_cast<double>(at.offsets[Job::position_track]) + static_cast<double>(offset);
    const double angle = position * job.frequencies[at.offsets[Job::pair_track]] * half_turns;
    Computed<T> sine;
    Computed<T> cosine;
    if constexpr (std::is_same_v<T, double>)
      sincospi(angle, &sine, &cosine);
    else
      // What is left after the whole turns fits a float.
      sincospif(static_cast<float>(angle - 2 * std::rint(angle / 2)), &sine, &cosine);
    sine *= job.scale;
    cosine *= job.scale;
    // At the angle 0 the other entry takes no part, whatever it holds.
    job.out[at.offsets[Job::out_track]] = static_cast<T>(first * cosine - fn::Weighted::scalar(second, sine));
    job.out[at.offsets[Job::out_track] + job.out_distance] =
        static_cast<T>(second * cosine + fn::Weighted::scalar(first, sine));
  }
}

/// The domain is not empty, and has its lengths on the device. The operands of `L` are the tracks of the job.
template <class T, class Offset, class L, int Position, int Pair>
void rotate(const Rotate& call) {
  using Plan = StaticLoops<L, L::domain.all()>;
  Operand position{};
  Operand pair{};
  position.strides[Position] = 1;
  pair.strides[Pair] = 1;
  const Operand* const operands[] = {&call.out, &call.in, &call.offsets, &position, &pair};
  RotateJob<T, Offset, typename Plan::type> job{Plan::bind(call.domain, operands)};
  job.scale = static_cast<Computed<T>>(call.scale);
  job.out = static_cast<T*>(call.out.data);
  job.in = static_cast<const T*>(call.in.data);
  job.out_distance = call.out_distance;
  job.in_distance = call.in_distance;
  job.offsets = static_cast<const Offset*>(call.offsets.data);
  job.offset = call.offset;
  const Buffer table = job.frequencies.fill(call.frequencies, call.domain.axes[Pair].size);
  cuda::launch(rotate_kernel<T, Offset, typename Plan::type>, job,
               divide_up(job.loops.count(), job.share * block_size));
}

}  // namespace axial::detail::kernels::cuda
