// Copies that move the inner axis, where a thread transposes a small tile in its registers and moves only whole
// vectors. That serves the two cases in which a tile in shared memory takes more instructions than the memory takes
// time: elements of 16 bits, and a few channels.
#pragma once

#include <axial/backend/cuda/layout.cuh>

namespace axial::detail::kernels::cuda {

/// A tile has `Along` positions of the result's inner loop and `Across` of the input's. Each is a pack, or a whole loop
/// that is shorter: on that side, the tile is contiguous.
template <class T, int Along, int Across, class Outer, class AcrossLoop, class AlongLoop>
struct RegisterTilesJob {
  using Element = T;
  static constexpr int along_size = Along;
  static constexpr int across_size = Across;
  /// The neighbouring threads that read 128 bytes together.
  static constexpr int readers = Along == Across ? 8 : 1;

  Outer outer;
  AcrossLoop across;
  AlongLoop along;
  Divisor along_tiles = {};
  Divisor across_strips = {};
  T* out = {};
  const T* in = {};
};

template <class Job>
__global__ void AXIAL_BLOCK_SIZE(block_size)
    register_transpose_kernel(const __grid_constant__ Job job, std::int64_t first_block) {
  using T = typename Job::Element;
  constexpr int width = widest<T>;
  constexpr int along = Job::along_size;
  constexpr int across = Job::across_size;
  constexpr int count = along * across / width;
  const std::int64_t index = (first_block + blockIdx.x) * (block_size / Job::readers) + thread_number() / Job::readers;
  const std::int64_t strip = quotient(index, job.along_tiles);
  const std::int64_t matrix = quotient(strip, job.across_strips);
  const std::int64_t first_along = (index - strip * job.along_tiles.value) * along;
  const std::int64_t first_across =
      ((strip - matrix * job.across_strips.value) * Job::readers + thread_number() % Job::readers) * across;
  const auto corner = job.along.locate(first_along, job.across.locate(first_across, job.outer.locate(matrix)));
  if (matrix >= job.outer.count() || !job.outer.is_valid(corner)) return;
  const std::int64_t along_left = job.along.length(corner) - first_along;
  const std::int64_t across_left = job.across.length(corner) - first_across;
  if (along_left <= 0 || across_left <= 0) return;

  Pack<T, width> read[count];
  AXIAL_UNROLL
  for (int i = 0; i < count; ++i)
    read[i] = load_vector<width>(job.in +
                                 (corner.offsets[1] + i * (across < width ? width : job.along.template stride<1>())));
  AXIAL_UNROLL
  for (int i = 0; i < count; ++i) {
    Pack<T, width> pack;
    AXIAL_UNROLL
    for (int lane = 0; lane < width; ++lane) {
      const int source = (i * width + lane) % along * across + (i * width + lane) / along;
      pack.lanes[lane] = read[source / width].lanes[source % width];
    }
    T* const first = job.out + (corner.offsets[0] + i * (along < width ? width : job.across.template stride<0>()));
    if (along != across || (along_left >= along && i < across_left))
      store_vector(first, pack);
    else if (i < across_left)
      store_pack(first, 1, (1U << along_left) - 1, pack);
  }
}

/// The side of a tile along a loop of that `size`, which is -1 if it is not static.
template <class T>
constexpr int register_side(std::int64_t size) {
  return size >= 2 && size <= 4 && size < widest<T> ? static_cast<int>(size) : widest<T>;
}

/// For dense operands, whose inner groups are `Read` and `Written`. Does nothing and returns false unless all is
/// aligned.
template <class T, class L, Axes Read, Axes Written>
bool transpose_in_registers(const Copy& call, const Group& read, const Group& written) {
  constexpr int width = widest<T>;
  constexpr int across = register_side<T>(L::domain.size(Read));
  constexpr int along = register_side<T>(L::domain.size(Written));
  if constexpr (across == width && along == width ? sizeof(T) != 2 : across < width && along < width) {
    return false;
  } else {
    const Domain& domain = call.domain;
    const auto suits = [&](const Operand& operand, const Group& inner, int side, const Group& other) {
      if (side == width)
        return count_of(domain, inner.axes) % width == 0 && is_vectorizable(domain, operand, inner, width);
      return !domain.axes[inner.outer].lengths && !domain.axes[other.outer].lengths &&
             operand.strides[other.inner] == side &&
             is_vectorizable(domain, operand, {Read | Written, other.outer, inner.inner}, width);
    };
    if (has_parent(domain, Read | Written) || !suits(call.in, read, across, written) ||
        !suits(call.out, written, along, read))
      return false;
    using Outer = StaticLoops<L, L::domain.all() & ~(Read | Written)>;
    using Job = RegisterTilesJob<T, along, across, typename Outer::type, typename StaticLoops<L, Read>::type,
                                 typename StaticLoops<L, Written>::type>;
    const Operand* const operands[] = {&call.out, &call.in};
    Job job{Outer::bind(domain, operands), StaticLoops<L, Read>::bind(domain, operands),
            StaticLoops<L, Written>::bind(domain, operands)};
    job.along_tiles = divisor_of(count_of(domain, Written) / along);
    job.across_strips = divisor_of(divide_up(count_of(domain, Read), across * Job::readers));
    job.out = static_cast<T*>(call.out.data);
    job.in = static_cast<const T*>(call.in.data);
    cuda::launch(
        register_transpose_kernel<Job>, job,
        divide_up(job.outer.count() * job.across_strips.value * job.along_tiles.value, block_size / Job::readers));
    return true;
  }
}

}  // namespace axial::detail::kernels::cuda
