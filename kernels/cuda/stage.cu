#include <axial/backend/cuda/binary_search.cuh>
#include <axial/backend/cuda/loops.cuh>

#include "stage.hpp"

namespace axial::detail::kernels::cuda {
namespace {

constexpr int move_share = 2;

/// A move, cut into packs along its rows.
struct Task {
  Move move;
  std::int64_t first_block;
  Divisor packs;
  Divisor rows;
};

struct MoveJob {
  /// A single task needs no upload.
  Task only;
  const Task* tasks;
  std::int64_t task_count;
  const std::int64_t* table;
  void* memory;

  AXIAL_DEVICE Task task_of(std::int64_t block) const {
    if (!tasks) return only;
    return tasks[range_holding(block, task_count, [&](std::int64_t task) { return tasks[task].first_block; })];
  }

  AXIAL_DEVICE std::int64_t offset(const Spacing& spacing, std::int64_t i) const {
    return spacing.list < 0 ? i * spacing.stride : table[spacing.list + i];
  }
};

/// Where one pack lies.
struct Spot {
  std::int64_t row_offset;
  std::int64_t staged_offset;
  std::int64_t column;
  unsigned mask;
};

template <int Width>
AXIAL_DEVICE Spot spot_of(const MoveJob& job, const Task& task, std::int64_t block, int pack) {
  const Move& move = task.move;
  const std::int64_t index = ((block - task.first_block) * move_share + pack) * block_size + thread_number();
  const std::int64_t line = quotient(index, task.packs);
  const std::int64_t matrix = quotient(line, task.rows);
  if (matrix >= move.batch_count) return {0, 0, 0, 0};
  const std::int64_t column = (index - line * task.packs.value) * Width;
  const std::int64_t row = line - matrix * move.row_count;
  return {matrix * move.batch_stride + job.offset(move.rows, row),
          move.staged + matrix * move.staged_batch_stride + row * move.staged_row_stride + column, column,
          (1U << smaller<std::int64_t>(move.column_count - column, Width)) - 1};
}

template <int Width, class T>
AXIAL_DEVICE Pack<T, Width> load_matrix(const MoveJob& job, const Move& move, const Spot& spot) {
  const T* row = static_cast<const T*>(move.data) + spot.row_offset;
  if (move.columns.list < 0)
    return load_pack<Width>(row + spot.column * move.columns.stride, move.columns.stride, spot.mask);
  Pack<T, Width> pack{};
  AXIAL_UNROLL
  for (int i = 0; i < Width; ++i) {
    if ((spot.mask >> i & 1) != 0) pack.lanes[i] = row[job.offset(move.columns, spot.column + i)];
  }
  return pack;
}

template <int Width, class T>
AXIAL_DEVICE void store_matrix(const MoveJob& job, const Move& move, const Spot& spot, const Pack<T, Width>& pack) {
  T* row = static_cast<T*>(move.data) + spot.row_offset;
  if (move.columns.list < 0)
    return store_pack(row + spot.column * move.columns.stride, move.columns.stride, spot.mask, pack);
  AXIAL_UNROLL
  for (int i = 0; i < Width; ++i) {
    if ((spot.mask >> i & 1) != 0) row[job.offset(move.columns, spot.column + i)] = pack.lanes[i];
  }
}

template <class T, bool IsInward>
__global__ void AXIAL_BLOCK_SIZE(block_size)
    stage_kernel(const __grid_constant__ MoveJob job, std::int64_t first_block) {
  constexpr int width = widest<T>;
  const Task task = job.task_of(first_block + blockIdx.x);
  T* const memory = static_cast<T*>(job.memory);
  Spot spots[move_share];
  Pack<T, width> packs[move_share];
  AXIAL_UNROLL
  for (int i = 0; i < move_share; ++i) {
    spots[i] = spot_of<width>(job, task, first_block + blockIdx.x, i);
    packs[i] = IsInward ? load_matrix<width, T>(job, task.move, spots[i])
                        : load_pack<width>(memory + spots[i].staged_offset, 1, spots[i].mask);
  }
  AXIAL_UNROLL
  for (int i = 0; i < move_share; ++i) {
    if constexpr (IsInward)
      store_pack(memory + spots[i].staged_offset, 1, spots[i].mask, packs[i]);
    else
      store_matrix(job, task.move, spots[i], packs[i]);
  }
}

template <bool IsInward>
void run_moves(const std::vector<Move>& moves, Type type, MoveJob job) {
  if (moves.empty()) return;
  std::vector<Task> tasks;
  std::int64_t blocks = 0;
  for (const Move& move : moves) {
    const std::int64_t packs = divide_up(move.column_count, 16 / size_of(type));
    tasks.push_back({move, blocks, divisor_of(packs), divisor_of(move.row_count)});
    blocks += divide_up(move.batch_count * move.row_count * packs, move_share * block_size);
  }
  const Buffer uploaded = tasks.size() > 1 ? Buffer(tasks.data(), tasks.size() * sizeof(Task)) : Buffer();
  job.only = tasks.front();
  job.tasks = uploaded.data<Task>();
  job.task_count = static_cast<std::int64_t>(tasks.size());
  launch(size_of(type) == 2   ? stage_kernel<std::uint16_t, IsInward>
         : size_of(type) == 4 ? stage_kernel<std::uint32_t, IsInward>
                              : stage_kernel<std::uint64_t, IsInward>,
         job, blocks);
}

}  // namespace

void stage(const std::vector<Move>& moves, const std::int64_t* table, Type type, void* memory) {
  run_moves<true>(moves, type, {{}, nullptr, 0, table, memory});
}

void unstage(const std::vector<Move>& moves, const std::int64_t* table, Type type, void* memory) {
  run_moves<false>(moves, type, {{}, nullptr, 0, table, memory});
}

}  // namespace axial::detail::kernels::cuda
