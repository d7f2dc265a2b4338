// A block of the right matrix stays in the L2 cache while the rows of the left one pass it, a tile at a time.
// The left matrix is read where it lies, so padding between its rows costs nothing.
#include "gemm.hpp"

#include <cstring>

#include "move.hpp"

namespace axial::detail::kernels::cpu {
namespace {

constexpr std::int64_t block_bytes = std::int64_t{256} << 10;
constexpr std::int64_t deepest_block_bytes = 2048;
// The rows that are finished, activation included, before the next ones start.
constexpr std::int64_t strip_rows = 8 * std::int64_t{tile_rows};
// With so few rows on the left, packing the right matrix would cost more than it saves.
constexpr std::int64_t few_rows = tile_rows;
constexpr std::int64_t few_columns = 4;
// Each run of a row costs a load and a store of its tile.
constexpr std::int64_t shortest_run = 24;

/// Cuts `total` into equal parts of at most `most`, in multiples of `step`.
std::int64_t even_part(std::int64_t total, std::int64_t most, std::int64_t step) {
  return total == 0 ? step : round_up(divide_up(total, divide_up(total, most)), step);
}

template <class T>
std::int64_t block_depth_for(std::int64_t depth) {
  return even_part(depth, deepest_block_bytes / std::int64_t{sizeof(T)}, 1);
}

/// Writes `block` as panels of `type`, one after another, with zeros in the spare columns of the last.
void pack_block(void* out, Type type, std::int64_t width, const Matrix& block) {
  const std::int64_t depth = block.rows.count;
  const std::int64_t columns = block.columns.count;
  if (columns % width != 0) {
    std::memset(advance(out, type, columns / width * width * depth), 0,
                static_cast<std::size_t>(width * depth * size_of(type)));
  }
  // Rows that are contiguous are read a few at a time across all panels, which the prefetcher can follow.
  const std::int64_t step = block.columns.is_adjacent() && columns > 4 * width ? 16 : depth;
  for (std::int64_t row = 0; row < depth; row += step) {
    const Matrix rows = block.row_range(row, std::min(step, depth - row));
    for (std::int64_t column = 0; column < columns; column += width) {
      const Matrix part = rows.column_range(column, std::min(width, columns - column));
      move_matrix(
          {advance(out, type, column * depth + row * width), type, {part.rows.count, width}, {part.columns.count, 1}},
          part);
    }
  }
}

/// Where the tiles find one block of the right matrix.
template <class T>
struct RightBlock {
  const void* data;
  std::int64_t row_stride;
  std::int64_t panel_stride;
  Type type = type_of<T>;
};

/// How many of the offsets from `first` up to `end` are neighbours.
std::int64_t adjacent_run(const Offsets& offsets, std::int64_t first, std::int64_t end) {
  if (offsets.is_adjacent()) return end - first;
  std::int64_t next = first + 1;
  while (next < end && offsets[next] == offsets[next - 1] + 1) ++next;
  return next - first;
}

/// Whether the tiles can read rows with these columns where they lie, as they can the windows of a convolution.
bool has_long_runs(const Offsets& columns) {
  if (!columns.list) return columns.is_adjacent();
  std::int64_t runs = 0;
  for (std::int64_t i = 0; i < columns.count; i += adjacent_run(columns, i, columns.count)) ++runs;
  return runs <= 1 || runs * shortest_run <= columns.count;
}

template <class T>
void activate(RowFunction activation, T* row, std::int64_t count) {
  const std::int64_t whole = count / row_step * row_step;
  const RowInput input{row, -1};
  activation(row, &input, whole);
  if (whole == count) return;
  T rest[row_step] = {};
  std::copy(row + whole, row + count, rest);
  const RowInput rest_input{rest, -1};
  activation(rest, &rest_input, row_step);
  std::copy_n(rest, count - whole, row + whole);
}

/// `c = a * b` for rows of `T` that are contiguous, or in `a` made of long runs. `fetch(row, depth, column, width,
/// scratch)` gives a block of `b`.
template <class T, class Fetch>
void multiply_blocks(const Matrix& c, const Matrix& a, std::int64_t block_depth, const Epilogue<T>& epilogue,
                     const Fetch& fetch) {
  const ProductLoops<T>& loops = product_loops<T>();
  const std::int64_t rows = c.rows.count;
  const std::int64_t columns = c.columns.count;
  const std::int64_t depth = a.columns.count;
  // Fewer rows than a tile still read all of the right matrix.
  const int threads = threads_for(product_cost(static_cast<double>(std::max<std::int64_t>(rows, tile_rows) * columns) *
                                               static_cast<double>(depth)));
  const std::int64_t fitting = block_bytes / (block_depth * std::int64_t{sizeof(T)});
  const std::int64_t widest = rows > 2 * strip_rows ? fitting : std::min(fitting, divide_up(columns, threads));
  const std::int64_t block_columns = even_part(columns, widest, loops.panel_width);
  const std::int64_t column_blocks = divide_up(columns, block_columns);
  const std::int64_t row_parts = threads == 1 ? 1 : divide_up(8 * std::int64_t{threads}, column_blocks);
  const std::int64_t part_rows = std::max(round_up(divide_up(rows, row_parts), tile_rows), 2 * strip_rows);

  parallel_for(threads, column_blocks * divide_up(rows, part_rows), [&](std::int64_t task) {
    const std::int64_t column = task % column_blocks * block_columns;
    const std::int64_t width = std::min(block_columns, columns - column);
    const std::int64_t begin = task / column_blocks * part_rows;
    const std::int64_t end = std::min(rows, begin + part_rows);
    T* const out = static_cast<T*>(c.data) + column;
    Scratch<T> scratch;
    for (std::int64_t k = 0; k < depth; k += block_depth) {
      const std::int64_t deep = std::min(block_depth, depth - k);
      const RightBlock<T> b = fetch(k, deep, column, width, scratch);
      const auto multiply_run = b.type == type_of<T> ? loops.multiply : loops.multiply_halves;
      for (std::int64_t row = begin; row < end; row += strip_rows) {
        const std::int64_t count = std::min(strip_rows, end - row);
        for (std::int64_t first = k, run = 0; first < k + deep; first += run) {
          run = adjacent_run(a.columns, first, k + deep);
          BlockProduct<T> product{};
          product.a = static_cast<const T*>(a.data) + a.columns[first];
          product.a_rows = a.rows;
          product.c = out;
          product.c_rows = c.rows;
          product.first_row = row;
          product.rows = count;
          product.depth = run;
          product.columns = width;
          product.b = advance(b.data, b.type, (first - k) * b.row_stride);
          product.b_row_stride = b.row_stride;
          product.b_panel_stride = b.panel_stride;
          product.bias = epilogue.bias ? epilogue.bias + column : nullptr;
          product.accumulate = first > 0;
          multiply_run(product);
        }
        if (!epilogue.activation || k + deep < depth) continue;
        for (std::int64_t i = row; i < row + count; ++i) activate(epilogue.activation, out + c.rows[i], width);
      }
    }
  });
}

/// A sum of nothing: the bias alone.
template <class T>
void multiply_nothing(const Matrix& c, const Epilogue<T>& epilogue) {
  for (std::int64_t i = 0; i < c.rows.count; ++i) {
    T* row = static_cast<T*>(c.data) + c.rows[i];
    for (std::int64_t j = 0; j < c.columns.count; ++j) row[j] = epilogue.bias ? epilogue.bias[j] : T{0};
    if (epilogue.activation) activate(epilogue.activation, row, c.columns.count);
  }
}

/// Calls `compute(c, a)` with both as `multiply_blocks` takes them, and few rows contiguous, going through copies where
/// they are not.
template <class T, class Compute>
void with_plain_rows(const Matrix& c, const Matrix& a, const Epilogue<T>& epilogue, const Compute& compute) {
  if (c.rows.count == 0 || c.columns.count == 0) return;
  const auto plain = [](const Matrix& matrix, bool is_usable, Scratch<T>& memory) {
    if (matrix.type == type_of<T> && is_usable) return matrix;
    const std::int64_t columns = matrix.columns.count;
    return dense_matrix(memory.reserve(matrix.rows.count * columns), matrix.rows.count, columns, columns);
  };
  Scratch<T> a_memory;
  Scratch<T> c_memory;
  const Matrix plain_a =
      plain(a, a.rows.count > few_rows ? has_long_runs(a.columns) : a.columns.is_adjacent(), a_memory);
  const Matrix plain_c = plain(c, c.columns.is_adjacent(), c_memory);
  if (a_memory.data()) move_matrix(plain_a, a);
  if (a.columns.count == 0)
    multiply_nothing(plain_c, epilogue);
  else
    compute(plain_c, plain_a);
  if (c_memory.data()) move_matrix(c, plain_c);
}

/// Few rows times a right matrix whose columns are contiguous: plain dot products.
template <class T>
void multiply_by_dots(const Matrix& c, const Matrix& a, const Matrix& b) {
  const std::int64_t depth = a.columns.count;
  const std::int64_t columns = c.columns.count;
  const std::int64_t width = round_up(std::max<std::int64_t>(8192 / depth, 1), 4);
  const int threads = threads_for(static_cast<double>(columns) * static_cast<double>(depth));
  parallel_for(threads, divide_up(columns, width), [&](std::int64_t task) {
    const Matrix part = b.column_range(task * width, std::min(width, columns - task * width));
    for (std::int64_t row = 0; row < c.rows.count; ++row) {
      product_loops<T>().dots(static_cast<T*>(c.data) + c.rows[row] + task * width,
                              static_cast<const T*>(a.data) + a.rows[row], static_cast<const T*>(part.data),
                              part.columns, depth);
    }
  });
}

}  // namespace

template <class T>
void Panels<T>::pack(const Matrix& matrix, Type stored) {
  const std::int64_t width = product_loops<T>().panel_width;
  type_ = stored;
  depth_ = matrix.rows.count;
  block_depth_ = block_depth_for<T>(depth_);
  padded_columns_ = round_up(matrix.columns.count, width);
  memory_.reserve(depth_ * padded_columns_ * size_of(stored));
  for (std::int64_t row = 0; row < depth_; row += block_depth_) {
    pack_block(panel(row, 0), stored, width, matrix.row_range(row, rows_from(row)));
  }
}

template <class T>
void Panels<T>::unpack(const Matrix& matrix) const {
  const std::int64_t width = product_loops<T>().panel_width;
  for (std::int64_t row = 0; row < depth_; row += block_depth_) {
    for (std::int64_t column = 0; column < matrix.columns.count; column += width) {
      const Matrix part =
          matrix.row_range(row, rows_from(row)).column_range(column, std::min(width, matrix.columns.count - column));
      move_matrix(part, {panel(row, column), type_, {part.rows.count, width}, {part.columns.count, 1}});
    }
  }
}

template <class T>
void multiply(const Matrix& c, const Matrix& a, const Matrix& b) {
  if (c.columns.count <= few_columns && c.columns.count < c.rows.count) {
    return multiply<T>(c.transposed(), b.transposed(), a.transposed());
  }
  with_plain_rows<T>(c, a, {}, [&](const Matrix& plain_c, const Matrix& plain_a) {
    const ProductLoops<T>& loops = product_loops<T>();
    const std::int64_t depth = b.rows.count;
    const bool unpacked = c.rows.count <= few_rows && b.type == type_of<T>;
    if (unpacked && b.rows.is_adjacent() && depth >= 2 * loops.lanes) return multiply_by_dots<T>(plain_c, plain_a, b);
    const bool in_place = unpacked && b.columns.is_adjacent() && !b.rows.list;
    // In place, shallow blocks make the reads of a wide matrix a few streams, not a walk down its columns.
    const std::int64_t block_depth = in_place && b.columns.count > 128 ? 16 : block_depth_for<T>(depth);
    const auto fetch = [&](std::int64_t row, std::int64_t deep, std::int64_t column, std::int64_t width,
                           Scratch<T>& scratch) {
      const Matrix block = b.row_range(row, deep).column_range(column, width);
      if (in_place && width % loops.lanes == 0) {
        return RightBlock<T>{block.data, b.rows.stride, loops.panel_width};
      }
      pack_block(scratch.reserve(deep * round_up(width, loops.panel_width)), type_of<T>, loops.panel_width, block);
      return RightBlock<T>{scratch.data(), loops.panel_width, deep * loops.panel_width};
    };
    multiply_blocks<T>(plain_c, plain_a, block_depth, {}, fetch);
  });
}

template <class T>
void multiply(const Matrix& c, const Matrix& a, const Panels<T>& b, const Epilogue<T>& epilogue) {
  const std::int64_t panel_width = product_loops<T>().panel_width;
  const auto fetch = [&](std::int64_t row, std::int64_t /*deep*/, std::int64_t column, std::int64_t width,
                         Scratch<T>& scratch) {
    const void* block = b.panel(row, column);
    if (b.type() == Type::f16 && product_loops<T>().multiply_halves && c.rows.count <= 2 * few_rows)
      return RightBlock<T>{block, panel_width, b.rows_from(row) * panel_width, Type::f16};
    if (b.type() != type_of<T>) {
      const std::int64_t count = b.rows_from(row) * round_up(width, panel_width);
      convert(scratch.reserve(count), type_of<T>, block, b.type(), count);
      block = scratch.data();
    }
    return RightBlock<T>{block, panel_width, b.rows_from(row) * panel_width};
  };
  with_plain_rows<T>(c, a, epilogue, [&](const Matrix& plain_c, const Matrix& plain_a) {
    multiply_blocks<T>(plain_c, plain_a, b.block_depth(), epilogue, fetch);
  });
}

template class Panels<float>;
template class Panels<double>;
template void multiply<float>(const Matrix&, const Matrix&, const Matrix&);
template void multiply<double>(const Matrix&, const Matrix&, const Matrix&);
template void multiply<float>(const Matrix&, const Matrix&, const Panels<float>&, const Epilogue<float>&);
template void multiply<double>(const Matrix&, const Matrix&, const Panels<double>&, const Epilogue<double>&);

}  // namespace axial::detail::kernels::cpu
