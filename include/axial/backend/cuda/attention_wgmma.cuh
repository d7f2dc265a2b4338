// Attention with `wgmma`, for sm_90a. A group of four warps has 64 queries, and the next keys and values arrive while
// the present ones are used.
#pragma once

#include <axial/backend/cuda/attention_tiles.cuh>

namespace axial::detail::kernels::cuda {

/// A tile is panels of this many columns, whose rows of 128 bytes have their chunks swizzled.
inline constexpr int panel_size = 64;

/// For a depth and a width of values of at most `Depth` and `Width`. `IsLight` asks for small tiles: many sequences end
/// within one, or each score needs registers for a bias or a mask.
template <int Depth, int Width, bool IsLight>
struct WgmmaTiling {
  static constexpr int depth = static_cast<int>(divide_up(Depth, panel_size)) * panel_size;
  static constexpr int width = static_cast<int>(divide_up(Width, panel_size)) * panel_size;
  static constexpr int side = larger(depth, width);
  static constexpr int groups = IsLight && side == 64 ? 1 : 2;
  static constexpr int threads = groups * 4 * warp_size;
  static constexpr int queries = groups * 64;
  static constexpr int keys = 64;
  /// How many blocks should fit a processor, so that one computes its softmax while another multiplies.
  static constexpr int blocks = side > 128 ? 1 : groups == 1 ? 3 : 2;
  static constexpr int stage_bytes = keys * (depth + width) * 2;
  static constexpr int tile_bytes = queries * depth * 2 + 2 * stage_bytes;
  static constexpr AttentionTiling numbers{queries, keys, width, threads,
                                           tile_bytes + int{sizeof(BlockNotes<queries, threads>)}};
};

/// A tile of `Count` rows that starts at a multiple of 1,024.
template <int Count>
struct SwizzledTile {
  std::uint32_t start;

  AXIAL_DEVICE std::uint32_t operator()(int row, int chunk) const {
    return start + chunk / 8 * Count * 128 + row * 128 + (chunk % 8 ^ row % 8) * 16;
  }

  /// What `wgmma` is told of the part from `row` and `column` on. Groups of 8 rows are 1,024 bytes apart, and only a
  /// transposed operand needs the distance between panels.
  AXIAL_DEVICE std::uint64_t describe(int row, int column, bool is_transposed) const {
    const std::uint32_t address = start + column / panel_size * Count * 128 + row * 128 + column % panel_size * 2;
    const std::uint64_t panel = is_transposed ? Count * 128 : 16;
    return (address & 0x3FFFFU) >> 4 | panel >> 4 << 16 | std::uint64_t{1024 >> 4} << 32 | std::uint64_t{1} << 62;
  }
};

/// Adds the values of 16 keys from `row` on to the columns from `8 * First` on.
template <class T, int First, int Tiles, int Keys>
AXIAL_DEVICE void add_values(float (&sums)[Tiles][4], const std::uint32_t (&weights)[4], SwizzledTile<Keys> values,
                             int row) {
  if constexpr (First < Tiles) {
    constexpr int count = Tiles - First >= 16 ? 16 : 8;
    group_add_product<T, First, count>(sums, weights, values.describe(row, First * 8, true));
    add_values<T, First + count>(sums, weights, values, row);
  }
}

template <class Job, class Tiling>
AXIAL_DEVICE void attend_with_wgmma(const Job& job, std::int64_t block_number) {
  using T = typename Job::T;
  using Stack = QueryStack<Job, Tiling::width, Tiling::keys>;
  using Pairs = SwizzledTile<Tiling::keys>;
  using Loader = TileLoader<Job, Tiling>;
  auto& notes = *reinterpret_cast<typename Loader::Notes*>(dynamic_shared() + Tiling::tile_bytes);
  QueryRow* const rows = notes.rows;
  typename Loader::Block block;
  if (!block.enter(job, block_number, rows)) return;

  const SwizzledTile<Tiling::queries> queries_at{shared_address(dynamic_shared())};
  const auto keys_at = [&](int key) {
    return Pairs{queries_at.start + Tiling::queries * Tiling::depth * 2 + key / Tiling::keys % 2 * Tiling::stage_bytes};
  };
  const auto values_at = [&](int key) { return Pairs{keys_at(key).start + Tiling::keys * Tiling::depth * 2}; };
  // The shuffle tells the compiler that the whole warp has one value.
  const int group = __shfl_sync(0xFFFFFFFFU, warp_number() / 4, 0);
  const QueryRow* const own = rows + warp_number() * 16;
  const Loader load(job, block, notes);
  const auto load_pairs = [&](int key) {
    load.keys(key, keys_at(key));
    load.values(key, values_at(key));
  };
  Stack queries;
  if (load.first() < load.end()) {
    load.queries(rows, queries_at);
    load_pairs(load.first());
  }
  for (int key = load.first(); key < load.end(); key += Tiling::keys) {
    await_copies();
    publish_copies();
    __syncthreads();
    typename Stack::Scores scores;
    begin_products();
    AXIAL_UNROLL
    for (int d = 0; d < Tiling::depth; d += 16)
      group_multiply<T>(scores, queries_at.describe(group * 64, d, false), keys_at(key).describe(0, d, false), d > 0);
    commit_products();
    if (key + Tiling::keys < load.end()) load_pairs(key + Tiling::keys);
    await_products();
    pin(scores);
    typename Stack::Weights weights;
    queries.weigh(job, own, key, load.is_whole(key), scores, weights);
    pin(queries.sums);
    begin_products();
    AXIAL_UNROLL
    for (int n = 0; n < Tiling::keys / 16; ++n) add_values<T, 0>(queries.sums, weights[n], values_at(key), n * 16);
    commit_products();
    await_products();
    pin(queries.sums);
  }
  [[maybe_unused]] const unsigned spoiled = queries.store(job, own, load.first() < load.end());
  if constexpr (Job::may_redo) redo_rows<Tiling::width>(job, load, own, spoiled);
}

/// Without the instructions, its launch bounds are too low for `make_launchable`.
template <class Job, class Tiling>
__global__ void __launch_bounds__(has_wgmma ? Tiling::threads : warp_size, has_wgmma ? Tiling::blocks : 1)
    attention_wgmma_kernel([[maybe_unused]] const __grid_constant__ Job job, [[maybe_unused]] EarlyStart start) {
  if constexpr (has_wgmma) attend_with_wgmma<Job, Tiling>(job, start.wait());
}

}  // namespace axial::detail::kernels::cuda
