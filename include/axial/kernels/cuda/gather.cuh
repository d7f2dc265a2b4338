// Looks rows or single elements up by id.
#pragma once

#include <axial/kernels/cuda/layout.cuh>

namespace axial::detail::kernels::cuda {

struct IdReport {
  int found;
  std::int64_t id;
  std::int64_t limit;
};

template <class T, class Nest>
struct GatherJob {
  enum Track { out_track, in_track, id_track, limit_track };
  static constexpr int share = 2;

  Nest loops;
  T* out;
  const T* in;
  const std::int64_t* ids;
  const std::int64_t* limits;
  std::int64_t id_stride;
  std::int64_t limit;
  /// Null if the ids are known to be good.
  IdReport* report;

  /// Finds the element `steps` further along the last loop. The first thread to find a bad id reports it.
  AXIAL_DEVICE bool look_up(const typename Nest::At& at, std::int64_t steps, const T*& element) const {
    const std::int64_t id = ids[at.offsets[id_track] + steps * loops.template stride<id_track>()];
    const std::int64_t end =
        limits ? limits[at.offsets[limit_track] + steps * loops.template stride<limit_track>()] : limit;
    if (report && (id < 0 || id >= end)) {
      if (atomicCAS(&report->found, 0, 1) == 0) {
        report->id = id;
        report->limit = end;
      }
      return false;
    }
    element = in + (at.offsets[in_track] + steps * loops.template stride<in_track>() + id * id_stride);
    return true;
  }

  AXIAL_DEVICE Pack<T, Nest::width> load(const typename Nest::At& at, unsigned mask) const {
    Pack<T, Nest::width> pack{};
    const T* element = nullptr;
    if (loops.template stride<id_track>() == 0 && loops.template stride<limit_track>() == 0) {
      if (look_up(at, 0, element))
        pack = load_pack<Nest::width>(element, loops.template stride<in_track>() * loops.spacing(), mask);
    } else {
      AXIAL_UNROLL
      for (int i = 0; i < Nest::width; ++i) {
        if ((mask >> i & 1) != 0 && look_up(at, i * loops.spacing(), element)) pack.lanes[i] = *element;
      }
    }
    return pack;
  }
};

template <class T, class Nest>
__global__ void AXIAL_BLOCK_SIZE(block_size)
    gather_kernel(const __grid_constant__ GatherJob<T, Nest> job, std::int64_t first_block) {
  constexpr int share = GatherJob<T, Nest>::share;
  typename Nest::At at[share];
  unsigned masks[share];
  Pack<T, Nest::width> packs[share] = {};
  AXIAL_UNROLL
  for (int i = 0; i < share; ++i) {
    const std::int64_t index = ((first_block + blockIdx.x) * share + i) * block_size + thread_number();
    at[i] = job.loops.locate(index);
    masks[i] = index < job.loops.count() ? job.loops.lanes(at[i]) : 0;
    if (masks[i] != 0) packs[i] = job.load(at[i], masks[i]);
  }
  AXIAL_UNROLL
  for (int i = 0; i < share; ++i) {
    if (masks[i] != 0) job.loops.template store<0>(job.out, at[i], masks[i], packs[i]);
  }
}

/// The domain is not empty. Unless the call has no limit, this waits for the stream.
template <class T, class L>
BadId gather(const Gather& call) {
  using Plan = ElementLoops<L, widest<T>>;
  using Nest = typename Plan::type;
  const Operand* const operands[] = {&call.out, &call.in, &call.ids, &call.limits};
  GatherJob<T, Nest> job{Plan::bind(call.domain, operands),
                         static_cast<T*>(call.out.data),
                         static_cast<const T*>(call.in.data),
                         static_cast<const std::int64_t*>(call.ids.data),
                         static_cast<const std::int64_t*>(call.limits.data),
                         call.id_stride,
                         call.limit,
                         nullptr};
  const auto run = [&] {
    cuda::launch(gather_kernel<T, Nest>, job, divide_up(job.loops.count(), job.share * block_size));
  };
  if (call.limit == no_limit) {
    run();
    return {false, 0, 0};
  }
  const Report<IdReport> report;
  job.report = report.data();
  run();
  const IdReport bad = report.read();
  return {bad.found != 0, bad.id, bad.limit};
}

}  // namespace axial::detail::kernels::cuda
