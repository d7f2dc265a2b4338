// The grouped product of few rows. It waits for the weights, so it reads them with wide loads, and many at a time.
#include <axial/backend/cuda/loops.cuh>
#include <axial/backend/cuda/small_table.cuh>
#include <axial/backend/cuda/team.cuh>

#include "grouped_product.hpp"

namespace axial::detail::kernels::cuda {
namespace {

/// A team of 32 threads shares the depth of a result, and a block has this many teams.
constexpr int routed_teams = block_size / warp_size;
/// The loads of weights that a thread has under way.
constexpr int routed_share = 8;

struct RoutedJob {
  SmallTable<Route, 32> rows;
  /// The blocks of one row.
  Divisor blocks;
  std::int64_t depth;
  std::int64_t left_step;
  std::int64_t right_step;
  std::int64_t columns;
  /// The offsets of the columns in `out` and then in `right`. Null if they are evenly spaced, by the two strides.
  const std::int64_t* column_lists;
  std::int64_t out_stride;
  std::int64_t right_stride;
  std::int64_t id_stride;
  std::int64_t limit;
  void* out;
  const void* left;
  const void* right;
  const std::int64_t* ids;
  Reporter reporter;
};

template <class Real, int Count>
struct ColumnSums {
  Real lanes[Count];
};

template <int Width, class T>
AXIAL_DEVICE Pack<T, Width> load_adjacent(const T* first) {
  if constexpr (Width == 1)
    return {{*first}};
  else
    return load_vector<Width>(first);
}

/// One load takes `Width` weights: of neighbouring columns if `AlongColumns`, and else of one column.
template <class T, int Width, bool AlongColumns>
__global__ void AXIAL_BLOCK_SIZE(block_size) routed_kernel(const __grid_constant__ RoutedJob job, EarlyStart start) {
  constexpr int wide = AlongColumns ? Width : 1;
  constexpr int deep = AlongColumns ? 1 : Width;
  using Sums = ColumnSums<Computed<T>, wide>;
  __shared__ Sums exchange[routed_teams * routed_teams];
  // Neighbouring threads read neighbouring weights.
  const Team team{AlongColumns ? 3 : 0, 5};
  const std::int64_t block = start.wait();
  const std::int64_t row = quotient(block, job.blocks);
  const std::int64_t column = team.number(block - row * job.blocks.value) * wide;
  const Route route = job.rows[row];
  const std::int64_t id = job.ids[route.id];
  const bool is_good = 0 <= id && id < job.limit;
  if (!is_good && thread_number() == 0) report(job.reporter, id, job.limit);

  Sums sums{};
  if (is_good && column < job.columns) {
    const T* left = static_cast<const T*>(job.left);
    const T* right = static_cast<const T*>(job.right);
    const std::int64_t origin = route.right + id * job.id_stride +
                                (job.column_lists ? job.column_lists[job.columns + column] : column * job.right_stride);
    constexpr int step = warp_size * deep;
    for (std::int64_t first = team.member() * deep; first < job.depth; first += routed_share * step) {
      Pack<T, Width> weights[routed_share] = {};
      Pack<T, deep> inputs[routed_share] = {};
      AXIAL_UNROLL
      for (int i = 0; i < routed_share; ++i) {
        const std::int64_t k = first + i * step;
        if (k >= job.depth) continue;
        weights[i] = load_adjacent<Width>(right + (origin + k * job.right_step));
        inputs[i] = load_adjacent<deep>(left + (route.left + k * job.left_step));
      }
      AXIAL_UNROLL
      for (int i = 0; i < routed_share * Width; ++i)
        sums.lanes[i % wide] += inputs[i / Width].lanes[i % deep] * weights[i / Width].lanes[i % Width];
    }
  }
  sums = team.combine(sums, exchange, [](Sums some, const Sums& more) {
    AXIAL_UNROLL
    for (int i = 0; i < wide; ++i) some.lanes[i] += more.lanes[i];
    return some;
  });
  if (team.member() != 0 || column >= job.columns) return;
  T* out = static_cast<T*>(job.out) + route.out;
  AXIAL_UNROLL
  for (int i = 0; i < wide; ++i)
    out[job.column_lists ? job.column_lists[column + i] : (column + i) * job.out_stride] =
        static_cast<T>(sums.lanes[i]);
}

/// Whether each row of `operand`, which starts at the offset `start`, is aligned for packs of 16 bytes.
bool are_rows_aligned(const Routes& routes, const Operand& operand, std::int64_t Route::*start) {
  return reinterpret_cast<std::uintptr_t>(operand.data) % 16 == 0 &&
         std::all_of(routes.rows().begin(), routes.rows().end(),
                     [&](const Route& row) { return row.*start * size_of(operand.type) % 16 == 0; });
}

/// Whether packs of 16 bytes fit the weights: adjacent `along` one side, and aligned `across` it.
bool has_whole_packs(const GroupedProduct& call, const Routes& routes, const Offsets& along, const Offsets& across) {
  const std::int64_t width = 16 / size_of(call.right.type);
  return along.is_adjacent() && along.count % width == 0 && !across.list && across.stride % width == 0 &&
         call.id_stride % width == 0 && are_rows_aligned(routes, call.right, &Route::right);
}

Buffer upload_columns(const Routes& routes) {
  if (!routes.out_columns().list) return {};
  std::vector<std::int64_t> lists;
  for (const Offsets& columns : {routes.out_columns(), routes.right_columns()})
    lists.insert(lists.end(), columns.list, columns.list + columns.count);
  return {lists.data(), lists.size() * sizeof lists[0]};
}

}  // namespace

void multiply_rows(const GroupedProduct& call, const Routes& routes, const Reporter& reporter) {
  const Offsets depth = routes.right_depth();
  const Offsets columns = routes.right_columns();
  const auto count = static_cast<std::int64_t>(routes.rows().size());
  RoutedJob job{};
  const Buffer table = job.rows.fill(routes.rows().data(), count);
  const Buffer lists = upload_columns(routes);
  job.depth = depth.count;
  job.left_step = routes.left_depth().stride;
  job.right_step = depth.stride;
  job.columns = columns.count;
  job.column_lists = lists.data<std::int64_t>();
  job.out_stride = routes.out_columns().stride;
  job.right_stride = columns.stride;
  job.id_stride = call.id_stride;
  job.limit = call.limit;
  job.out = call.out.data;
  job.left = call.left.data;
  job.right = call.right.data;
  job.ids = static_cast<const std::int64_t*>(call.ids.data);
  job.reporter = reporter;
  with_float(call.out.type, [&](auto zero) {
    using T = decltype(zero);
    const auto run_kernel = [&](void (*kernel)(RoutedJob, EarlyStart), std::int64_t team_columns) {
      job.blocks = divisor_of(divide_up(columns.count, routed_teams * team_columns));
      launch(kernel, job, count * job.blocks.value);
    };
    if (has_whole_packs(call, routes, columns, depth))
      run_kernel(routed_kernel<T, widest<T>, true>, widest<T>);
    else if (has_whole_packs(call, routes, depth, columns) && job.left_step == 1 &&
             are_rows_aligned(routes, call.left, &Route::left))
      run_kernel(routed_kernel<T, widest<T>, false>, 1);
    else
      run_kernel(depth.is_adjacent() ? routed_kernel<T, 1, false> : routed_kernel<T, 1, true>, 1);
  });
}

}  // namespace axial::detail::kernels::cuda
