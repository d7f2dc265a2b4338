// The shape of the tiles in which a copy moves its inner axis.
#pragma once

#include <axial/backend/cuda/groups.hpp>

namespace axial::detail::kernels::cuda {

/// The packs that a thread moves through a tile, and the bytes of a tile with its padding.
inline constexpr int tile_share = 4;
inline constexpr int tile_bytes = 16 * tile_share * block_size + 1024;

/// Smaller matrices would leave most of a block idle, and are read from the cache whichever way.
inline constexpr std::int64_t smallest_tiled = 512;

/// How the threads cover a tile on one side of the copy, whose columns are adjacent in memory. The lanes of a pack lie
/// along a row, or down a column if the rows are short, as those of three channels are.
struct Sweep {
  int threads_per_row;
  int rows_per_pass;
  /// From one thread to the next, one lane to the next, and one pack to the next.
  int thread_columns;
  int lane_columns;
  int lane_rows;
  int pack_rows;
  /// The strides in shared memory.
  int row_pitch;
  int column_pitch;
};

/// One of the two loops that a tile spans.
struct TileSide {
  int size;
  Divisor tiles;
  Sweep sweep;
};

struct Tiling {
  /// The inner loop of the input, and that of the result.
  TileSide across;
  TileSide along;
};

/// The tiles for the groups that are innermost in the input and in the result.
Tiling plan_tiles(const Copy& call, const Group& read, const Group& written);

/// If a tile would pay, moves the group that is innermost in the input to the place before the last.
bool arrange_tiles(Groups& groups, const Copy& call);

}  // namespace axial::detail::kernels::cuda
