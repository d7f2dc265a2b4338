// Fills, copies and lookups for any layout.
#include <axial/backend/cuda/any_layout.hpp>
#include <axial/backend/cuda/any_map.cuh>
#include <axial/backend/cuda/copy.cuh>

namespace axial::detail::kernels::cuda::any_layout {
namespace {

/// Calls `visit` with a zero of the `Word` of `type`.
template <class Visit>
void with_word(Type type, const Visit& visit) {
  switch (size_of(type)) {
    case 1: return visit(std::uint8_t{});
    case 2: return visit(std::uint16_t{});
    case 4: return visit(std::uint32_t{});
    default: return visit(std::uint64_t{});
  }
}

template <class Out, class In>
void convert(const Copy& call) {
  any_map<Input<In>, Out>({call.domain, call.out, &call.in, 1});
}

struct AnyLookupJob {
  enum Track { direct_track, indexed_track, id_track, track_count };

  AnyLoops<track_count, 1, 4> loops;
  void* direct;
  void* indexed;
  const std::int64_t* ids;
  std::int64_t id_stride;
  std::int64_t limit;
  bool gathers;
};

/// A `T` that is a float is added.
template <class T>
__global__ void AXIAL_BLOCK_SIZE(block_size)
    any_lookup_kernel(const __grid_constant__ AnyLookupJob job, EarlyStart start) {
  const std::int64_t index = start.wait() * block_size + thread_number();
  if (index >= job.loops.count()) return;
  const auto at = job.loops.locate(index);
  const unsigned mask = job.loops.lanes(at);
  AXIAL_UNROLL
  for (int lane = 0; lane < decltype(job.loops)::width; ++lane) {
    if ((mask >> lane & 1) == 0) continue;
    const std::int64_t id = job.ids[job.loops.lane_offset(at, AnyLookupJob::id_track, lane)];
    T& direct = static_cast<T*>(job.direct)[job.loops.lane_offset(at, AnyLookupJob::direct_track, lane)];
    if (id < 0 || id >= job.limit) {
      if (job.gathers) direct = 0;
      continue;
    }
    const std::int64_t offset = job.loops.lane_offset(at, AnyLookupJob::indexed_track, lane) + id * job.id_stride;
    T& indexed = static_cast<T*>(job.indexed)[offset];
    if constexpr (std::is_floating_point_v<T>)
      atomicAdd(&indexed, direct);
    else if (job.gathers)
      direct = indexed;
    else
      indexed = direct;
  }
}

template <class T>
void launch_lookup(const Lookup& call, bool gathers) {
  const Operand* const operands[] = {&call.direct, &call.indexed, &call.ids};
  AnyLookupJob job{
      {},         call.direct.data, call.indexed.data, static_cast<const std::int64_t*>(call.ids.data), call.id_stride,
      call.limit, gathers};
  // Each lane has its own id and its own access, so it is the threads that must be neighbours.
  const Buffer strides = job.loops.bind(call.domain, operands, {~Axes{0}}, 0, false);
  launch(any_lookup_kernel<T>, job, divide_up(job.loops.count(), block_size));
}

}  // namespace

void fill(const Domain& domain, const Operand& out, double value) {
  std::uint64_t bits = 0;
  with_type(out.type, [&](auto zero) {
    const auto element = static_cast<decltype(zero)>(static_cast<Computed<decltype(zero)>>(value));
    std::memcpy(&bits, &element, sizeof element);
  });
  const Operand constant{&bits, out.type, {}};
  with_word(out.type, [&](auto zero) {
    any_map<Constant<decltype(zero)>, decltype(zero)>({domain, out, &constant, 1});
  });
}

void run(const Copy& call) {
  if (call.out.type == call.in.type)
    return with_word(call.out.type, [&](auto zero) { convert<decltype(zero), decltype(zero)>(call); });
  if (call.in.type == Type::f16) return convert<float, Half>(call);
  if (call.in.type == Type::bf16) return convert<float, BFloat16>(call);
  if (call.out.type == Type::f16) return convert<Half, float>(call);
  convert<BFloat16, float>(call);
}

void run(const Gather& call) {
  with_word(call.direct.type, [&](auto zero) { launch_lookup<decltype(zero)>(call, true); });
}

void run(const Scatter& call) {
  const auto scatter = [&](auto zero) { launch_lookup<decltype(zero)>(call, false); };
  if (call.adds)
    with_computed_float(call.direct.type, scatter);
  else
    with_word(call.direct.type, scatter);
}

}  // namespace axial::detail::kernels::cuda::any_layout
