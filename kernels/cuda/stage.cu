#include <axial/kernels/cuda/loops.cuh>
#include <axial/kernels/functions.hpp>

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
  Finish finish;

  AXIAL_DEVICE Task task_of(std::int64_t block) const {
    if (!tasks) return only;
    std::int64_t low = 0;
    for (std::int64_t high = task_count; high - low > 1;) {
      const std::int64_t middle = (low + high) / 2;
      if (tasks[middle].first_block <= block)
        low = middle;
      else
        high = middle;
    }
    return tasks[low];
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
  return {matrix * move.batch_stride + job.offset(move.rows, line - matrix * move.row_count),
          move.staged + line * move.staged_row_stride + column, column,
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

template <class T>
AXIAL_DEVICE T activated(Activation activation, T value) {
  switch (activation) {
    case Activation::relu: return fn::Relu::scalar(value);
    case Activation::gelu: return fn::Gelu::scalar(value);
    case Activation::gelu_tanh: return fn::GeluTanh::scalar(value);
    case Activation::silu: return fn::Silu::scalar(value);
    case Activation::sigmoid: return fn::Sigmoid::scalar(value);
    case Activation::tanh: return fn::Tanh::scalar(value);
    default: return value;
  }
}

template <class From, class To>
__global__ void AXIAL_BLOCK_SIZE(block_size)
    stage_kernel(const __grid_constant__ MoveJob job, std::int64_t first_block) {
  constexpr int width = widest<To>;
  const Task task = job.task_of(first_block + blockIdx.x);
  Spot spots[move_share];
  Pack<From, width> packs[move_share];
  AXIAL_UNROLL
  for (int i = 0; i < move_share; ++i) {
    spots[i] = spot_of<width>(job, task, first_block + blockIdx.x, i);
    packs[i] = load_matrix<width, From>(job, task.move, spots[i]);
  }
  AXIAL_UNROLL
  for (int i = 0; i < move_share; ++i) {
    Pack<To, width> pack;
    AXIAL_UNROLL
    for (int lane = 0; lane < width; ++lane) pack.lanes[lane] = packs[i].lanes[lane];
    store_pack(static_cast<To*>(job.memory) + spots[i].staged_offset, 1, spots[i].mask, pack);
  }
}

template <class T>
__global__ void AXIAL_BLOCK_SIZE(block_size)
    unstage_kernel(const __grid_constant__ MoveJob job, std::int64_t first_block) {
  constexpr int width = widest<T>;
  const Task task = job.task_of(first_block + blockIdx.x);
  AXIAL_NO_UNROLL
  for (int i = 0; i < move_share; ++i) {
    const Spot spot = spot_of<width>(job, task, first_block + blockIdx.x, i);
    if (spot.mask == 0) return;
    Pack<T, width> pack = task.move.staged < 0
                              ? load_matrix<width, T>(job, task.move, spot)
                              : load_pack<width>(static_cast<const T*>(job.memory) + spot.staged_offset, 1, spot.mask);
    Pack<T, width> bias{};
    if (job.finish.bias) bias = load_pack<width>(static_cast<const T*>(job.finish.bias) + spot.column, 1, spot.mask);
    AXIAL_UNROLL
    for (int lane = 0; lane < width; ++lane) {
      pack.lanes[lane] =
          static_cast<T>(activated<Computed<T>>(job.finish.activation, pack.lanes[lane] + bias.lanes[lane]));
    }
    store_matrix(job, task.move, spot, pack);
  }
}

void run(void (*kernel)(MoveJob, std::int64_t), const std::vector<Move>& moves, Type staged_type, MoveJob job) {
  if (moves.empty()) return;
  std::vector<Task> tasks;
  std::int64_t blocks = 0;
  for (const Move& move : moves) {
    const std::int64_t packs = divide_up(move.column_count, 16 / size_of(staged_type));
    tasks.push_back({move, blocks, divisor_of(packs), divisor_of(move.row_count)});
    blocks += divide_up(move.batch_count * move.row_count * packs, move_share * block_size);
  }
  const Buffer uploaded = tasks.size() > 1 ? Buffer(tasks.data(), tasks.size() * sizeof(Task)) : Buffer();
  job.only = tasks.front();
  job.tasks = uploaded.data<Task>();
  job.task_count = static_cast<std::int64_t>(tasks.size());
  launch(kernel, job, blocks);
}

}  // namespace

void stage(const std::vector<Move>& moves, const std::int64_t* table, Type from, void* memory, Type to) {
  // Without a conversion, only the size of the elements counts.
  auto kernel = stage_kernel<float, float>;
  if (from == Type::f64) kernel = stage_kernel<double, double>;
  if (from == Type::f16) kernel = stage_kernel<Half, float>;
  if (from == Type::bf16) kernel = stage_kernel<BFloat16, float>;
  if (is_short_float(to)) kernel = stage_kernel<std::uint16_t, std::uint16_t>;
  run(kernel, moves, to, {{}, nullptr, 0, table, memory, {}});
}

void unstage(const std::vector<Move>& moves, const std::int64_t* table, Type type, void* memory, const Finish& finish) {
  auto kernel = unstage_kernel<float>;
  if (type == Type::f64) kernel = unstage_kernel<double>;
  if (type == Type::f16) kernel = unstage_kernel<Half>;
  if (type == Type::bf16) kernel = unstage_kernel<BFloat16>;
  run(kernel, moves, type, {{}, nullptr, 0, table, memory, finish});
}

}  // namespace axial::detail::kernels::cuda
