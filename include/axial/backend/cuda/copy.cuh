// Layout copies: by rows where the inner axis stays, and through shared memory where it moves.
#pragma once

#include <axial/backend/cuda/map.cuh>
#include <axial/backend/cuda/register_transpose.cuh>
#include <axial/backend/cuda/tiles.hpp>

namespace axial::detail::kernels::cuda {

/// Copies move bits, so all elements of one size share their kernels.
template <class T>
using Word = std::conditional_t<
    sizeof(T) == 8, std::uint64_t,
    std::conditional_t<sizeof(T) == 4, std::uint32_t, std::conditional_t<sizeof(T) == 2, std::uint16_t, std::uint8_t>>>;

template <class T, class Outer, class Across, class Along>
struct TransposeJob {
  Outer outer;
  Across across;
  Along along;
  Tiling tiling;
  /// Whether some lengths vary along a tile, so that its valid part is no rectangle.
  bool is_scattered;
  T* out;
  const T* in;
};

/// A thread's part in a sweep over `rows` by `columns` elements.
template <int Width>
struct TileWalk {
  const Sweep& sweep;
  int rows;
  int columns;
  int first_row;
  int first_column;

  AXIAL_DEVICE TileWalk(const Sweep& how, int row_count, int column_count)
      : sweep(how),
        rows(row_count),
        columns(column_count),
        first_row(thread_number() / how.threads_per_row),
        first_column((thread_number() - first_row * how.threads_per_row) * how.thread_columns) {
    if (first_row >= how.rows_per_pass) rows = 0;
  }

  AXIAL_DEVICE int row(int pack, int lane) const { return first_row + pack * sweep.pack_rows + lane * sweep.lane_rows; }
  AXIAL_DEVICE int column(int lane) const { return first_column + lane * sweep.lane_columns; }
  AXIAL_DEVICE int slot(int pack, int lane) const {
    return row(pack, lane) * sweep.row_pitch + column(lane) * sweep.column_pitch;
  }

  AXIAL_DEVICE unsigned lanes(int pack) const {
    if (row(pack, Width - 1) < rows && column(Width - 1) < columns) return (1U << Width) - 1;
    unsigned mask = 0;
    AXIAL_NO_UNROLL
    for (int i = 0; i < Width && row(pack, i) < rows && column(i) < columns; ++i) mask |= 1U << i;
    return mask;
  }
};

template <class T, class Outer, class Across, class Along>
__global__ void AXIAL_BLOCK_SIZE(block_size)
    transpose_kernel(const __grid_constant__ TransposeJob<T, Outer, Across, Along> job, std::int64_t first_block) {
  constexpr int width = widest<T>;
  __shared__ T tile[tile_bytes / sizeof(T)];
  const Tiling& tiling = job.tiling;
  const std::int64_t block = first_block + blockIdx.x;
  const std::int64_t strip = quotient(block, tiling.along.tiles);
  const std::int64_t matrix = quotient(strip, tiling.across.tiles);
  const std::int64_t first_along = (block - strip * tiling.along.tiles.value) * tiling.along.size;
  const std::int64_t first_across = (strip - matrix * tiling.across.tiles.value) * tiling.across.size;
  const auto corner = job.along.locate(first_along, job.across.locate(first_across, job.outer.locate(matrix)));
  if (!job.is_scattered && !job.outer.is_valid(corner)) return;
  const std::int64_t along_left = (job.is_scattered ? job.along.size() : job.along.length(corner)) - first_along;
  const std::int64_t across_left = (job.is_scattered ? job.across.size() : job.across.length(corner)) - first_across;
  if (along_left <= 0 || across_left <= 0) return;
  const auto along = static_cast<int>(smaller<std::int64_t>(along_left, tiling.along.size));
  const auto across = static_cast<int>(smaller<std::int64_t>(across_left, tiling.across.size));

  const TileWalk<width> reading(tiling.across.sweep, along, across);
  const std::int64_t in_row = job.along.template stride<1>();
  const std::int64_t in_column = job.across.template stride<1>();
  Pack<T, width> packs[tile_share];
  unsigned masks[tile_share];
  AXIAL_UNROLL
  for (int i = 0; i < tile_share; ++i) {
    masks[i] = reading.lanes(i);
    packs[i] =
        load_pack<width>(job.in + (corner.offsets[1] + reading.row(i, 0) * in_row + reading.column(0) * in_column),
                         reading.sweep.lane_rows * in_row + reading.sweep.lane_columns * in_column, masks[i]);
  }
  AXIAL_UNROLL
  for (int i = 0; i < tile_share; ++i) {
    AXIAL_UNROLL
    for (int lane = 0; lane < width; ++lane) {
      if ((masks[i] >> lane & 1) != 0) tile[reading.slot(i, lane)] = packs[i].lanes[lane];
    }
  }
  __syncthreads();

  const TileWalk<width> writing(tiling.along.sweep, across, along);
  const std::int64_t out_row = job.across.template stride<0>();
  const std::int64_t out_column = job.along.template stride<0>();
  AXIAL_NO_UNROLL
  for (int i = 0; i < tile_share; ++i) {
    unsigned mask = writing.lanes(i);
    AXIAL_NO_UNROLL
    for (int lane = 0; job.is_scattered && mask >> lane != 0; ++lane) {
      const auto at = job.along.locate(writing.column(lane), job.across.locate(writing.row(i, lane), corner));
      if (!job.outer.is_valid(at) || !job.across.is_valid(at) || !job.along.is_valid(at)) mask &= ~(1U << lane);
    }
    Pack<T, width> pack{};
    AXIAL_UNROLL
    for (int lane = 0; lane < width; ++lane) {
      if ((mask >> lane & 1) != 0) pack.lanes[lane] = tile[writing.slot(i, lane)];
    }
    store_pack(job.out + (corner.offsets[0] + writing.row(i, 0) * out_row + writing.column(0) * out_column),
               writing.sweep.lane_rows * out_row + writing.sweep.lane_columns * out_column, mask, pack);
  }
}

template <class T, class Outer, class Across, class Along>
void transpose(const Copy& call, const Outer& outer, const Across& across, const Along& along, const Group& read,
               const Group& written) {
  const Tiling tiling = plan_tiles(call, read, written);
  cuda::launch(transpose_kernel<T, Outer, Across, Along>,
               {outer, across, along, tiling, has_parent(call.domain, read.axes | written.axes),
                static_cast<T*>(call.out.data), static_cast<const T*>(call.in.data)},
               outer.count() * tiling.across.tiles.value * tiling.along.tiles.value);
}

/// For dense operands, the group that is innermost in the input, if that is not the last.
template <class L>
constexpr Group moved_group() {
  const Groups groups = L::coalesce(L::domain.all());
  const OperandFacts& in = L::operands[1];
  for (int i = 0; i + 1 < groups.count && (in.axes & groups.last().axes) != 0; ++i) {
    if ((in.axes & groups.at[i].axes) != 0 && in.inside[groups.at[i].inner] == 0) return groups.at[i];
  }
  return {};
}

/// Copies elements of the unsigned `T`. The domain is not empty, and the input does not conflict with the result.
template <class T, class L>
void copy(const Copy& call) {
  const Operand* const operands[] = {&call.out, &call.in};
  const Map rows{call.domain, call.out, &call.in, 1};
  constexpr int rank = count_bits(L::domain.real);
  if constexpr (L::is_dense()) {
    constexpr Group read = moved_group<L>();
    constexpr Group written = L::coalesce(L::domain.all()).last();
    constexpr Axes tiled = read.axes | written.axes;
    constexpr bool may_tile = read.axes != 0 && (L::domain.size(tiled) < 0 || L::domain.size(tiled) >= smallest_tiled);
    if constexpr (may_tile) {
      if (count_of(call.domain, tiled) >= smallest_tiled) {
        if (cuda::transpose_in_registers<T, L, read.axes, written.axes>(call, read, written)) return;
        return cuda::transpose<T>(call, StaticLoops<L, L::domain.all() & ~tiled>::bind(call.domain, operands),
                                  StaticLoops<L, read.axes>::bind(call.domain, operands),
                                  StaticLoops<L, written.axes>::bind(call.domain, operands), read, written);
      }
    }
    if constexpr (!may_tile || L::domain.size(tiled) < 0) cuda::map<Input<T>, T, L>(rows);
  } else {
    if constexpr (rank >= 2) {
      Groups groups = regroup(call.domain, operands, 2);
      if (arrange_tiles(groups, call)) {
        const Group written = groups.at[--groups.count];
        const Group read = groups.at[--groups.count];
        return cuda::transpose<T>(call, DynamicLoops<L, rank - 2>::bind(groups, call.domain, operands),
                                  DynamicLoops<L, 1>::bind({1, {read}}, call.domain, operands),
                                  DynamicLoops<L, 1>::bind({1, {written}}, call.domain, operands), read, written);
      }
    }
    cuda::map<Input<T>, T, L>(rows);
  }
}

}  // namespace axial::detail::kernels::cuda
