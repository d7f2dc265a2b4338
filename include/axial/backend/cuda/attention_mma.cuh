// Attention with `mma.sync`, for sm_80 and later. The values of a tile arrive while its scores are computed, and the
// next keys while those are applied.
#pragma once

#include <axial/backend/cuda/attention_tiles.cuh>

namespace axial::detail::kernels::cuda {

/// For a depth and a width of values of at most `Depth` and `Width`. Each of four warps has `stacks` times 16 queries.
/// `IsLight` asks for small tiles: there are few queries, or each score needs registers for a bias or a mask.
template <int Depth, int Width, bool IsLight>
struct MmaTiling {
  static constexpr int depth = static_cast<int>(divide_up(Depth, 16)) * 16;
  static constexpr int width = static_cast<int>(divide_up(Width, 16)) * 16;
  static constexpr int side = larger(depth, width);
  static constexpr int stacks = IsLight || side > 128 ? 1 : 2;
  static constexpr int threads = 4 * warp_size;
  static constexpr int queries = 4 * stacks * 16;
  static constexpr bool is_tight = side > 64 && stacks == 2;
  /// The most whose scores fit the registers beside the sums.
  static constexpr int keys = side > 128 || (is_tight && side > 96) ? 32 : is_tight ? 48 : 64;
  /// In bytes. The spare chunk puts neighbouring rows into different banks.
  static constexpr int key_pitch = (depth + chunk_size) * 2;
  static constexpr int value_pitch = (width + chunk_size) * 2;
  static constexpr int tile_bytes = (queries + keys) * key_pitch + keys * value_pitch;
  static constexpr AttentionTiling numbers{queries, keys, width, threads,
                                           tile_bytes + int{sizeof(BlockNotes<queries, threads>)}};
};

template <class Job, class Tiling>
AXIAL_DEVICE void attend_with_mma(const Job& job, std::int64_t block_number) {
  using T = typename Job::T;
  using Stack = QueryStack<Job, Tiling::width, Tiling::keys>;
  constexpr int stacks = Tiling::stacks;
  using Loader = TileLoader<Job, Tiling>;
  auto& notes = *reinterpret_cast<typename Loader::Notes*>(dynamic_shared() + Tiling::tile_bytes);
  QueryRow* const rows = notes.rows;
  typename Loader::Block block;
  if (!block.enter(job, block_number, rows)) return;

  const std::uint32_t start = shared_address(dynamic_shared());
  const auto query_at = [=](int row, int chunk) { return start + row * Tiling::key_pitch + chunk * 16; };
  const auto key_at = [=](int row, int chunk) { return query_at(Tiling::queries + row, chunk); };
  const auto value_at = [=](int row, int chunk) { return key_at(Tiling::keys, chunk) + row * Tiling::value_pitch; };
  const int lane = lane_number();
  const int own = warp_number() * stacks * 16;
  // A warp skips the keys that none of its queries sees, where registers are left for that branch.
  const int most =
      Tiling::is_tight ? INT32_MAX : static_cast<int>(block.template most_visible<stacks * 16>(rows + own));
  const Loader load(job, block, notes);
  // The rows that this lane names. Each matrix is a constant away from one of them.
  const std::uint32_t query_row = query_at(own + lane % 16, lane / 16);
  const std::uint32_t key_row = key_at(lane % 8 + lane / 16 * 8, lane / 8 % 2);
  const std::uint32_t value_row = value_at(lane % 16, lane / 16);
  Stack queries[stacks];
  if (load.first() < load.end()) {
    load.queries(rows, query_at);
    load.keys(load.first(), key_at);
  }
  for (int key = load.first(); key < load.end(); key += Tiling::keys) {
    await_copies();
    __syncthreads();
    load.values(key, value_at);
    typename Stack::Scores scores[stacks] = {};
    if (key < most) {
      AXIAL_UNROLL
      for (int d = 0; d < Tiling::depth / 16; ++d) {
        std::uint32_t a[stacks][4];
        AXIAL_UNROLL
        for (int m = 0; m < stacks; ++m) load_matrices<false>(a[m], query_row + (m * 16 * Tiling::key_pitch + d * 32));
        AXIAL_UNROLL
        for (int n = 0; n < Tiling::keys / 16; ++n) {
          std::uint32_t b[4];
          load_matrices<false>(b, key_row + (n * 16 * Tiling::key_pitch + d * 32));
          AXIAL_UNROLL
          for (int m = 0; m < stacks; ++m) {
            warp_multiply<T>(scores[m][2 * n], a[m], b[0], b[1]);
            warp_multiply<T>(scores[m][2 * n + 1], a[m], b[2], b[3]);
          }
        }
      }
    }
    await_copies();
    __syncthreads();
    if (key + Tiling::keys < load.end()) load.keys(key + Tiling::keys, key_at);
    if (key >= most) continue;
    typename Stack::Weights weights[stacks];
    AXIAL_UNROLL
    for (int m = 0; m < stacks; ++m)
      queries[m].weigh(job, rows + own + m * 16, key, load.is_whole(key), scores[m], weights[m]);
    AXIAL_UNROLL
    for (int n = 0; n < Tiling::keys / 16; ++n) {
      AXIAL_UNROLL
      for (int d = 0; d < Tiling::width / 16; ++d) {
        std::uint32_t b[4];
        load_matrices<true>(b, value_row + (n * 16 * Tiling::value_pitch + d * 32));
        AXIAL_UNROLL
        for (int m = 0; m < stacks; ++m) {
          warp_multiply<T>(queries[m].sums[2 * d], weights[m][n], b[0], b[1]);
          warp_multiply<T>(queries[m].sums[2 * d + 1], weights[m][n], b[2], b[3]);
        }
      }
    }
  }
  unsigned spoiled = 0;
  AXIAL_UNROLL
  for (int m = 0; m < stacks; ++m)
    spoiled |= queries[m].store(job, rows + own + m * 16, load.first() < load.end()) << m * 16;
  if constexpr (Job::may_redo) redo_rows<Tiling::width>(job, load, rows + own, spoiled);
}

/// Without the instructions, its launch bounds are too low for `make_launchable`.
template <class Job, class Tiling>
__global__ void __launch_bounds__(has_mma ? Tiling::threads : warp_size, 1)
    attention_mma_kernel([[maybe_unused]] const __grid_constant__ Job job, [[maybe_unused]] EarlyStart start) {
  if constexpr (has_mma) attend_with_mma<Job, Tiling>(job, start.wait());
}

}  // namespace axial::detail::kernels::cuda
