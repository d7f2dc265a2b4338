#include "thin_products.hpp"

#include <axial/backend/cuda/reduce.cuh>

#include "activation.cuh"

namespace axial::detail::kernels::cuda {
namespace {

/// With more, the arithmetic takes longer than reading the weight.
constexpr int most_thin_rows = 4;
constexpr int thin_threads = 128;

struct FewRowsJob {
  Gemm gemm;
  Finish finish;
};

/// A warp makes one column of the result. It reads its weights once, with many loads under way.
template <class T, int Rows>
__global__ void AXIAL_BLOCK_SIZE(thin_threads)
    few_rows_kernel(const __grid_constant__ FewRowsJob job, EarlyStart start) {
  constexpr int width = widest<T>;
  constexpr int share = Rows == 1 ? 8 : 4;
  const Gemm& gemm = job.gemm;
  const int lane = thread_number() % warp_size;
  const std::int64_t column = (start.block() * thin_threads + thread_number()) / warp_size;
  const T* weights = static_cast<const T*>(gemm.b.data) + column * gemm.b.column_stride;
  const auto depth = static_cast<int>(gemm.depth);
  if (column < gemm.columns) start.prefetch(weights, gemm.depth * std::int64_t{sizeof(T)});
  start.wait();
  if (column >= gemm.columns) return;
  Computed<T> sums[Rows] = {};
  for (int first = lane * width; first < depth; first += share * warp_size * width) {
    Pack<T, width> packs[share] = {};
    AXIAL_UNROLL
    for (int i = 0; i < share; ++i) {
      if (first + i * warp_size * width < depth) packs[i] = load_vector<width>(weights + first + i * warp_size * width);
    }
    AXIAL_UNROLL
    for (int i = 0; i < share * Rows; ++i) {
      const int place = first + i / Rows * warp_size * width;
      if (place >= depth || i % Rows >= gemm.rows) continue;
      const auto in = load_vector<width>(static_cast<const T*>(gemm.a.data) + i % Rows * gemm.a.row_stride + place);
      AXIAL_UNROLL
      for (int j = 0; j < width; ++j) sums[i % Rows] += in.lanes[j] * packs[i / Rows].lanes[j];
    }
  }
  // Each of the first lanes finishes one row.
  Computed<T> own[1] = {};
  AXIAL_UNROLL
  for (int row = 0; row < Rows; ++row) {
    AXIAL_UNROLL
    for (int distance = 1; distance < warp_size; distance *= 2) sums[row] += shuffled(sums[row], distance);
    if (lane == row) own[0] = sums[row];
  }
  if (lane >= gemm.rows) return;
  if (job.finish.bias) own[0] += static_cast<const T*>(job.finish.bias)[column];
  activate(job.finish.activation, own);
  static_cast<T*>(gemm.c.data)[lane * gemm.c.row_stride + column * gemm.c.column_stride] = static_cast<T>(own[0]);
}

}  // namespace

bool multiply_few_rows(const Gemm& gemm, const Finish& finish) {
  const std::int64_t width = 16 / size_of(gemm.type);
  const auto is_aligned = [&](const Panel& panel) {
    return panel.column_stride == 1 && panel.row_stride % width == 0 &&
           reinterpret_cast<std::uintptr_t>(panel.data) % 16 == 0;
  };
  // Few long sums would leave most of the GPU idle.
  const bool is_wide = gemm.depth <= larger<std::int64_t>(2048, 16 * gemm.columns) && gemm.depth < (1 << 30);
  if (gemm.rows > most_thin_rows || !is_wide || gemm.depth % width != 0 || !is_aligned(gemm.a) ||
      !is_aligned(gemm.b.transposed()))
    return false;
  with_float(gemm.type, [&](auto zero) {
    using T = decltype(zero);
    launch(gemm.rows == 1 ? few_rows_kernel<T, 1> : few_rows_kernel<T, most_thin_rows>, {gemm, finish},
           divide_up(gemm.columns, thin_threads / warp_size), thin_threads);
  });
  return true;
}

bool is_deep(std::int64_t rows, std::int64_t columns, std::int64_t depth) {
  return depth > INT32_MAX || (depth >= 1 << 18 && rows * columns <= 16);
}

void multiply_deep(const Gemm& gemm) {
  using Any = AxisOutline<-1, false, 0>;
  using L = Layout<Outline<Any, Any>, Placement<true, 0>, Placement<false, 1>, Placement<false, 0, 1>>;
  const Domain domain{2, {{gemm.columns, nullptr, nullptr, 0}, {gemm.depth, nullptr, nullptr, 0}}};
  const std::int64_t pitch = pitch_of(gemm.columns, gemm.type);
  const Buffer sums(static_cast<std::size_t>(gemm.rows * pitch * size_of(gemm.type)));
  const Operand right{gemm.b.data, gemm.type, {gemm.b.column_stride, gemm.b.row_stride}};
  with_float(gemm.type, [&](auto zero) {
    using T = decltype(zero);
    for (std::int64_t row = 0; row < gemm.rows; ++row) {
      const Operand out{sums.data<T>() + row * pitch, gemm.type, {1, 0}};
      const Operand left{static_cast<T*>(gemm.a.data) + row * gemm.a.row_stride, gemm.type, {0, gemm.a.column_stride}};
      const Operand* const operands[] = {&out, &left, &right};
      reduce<Reducer<Reduction::sum, T>, T, L>(domain, operands);
    }
  });
  unpack_rows(
      {gemm.c.data, gemm.type, even_walk(gemm.rows, gemm.c.row_stride), even_walk(gemm.columns, gemm.c.column_stride)},
      sums.data(), {});
}

}  // namespace axial::detail::kernels::cuda
