// Reads and writes rows or single elements by id.
#pragma once

#include <axial/backend/cuda/layout.cuh>

namespace axial::detail::kernels::cuda {

template <class T, class Nest>
struct LookupJob {
  enum Track { direct_track, indexed_track, id_track, limit_track };
  static constexpr int share = 2;

  Nest loops;
  T* direct = {};
  T* indexed = {};
  const std::int64_t* ids = {};
  const std::int64_t* limits = {};
  std::int64_t id_stride = {};
  std::int64_t limit = {};
  Reporter reporter = {};

  /// Finds the element `steps` further along the last loop.
  AXIAL_DEVICE bool look_up(const typename Nest::At& at, std::int64_t steps, T*& element) const {
    const std::int64_t id = ids[at.offsets[id_track] + steps * loops.template stride<id_track>()];
    const std::int64_t end =
        limits ? limits[at.offsets[limit_track] + steps * loops.template stride<limit_track>()] : limit;
    if (reporter.finding && (id < 0 || id >= end)) {
      report(reporter, id, end);
      return false;
    }
    element = indexed + (at.offsets[indexed_track] + steps * loops.template stride<indexed_track>() + id * id_stride);
    return true;
  }

  /// Whether the lanes of a pack share their id.
  AXIAL_DEVICE bool has_rows() const {
    return loops.template stride<id_track>() == 0 && loops.template stride<limit_track>() == 0;
  }

  AXIAL_DEVICE Pack<T, Nest::width> load(const typename Nest::At& at, unsigned mask) const {
    Pack<T, Nest::width> pack{};
    T* element = nullptr;
    if (has_rows()) {
      if (look_up(at, 0, element))
        pack = load_pack<Nest::width>(element, loops.template stride<indexed_track>() * loops.spacing(), mask);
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
    gather_kernel(const __grid_constant__ LookupJob<T, Nest> job, EarlyStart start) {
  constexpr int share = LookupJob<T, Nest>::share;
  const std::int64_t block = start.wait();
  typename Nest::At at[share];
  unsigned masks[share];
  Pack<T, Nest::width> packs[share] = {};
  AXIAL_UNROLL
  for (int i = 0; i < share; ++i) {
    const std::int64_t index = (block * share + i) * block_size + thread_number();
    at[i] = job.loops.locate(index);
    masks[i] = index < job.loops.count() ? job.loops.lanes(at[i]) : 0;
    if (masks[i] != 0) packs[i] = job.load(at[i], masks[i]);
  }
  AXIAL_UNROLL
  for (int i = 0; i < share; ++i) {
    if (masks[i] != 0) job.loops.template store<0>(job.direct, at[i], masks[i], packs[i]);
  }
}

template <bool Adds, class T, class Nest>
__global__ void AXIAL_BLOCK_SIZE(block_size)
    scatter_kernel(const __grid_constant__ LookupJob<T, Nest> job, EarlyStart start) {
  constexpr int share = LookupJob<T, Nest>::share;
  const std::int64_t block = start.wait();
  AXIAL_UNROLL
  for (int i = 0; i < share; ++i) {
    const std::int64_t index = (block * share + i) * block_size + thread_number();
    const auto at = job.loops.locate(index);
    const unsigned mask = index < job.loops.count() ? job.loops.lanes(at) : 0;
    if (mask == 0) continue;
    const auto pack = job.loops.template load<0>(static_cast<const T*>(job.direct), at, mask);
    T* element = nullptr;
    if (!Adds && job.has_rows()) {
      if (job.look_up(at, 0, element))
        store_pack(element, job.loops.template stride<1>() * job.loops.spacing(), mask, pack);
      continue;
    }
    AXIAL_UNROLL
    for (int lane = 0; lane < Nest::width; ++lane) {
      if ((mask >> lane & 1) == 0 || !job.look_up(at, lane * job.loops.spacing(), element)) continue;
      if constexpr (Adds)
        atomicAdd(element, pack.lanes[lane]);
      else
        *element = pack.lanes[lane];
    }
  }
}

/// The domain is not empty. This waits for the stream, unless the call has no limit or checks are deferred.
template <class Plan, class T>
BadId look_up(void (*kernel)(LookupJob<T, typename Plan::type>, EarlyStart), const Lookup& call, Subject subject) {
  const Operand* const operands[] = {&call.direct, &call.indexed, &call.ids, &call.limits};
  LookupJob<T, typename Plan::type> job{Plan::bind(call.domain, operands)};
  job.direct = static_cast<T*>(call.direct.data);
  job.indexed = static_cast<T*>(call.indexed.data);
  job.ids = static_cast<const std::int64_t*>(call.ids.data);
  job.limits = static_cast<const std::int64_t*>(call.limits.data);
  job.id_stride = call.id_stride;
  job.limit = call.limit;
  const auto run = [&] { cuda::launch(kernel, job, divide_up(job.loops.count(), job.share * block_size)); };
  if (call.limit == no_limit) {
    run();
    return {false, 0, 0};
  }
  const Check ids(subject);
  job.reporter = ids.reporter();
  run();
  const Finding bad = ids.outcome();
  return {bad.found != 0, bad.id, bad.limit};
}

template <class T, class L>
BadId gather(const Lookup& call, Subject subject) {
  using Plan = ElementLoops<L, widest<T>>;
  return cuda::look_up<Plan, T>(gather_kernel<T, typename Plan::type>, call, subject);
}

/// Atomic additions come in any order, and take neighbouring threads' elements together.
template <bool Adds, class T, class L>
BadId scatter(const Lookup& call, Subject subject) {
  using Plan = ElementLoops<L, Adds ? 1 : widest<T>>;
  return cuda::look_up<Plan, T>(scatter_kernel<Adds, T, typename Plan::type>, call, subject);
}

}  // namespace axial::detail::kernels::cuda
