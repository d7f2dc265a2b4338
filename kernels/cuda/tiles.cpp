#include <algorithm>
#include <axial/backend/cuda/tiles.hpp>
#include <cstdlib>

namespace axial::detail::kernels::cuda {
namespace {

/// Rows below this many packs go one element to a thread.
constexpr int shortest_packed_row = 4;

Sweep sweep_for(int columns, int width, bool has_vectors) {
  if (columns < shortest_packed_row * width) {
    const int rows = block_size / columns;
    Sweep sweep{};
    sweep.threads_per_row = columns;
    sweep.rows_per_pass = rows;
    sweep.thread_columns = 1;
    sweep.lane_rows = rows;
    sweep.pack_rows = rows * width;
    return sweep;
  }
  const auto packs = static_cast<int>(divide_up(columns, width));
  const int rows = block_size / packs;
  Sweep sweep{};
  sweep.threads_per_row = packs;
  sweep.rows_per_pass = rows;
  sweep.thread_columns = has_vectors ? width : 1;
  sweep.lane_columns = has_vectors ? 1 : packs;
  sweep.pack_rows = rows;
  return sweep;
}

}  // namespace

Tiling plan_tiles(const Copy& call, const Group& read, const Group& written) {
  const auto size = static_cast<int>(size_of(call.in.type));
  const int width = 16 / size;
  const std::int64_t across = count_of(call.domain, read.axes);
  const std::int64_t along = count_of(call.domain, written.axes);
  const auto side_for = [&](std::int64_t tile_size, bool is_read) {
    const bool has_vectors =
        is_vectorizable(call.domain, is_read ? call.in : call.out, is_read ? read : written, width);
    return TileSide{static_cast<int>(tile_size), divisor_of(divide_up(is_read ? across : along, tile_size)),
                    sweep_for(static_cast<int>(tile_size), width, has_vectors)};
  };

  // The shorter side is taken whole, up to a square tile. The other is then as long as both sweeps can cover.
  const bool reads_short = across < along;
  TileSide narrow = side_for(std::min<std::int64_t>({across, along, size == 1 ? 128 : 64}), reads_short);
  const std::int64_t most = std::min<std::int64_t>(tile_share * narrow.sweep.pack_rows,
                                                   width * (block_size / divide_up(narrow.size, tile_share)));
  TileSide wide = side_for(std::min(most / warp_size * warp_size, std::max(across, along)), !reads_short);

  // A warp that goes down the short side covers a few columns of each row, and the padding gives each row its own
  // banks.
  const auto words = static_cast<int>(divide_up(warp_size, narrow.size) | 1);
  const int pitch = wide.size + (narrow.sweep.lane_rows > 0 ? words : 1) * std::max(4 / size, 1);
  wide.sweep.row_pitch = narrow.sweep.column_pitch = pitch;
  wide.sweep.column_pitch = narrow.sweep.row_pitch = 1;
  return reads_short ? Tiling{narrow, wide} : Tiling{wide, narrow};
}

bool arrange_tiles(Groups& groups, const Copy& call) {
  const auto reach = [&](const Group& group) {
    return call.in.strides[group.inner] == 0 ? INT64_MAX : std::abs(call.in.strides[group.inner]);
  };
  if (groups.count < 2 || call.in.strides[groups.last().inner] == 0) return false;
  Group* const last = groups.at + groups.count - 1;
  Group* const read =
      std::min_element(groups.at, last, [&](const Group& a, const Group& b) { return reach(a) < reach(b); });
  if (reach(*read) >= reach(*last) || count_of(call.domain, read->axes | last->axes) < smallest_tiled) return false;
  std::rotate(read, read + 1, last);
  return true;
}

}  // namespace axial::detail::kernels::cuda
