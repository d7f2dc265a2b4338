#include "interleaved.hpp"

#include <cstdlib>

namespace axial::detail::kernels::cpu {
namespace {

/// Whether the columns of a matrix follow each other more closely than its rows.
bool is_row_major(const Matrix& matrix) {
  if (matrix.rows.count == 1 || matrix.columns.count == 1) return matrix.rows.count == 1;
  return std::abs(matrix.columns[1] - matrix.columns[0]) <= std::abs(matrix.rows[1] - matrix.rows[0]);
}

/// One operand, for some of the matrices at a time: where it lies if it is interleaved there, and else in a buffer.
template <class T>
class Lanes {
 public:
  /// `pitch` is the most matrices at a time.
  Lanes(const Matrices& all, std::int64_t pitch, bool may_stay)
      : stays_(may_stay && all.shape.type == type_of<T> && all.starts.is_adjacent()), pitch_(pitch) {}

  Elements<T> place(const Matrices& some) {
    const Matrix& shape = some.shape;
    if (stays_) return {static_cast<T*>(shape.data), shape.rows, shape.columns};
    const std::int64_t rows = shape.rows.count;
    const std::int64_t columns = shape.columns.count;
    T* const data = buffer_.reserve(rows * columns * pitch_);
    if (is_row_major(shape)) return {data, {rows, columns * pitch_}, {columns, pitch_}};
    return {data, {rows, pitch_}, {columns, rows * pitch_}};
  }

  Elements<T> read(const Matrices& some) {
    const Elements<T> lanes = place(some);
    for_each_part(some, [](const Matrix& here, const Matrix& there) { move_matrix(here, there); });
    return lanes;
  }

  void write(const Matrices& some) const {
    for_each_part(some, [](const Matrix& here, const Matrix& there) { move_matrix(there, here); });
  }

 private:
  /// Calls `visit(here, there)` with matrices that have a row for each element, and a column for each lane.
  template <class Visit>
  void for_each_part(const Matrices& some, const Visit& visit) const {
    if (stays_) return;
    Matrix shape = is_row_major(some.shape) ? some.shape : some.shape.transposed();
    if (!shape.rows.list && !shape.columns.list && shape.rows.stride == shape.columns.count * shape.columns.stride) {
      shape.columns.count *= std::exchange(shape.rows.count, 1);
    }
    const std::int64_t count = shape.columns.count;
    for (std::int64_t row = 0; row < shape.rows.count; ++row) {
      visit(dense_matrix(&buffer_[row * count * pitch_], count, some.starts.count, pitch_),
            Matrix{advance(shape.data, shape.type, shape.rows[row]), shape.type, shape.columns, some.starts});
    }
  }

  bool stays_;
  std::int64_t pitch_;
  Scratch<T> buffer_;
};

/// `count` of the matrices from `first` on, cut down to `shape`.
Matrices some_of(const Matrices& all, const Matrix& shape, std::int64_t first, std::int64_t count) {
  const Matrix starts = Matrix{shape.data, shape.type, all.starts, {}}.row_range(first, count);
  return {{starts.data, shape.type, shape.rows, shape.columns}, starts.rows};
}

}  // namespace

template <class T>
void multiply_interleaved(const Matrices& c, const Matrices& a, const Matrices& b, const Epilogue<T>& epilogue) {
  const std::int64_t total = c.starts.count;
  const std::int64_t rows = c.shape.rows.count;
  const std::int64_t columns = c.shape.columns.count;
  const std::int64_t depth = a.shape.columns.count;
  // What is worked on at a time fits the L1 cache. But where the operands lie interleaved, long runs matter more.
  const bool lie_interleaved = a.starts.is_adjacent() && b.starts.is_adjacent();
  const std::int64_t step = lie_interleaved
                                ? std::min<std::int64_t>(total, 1024)
                                : std::min(total, round_up(4096 / (rows * columns + (rows + columns) * depth) + 1, 32));
  const std::int64_t deepest = lie_interleaved ? round_up(4096 / (step * (rows + columns)) + 1, 8) : depth;
  const std::int64_t pitch = round_up(step, 32) + 16;
  Lanes<T> c_lanes(c, pitch, !epilogue.bias && !epilogue.activation);
  Lanes<T> a_lanes(a, pitch, true);
  Lanes<T> b_lanes(b, pitch, true);
  const bool b_repeats = !b.starts.list && b.starts.stride == 0 && deepest >= depth;

  InterleavedProduct<T> product{};
  for (std::int64_t first = 0; first < total; first += step) {
    const std::int64_t count = product.count = std::min(step, total - first);
    const Matrices results = some_of(c, c.shape, first, count);
    product.c = c_lanes.place(results);
    const auto for_each_result = [&](const auto& visit) {
      for (std::int64_t i = 0; i < rows; ++i) {
        for (std::int64_t j = 0; j < columns; ++j) visit(product.c.data + product.c.rows[i] + product.c.columns[j], j);
      }
    };
    if (epilogue.bias) {
      for_each_result([&](T* lanes, std::int64_t j) {
        const T bias = epilogue.bias[j];
#pragma omp simd
        for (std::int64_t i = 0; i < count; ++i) lanes[i] = bias;
      });
    }
    for (std::int64_t k = 0; k < depth; k += deepest) {
      const std::int64_t deep = std::min(deepest, depth - k);
      product.a = a_lanes.read(some_of(a, a.shape.column_range(k, deep), first, count));
      if (first == 0 || !b_repeats) product.b = b_lanes.read(some_of(b, b.shape.row_range(k, deep), first, count));
      product.accumulate = k > 0 || epilogue.bias;
      product_loops<T>().multiply_interleaved(product);
    }
    if (epilogue.activation)
      for_each_result([&](T* lanes, std::int64_t) { activate(epilogue.activation, lanes, count); });
    c_lanes.write(results);
  }
}

template void multiply_interleaved<float>(const Matrices&, const Matrices&, const Matrices&, const Epilogue<float>&);
template void multiply_interleaved<double>(const Matrices&, const Matrices&, const Matrices&, const Epilogue<double>&);

}  // namespace axial::detail::kernels::cpu
