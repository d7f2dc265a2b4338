// A block of one matrix stays in the L2 cache while the other passes it, a tile at a time. Mostly the right one stays,
// and the left one is read where it lies, so that padding between its rows costs nothing.
#include "gemm.hpp"

#include <unistd.h>

#include <cstdlib>
#include <cstring>

#include "interleaved.hpp"
#include "move.hpp"

namespace axial::detail::kernels::cpu {
namespace {

constexpr std::int64_t deepest_block_bytes = 2048;
// The rows that are finished, activation included, before the next ones start.
constexpr std::int64_t strip_rows = 8 * std::int64_t{tile_rows};
// With so few rows on the left, packing the right matrix would cost more than it saves.
constexpr std::int64_t few_rows = 8;
constexpr std::int64_t few_columns = 4;
constexpr std::int64_t wide_columns = 256;
// Each run of a row costs a load and a store of its tile.
constexpr std::int64_t shortest_run = 24;

/// What a block may take of the L2 cache. It changes no result, as the depth of a block does not depend on it.
std::int64_t block_bytes() {
  static const std::int64_t bytes = [] {
    std::int64_t cache = 0;
#ifdef _SC_LEVEL2_CACHE_SIZE
    cache = sysconf(_SC_LEVEL2_CACHE_SIZE);
#endif
    return std::clamp<std::int64_t>(cache / 2, 256 << 10, 768 << 10);
  }();
  return bytes;
}

/// Cuts `total` into equal parts of at most `most`, in multiples of `step`.
std::int64_t even_part(std::int64_t total, std::int64_t most, std::int64_t step) {
  return total == 0 ? step : round_up(total <= most ? total : divide_up(total, divide_up(total, most)), step);
}

template <class T>
std::int64_t block_depth_for(std::int64_t depth) {
  return even_part(depth, deepest_block_bytes / std::int64_t{sizeof(T)}, 1);
}

int threads_for_product(std::int64_t rows, std::int64_t depth, std::int64_t columns) {
  // Fewer rows than a tile still read all of the right matrix, and a thin product waits for memory.
  const auto least = [](std::int64_t count) { return static_cast<double>(std::max<std::int64_t>(count, tile_rows)); };
  return threads_for(product_cost(least(rows) * least(depth) * least(columns)));
}

/// Writes `block` as panels of `type`, one after another, with zeros in the spare columns of the last.
template <class T>
void pack_block(void* out, Type type, const Matrix& block) {
  const ProductLoops<T>& loops = product_loops<T>();
  const std::int64_t width = loops.panel_width;
  const std::int64_t depth = block.rows.count;
  const std::int64_t columns = block.columns.count;
  std::int64_t column = 0;
  if (type == type_of<T> && block.columns.is_adjacent() && loops.reading(block.type) && columns >= width) {
    column = columns / width * width;
    loops.reading(block.type)->pack(static_cast<T*>(out), block.data, block.rows, column);
  }
  for (; column < columns; column += width) {
    const Matrix part = block.column_range(column, std::min(width, columns - column));
    void* const panel = advance(out, type, column * depth);
    if (part.columns.count < width) std::memset(panel, 0, static_cast<std::size_t>(width * depth * size_of(type)));
    move_matrix({panel, type, {depth, width}, {part.columns.count, 1}}, part);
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
void activate_rows(RowFunction activation, const Matrix& c) {
  T* const data = static_cast<T*>(c.data);
  if (!c.rows.list && c.rows.stride == c.columns.count)
    return activate(activation, data, c.rows.count * c.columns.count);
  for (std::int64_t i = 0; i < c.rows.count; ++i) activate(activation, data + c.rows[i], c.columns.count);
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
  const int threads = threads_for_product(rows, depth, columns);
  const std::int64_t fitting = block_bytes() / (block_depth * std::int64_t{sizeof(T)});
  // A task has two strips or more. If that leaves too few, the columns are cut finer.
  const std::int64_t column_parts = divide_up(threads, divide_up(rows, 2 * strip_rows));
  const std::int64_t block_columns =
      even_part(columns, std::min(fitting, divide_up(columns, column_parts)), loops.panel_width);
  const std::int64_t column_blocks = divide_up(columns, block_columns);
  const std::int64_t row_parts = threads == 1 ? 1 : divide_up(8 * std::int64_t{threads}, column_blocks);
  const std::int64_t part_rows = even_part(rows, std::max(divide_up(rows, row_parts), 2 * strip_rows), tile_rows);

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
      const auto multiply_run = loops.reading(b.type)->multiply;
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
        if (epilogue.activation && k + deep == depth)
          activate_rows<T>(epilogue.activation, c.row_range(row, count).column_range(column, width));
      }
    }
  });
}

/// The other way round, for contiguous rows: a block of `a` stays in the cache, and `b` passes it in the order in which
/// it is packed. The sums are the same.
template <class T>
void stream_panels(const Matrix& c, const Matrix& a, const Panels<T>& b, const Epilogue<T>& epilogue) {
  const ProductLoops<T>& loops = product_loops<T>();
  const std::int64_t rows = c.rows.count;
  const std::int64_t columns = c.columns.count;
  const std::int64_t depth = a.columns.count;
  const int threads = threads_for_product(rows, depth, columns);
  // The rest of the room is for two panels.
  const std::int64_t part_rows = even_part(rows, block_bytes() * 3 / 4 / deepest_block_bytes, tile_rows);
  const std::int64_t row_parts = divide_up(rows, part_rows);
  const std::int64_t tasks = threads == 1 || row_parts == 1 ? threads : 8 * threads;
  // A tile of one row spans several panels.
  const std::int64_t step = std::max(rows <= 2 ? 8 * loops.lanes : 0, loops.panel_width);
  const std::int64_t part_columns = round_up(divide_up(columns, divide_up(tasks, row_parts)), step);
  // Parts of long rows may compete for a few sets of the caches, and those a multiple of 4 KiB apart surely do. For
  // others, a task must be wide to pay for a copy.
  const bool copies_left = part_columns >= 2 * wide_columns || a.rows.stride * std::int64_t{sizeof(T)} % 4096 == 0;

  parallel_for(threads, row_parts * divide_up(columns, part_columns), [&](std::int64_t task) {
    const std::int64_t row = task % row_parts * part_rows;
    const std::int64_t column = task / row_parts * part_columns;
    const std::int64_t count = std::min(part_rows, rows - row);
    const Matrix out = c.row_range(row, count).column_range(column, std::min(part_columns, columns - column));
    Scratch<T> scratch;
    for (std::int64_t k = 0; k < depth; k += b.block_depth()) {
      const std::int64_t deep = std::min(b.block_depth(), depth - k);
      Matrix left = a.row_range(row, count).column_range(k, deep);
      if (copies_left && deep < depth && count > strip_rows) {
        // An odd number of cache lines apart, no rows compete.
        const std::int64_t stride = (divide_up(deep * std::int64_t{sizeof(T)}, 64) | 1) * 64 / std::int64_t{sizeof(T)};
        const Matrix copy = dense_matrix(scratch.reserve(count * stride), count, deep, stride);
        move_matrix(copy, std::exchange(left, copy));
      }
      BlockProduct<T> product{};
      product.a = static_cast<const T*>(left.data);
      product.a_rows = left.rows;
      product.c = static_cast<T*>(out.data);
      product.c_rows = out.rows;
      product.rows = count;
      product.depth = deep;
      product.columns = out.columns.count;
      product.b = b.panel(k, column);
      product.b_row_stride = loops.panel_width;
      product.b_panel_stride = b.rows_from(k) * loops.panel_width;
      product.bias = epilogue.bias ? epilogue.bias + column : nullptr;
      product.accumulate = k > 0;
      product.streams_b = true;
      loops.reading(b.type())->multiply(product);
    }
    if (epilogue.activation) activate_rows<T>(epilogue.activation, out);
  });
}

/// Whether so much of `a` would be read again for each block of `b` that it would come from main memory.
bool is_huge(std::int64_t rows, std::int64_t depth, std::int64_t columns) {
  return std::min({rows, depth, columns}) >= 768 && rows * depth >= 2 << 20;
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
  if (a_memory.data()) move_in_parallel(plain_a, a);
  if (a.columns.count == 0)
    multiply_nothing(plain_c, epilogue);
  else
    compute(plain_c, plain_a);
  if (c_memory.data()) move_in_parallel(c, plain_c);
}

/// Few rows times a right matrix whose columns are contiguous: plain dot products.
template <class T>
void multiply_by_dots(const Matrix& c, const Matrix& a, const Matrix& b) {
  const std::int64_t depth = a.columns.count;
  const std::int64_t columns = c.columns.count;
  const std::int64_t width = round_up(std::max<std::int64_t>(8192 / depth, 1), 4);
  const auto dots = product_loops<T>().reading(b.type)->dots;
  parallel_for(threads_for_product(c.rows.count, depth, columns), divide_up(columns, width), [&](std::int64_t task) {
    const Matrix part = b.column_range(task * width, std::min(width, columns - task * width));
    for (std::int64_t row = 0; row < c.rows.count; ++row) {
      dots({static_cast<T*>(c.data) + c.rows[row] + task * width,
            static_cast<const T*>(a.data) + a.rows[row],
            {},
            part.data,
            part.columns,
            depth});
    }
  });
}

/// All threads share one packed copy of `b`, or of as many of its columns as take 32 MiB.
template <class T>
void multiply_huge(const Matrix& c, const Matrix& a, const Matrix& b) {
  const std::int64_t columns = b.columns.count;
  const std::int64_t fitting = (std::int64_t{32} << 20) / (b.rows.count * std::int64_t{sizeof(T)});
  const std::int64_t step = even_part(columns, std::max<std::int64_t>(fitting, 512), product_loops<T>().panel_width);
  Panels<T> panels;
  for (std::int64_t column = 0; column < columns; column += step) {
    const std::int64_t width = std::min(step, columns - column);
    panels.pack(b.column_range(column, width));
    stream_panels<T>(c.column_range(column, width), a, panels, {});
  }
}

/// Packs each block of `b` just before its use, unless it is better read where it lies.
template <class T>
void multiply_unpacked(const Matrix& c, const Matrix& a, const Matrix& b) {
  const ProductLoops<T>& loops = product_loops<T>();
  const std::int64_t depth = b.rows.count;
  const std::int64_t columns = c.columns.count;
  const bool is_small = depth * std::max(columns, std::abs(b.rows.stride)) <= 4096;
  const bool is_wide = !is_small && b.columns.is_adjacent() && columns > 128;
  const std::int64_t rest = columns % loops.lanes;
  const bool could_stay =
      (c.rows.count <= few_rows || is_small) && b.columns.is_adjacent() && !b.rows.list && loops.reading(b.type);
  if (could_stay && rest != 0 && is_wide) {
    multiply_unpacked<T>(c.column_range(0, columns - rest), a, b.column_range(0, columns - rest));
    return multiply_unpacked<T>(c.column_range(columns - rest, rest), a, b.column_range(columns - rest, rest));
  }
  const bool stays = could_stay && rest == 0;
  // For few rows, shallow blocks make the reads of a wide matrix a few streams, not a walk down its columns.
  const bool is_shallow = is_wide && c.rows.count <= strip_rows;
  // Rows that are a multiple of 4 KiB apart share a set of the L1 cache, which has 8 ways.
  const std::int64_t streams = c.rows.count <= 2 && b.rows.stride * size_of(b.type) % 4096 == 0 ? 8 : 16;
  const std::int64_t block_depth = is_shallow ? even_part(depth, stays ? streams : 64, 1) : block_depth_for<T>(depth);
  const auto fetch = [&](std::int64_t row, std::int64_t deep, std::int64_t column, std::int64_t width,
                         Scratch<T>& scratch) {
    const Matrix block = b.row_range(row, deep).column_range(column, width);
    if (stays) return RightBlock<T>{block.data, b.rows.stride, loops.panel_width, b.type};
    pack_block<T>(scratch.reserve(deep * round_up(width, loops.panel_width)), type_of<T>, block);
    return RightBlock<T>{scratch.data(), loops.panel_width, deep * loops.panel_width};
  };
  multiply_blocks<T>(c, a, block_depth, {}, fetch);
}

/// One or two rows times a large `b`. Threads that shared only its columns would read short runs, so they share its
/// rows first.
template <class T>
void multiply_by_depths(const Matrix& c, const Matrix& a, const Matrix& b) {
  const std::int64_t rows = c.rows.count;
  const std::int64_t depth = b.rows.count;
  const std::int64_t columns = c.columns.count;
  // The parts are a matter of the shape alone, as they decide the order of the sums.
  std::int64_t parts = 2;
  while (parts < 16 && depth >= parts * 256) parts *= 2;
  const int threads = threads_for_product(rows, depth, columns);
  // Each task must be so wide that `multiply_unpacked` treats it as it would the whole.
  const std::int64_t column_parts = std::min(divide_up(threads, parts), columns / wide_columns);
  const Scratch<T> sums(parts * rows * columns);
  parallel_for(threads, parts * column_parts, [&](std::int64_t task) {
    const std::int64_t part = task % parts;
    const std::int64_t k = depth * part / parts;
    const std::int64_t deep = depth * (part + 1) / parts - k;
    const auto edge = [&](std::int64_t i) {
      return i == column_parts ? columns : columns * i / column_parts / 64 * 64;
    };
    const std::int64_t column = edge(task / parts);
    const std::int64_t width = edge(task / parts + 1) - column;
    multiply_unpacked<T>(dense_matrix(&sums[part * rows * columns + column], rows, width, columns),
                         a.column_range(k, deep), b.row_range(k, deep).column_range(column, width));
  });
  for (std::int64_t row = 0; row < rows; ++row) {
    T* const total = static_cast<T*>(c.data) + c.rows[row];
    for (std::int64_t part = 1; part < parts; ++part) {
      const T* const before = part == 1 ? &sums[row * columns] : total;
      const T* const sum = &sums[(part * rows + row) * columns];
#pragma omp simd
      for (std::int64_t i = 0; i < columns; ++i) total[i] = before[i] + sum[i];
    }
  }
}

/// Whether planning the product would take longer than a plain loop, and that loop can read it.
template <class T>
bool is_tiny(const Matrix& c, const Matrix& a, const Matrix& b) {
  const auto is_plain = [](const Matrix& matrix) {
    return matrix.type == type_of<T> && !matrix.rows.list && !matrix.columns.list;
  };
  const std::int64_t depth = a.columns.count;
  const std::int64_t steps = c.rows.count * divide_up(c.columns.count, 4) * (depth + 3);
  return depth > 0 && steps <= 100 && is_plain(c) && is_plain(a) && is_plain(b);
}

/// Whether the rows of `c` and `a` are many, and too short to fill a vector.
bool is_thin(const Matrix& c, const Matrix& a) {
  return c.rows.count >= 64 && c.columns.count < 8 && 0 < a.columns.count && a.columns.count <= 8;
}

/// Takes each row as a product of its own, and many of them at once.
template <class T>
void multiply_thin(const Matrix& c, const Matrix& a, const Matrix& b, const Epilogue<T>& epilogue) {
  constexpr std::int64_t part_rows = 4096;
  const std::int64_t rows = c.rows.count;
  const int threads = threads_for(static_cast<double>(rows * (a.columns.count + c.columns.count)));
  parallel_for(threads, divide_up(rows, part_rows), [&](std::int64_t task) {
    const std::int64_t count = std::min(part_rows, rows - task * part_rows);
    multiply_interleaved<T>(each_row(c.row_range(task * part_rows, count)),
                            each_row(a.row_range(task * part_rows, count)), {b, {count, 0}}, epilogue);
  });
}

}  // namespace

template <class T>
void Panels<T>::pack(const Matrix& matrix, Type stored) {
  reserve(matrix.rows.count, matrix.columns.count, stored);
  pack_columns(matrix, 0);
}

template <class T>
void Panels<T>::reserve(std::int64_t rows, std::int64_t columns, Type stored) {
  type_ = stored;
  depth_ = rows;
  block_depth_ = block_depth_for<T>(depth_);
  padded_columns_ = round_up(columns, product_loops<T>().panel_width);
  memory_.reserve(depth_ * padded_columns_ * size_of(stored));
}

template <class T>
void Panels<T>::pack_columns(const Matrix& part, std::int64_t first) {
  const std::int64_t columns = part.columns.count;
  constexpr std::int64_t task_columns = 512;
  const std::int64_t across = divide_up(columns, task_columns);
  parallel_for(
      threads_for(static_cast<double>(depth_ * columns)), divide_up(depth_, block_depth_) * across,
      [&](std::int64_t task) {
        const std::int64_t row = task / across * block_depth_;
        const std::int64_t column = task % across * task_columns;
        pack_block<T>(
            panel(row, first + column), type_,
            part.row_range(row, rows_from(row)).column_range(column, std::min(task_columns, columns - column)));
      });
}

template <class T>
void Panels<T>::unpack(const Matrix& part, std::int64_t first) const {
  const std::int64_t width = product_loops<T>().panel_width;
  for (std::int64_t row = 0; row < depth_; row += block_depth_) {
    for (std::int64_t done = 0, count = 0; done < part.columns.count; done += count) {
      const std::int64_t lane = (first + done) % width;
      count = std::min(width - lane, part.columns.count - done);
      const Matrix whole{panel(row, first + done - lane), type_, {rows_from(row), width}, {width, 1}};
      move_matrix(part.row_range(row, rows_from(row)).column_range(done, count), whole.column_range(lane, count));
    }
  }
}

template <class T>
void multiply(const Matrix& c, const Matrix& a, const Matrix& b) {
  if (c.rows.count == 0 || c.columns.count == 0) return;
  if (is_tiny<T>(c, a, b)) {
    const auto elements = [](const Matrix& matrix) {
      return Elements<T>{static_cast<T*>(matrix.data), matrix.rows, matrix.columns};
    };
    return product_loops<T>().multiply_tiny(elements(c), elements(a), elements(b));
  }
  if (is_thin(c, a)) return multiply_thin<T>(c, a, b, {});
  if ((c.columns.count <= few_columns && c.columns.count < c.rows.count) ||
      (!b.columns.is_adjacent() && is_thin(c.transposed(), b.transposed()))) {
    return multiply<T>(c.transposed(), b.transposed(), a.transposed());
  }
  with_plain_rows<T>(c, a, {}, [&](const Matrix& plain_c, const Matrix& plain_a) {
    const ProductLoops<T>& loops = product_loops<T>();
    if (is_huge(c.rows.count, b.rows.count, c.columns.count) && plain_a.columns.is_adjacent())
      multiply_huge<T>(plain_c, plain_a, b);
    else if (c.rows.count <= few_rows && b.rows.is_adjacent() && b.rows.count >= loops.lanes && loops.reading(b.type))
      multiply_by_dots<T>(plain_c, plain_a, b);
    else if (c.rows.count <= 2 && b.columns.is_adjacent() && b.rows.count >= 256 && c.columns.count >= wide_columns)
      multiply_by_depths<T>(plain_c, plain_a, b);
    else
      multiply_unpacked<T>(plain_c, plain_a, b);
  });
}

template <class T>
void multiply(const Matrix& c, const Matrix& a, const Panels<T>& b, const Epilogue<T>& epilogue) {
  const std::int64_t panel_width = product_loops<T>().panel_width;
  const std::int64_t rows = c.rows.count;
  const std::int64_t depth = a.columns.count;
  const std::int64_t columns = c.columns.count;
  if (is_thin(c, a) && 0 < columns && columns <= panel_width)
    return multiply_thin<T>(c, a, {b.panel(0, 0), b.type(), {depth, panel_width}, {columns, 1}}, epilogue);
  const bool is_readable = product_loops<T>().reading(b.type()) != nullptr;
  const auto fetch = [&](std::int64_t row, std::int64_t /*deep*/, std::int64_t column, std::int64_t width,
                         Scratch<T>& scratch) {
    const RightBlock<T> block{b.panel(row, column), panel_width, b.rows_from(row) * panel_width, b.type()};
    if (is_readable) return block;
    const std::int64_t count = b.rows_from(row) * round_up(width, panel_width);
    convert(scratch.reserve(count), type_of<T>, block.data, block.type, count);
    return RightBlock<T>{scratch.data(), block.row_stride, block.panel_stride};
  };
  with_plain_rows<T>(c, a, epilogue, [&](const Matrix& plain_c, const Matrix& plain_a) {
    // Few rows would wait for each block of a large `b` before they could work on it.
    const bool waits = rows <= 4 * strip_rows && depth >= 128 && depth * columns >= 1 << 15;
    if (is_readable && plain_a.columns.is_adjacent() && (waits || is_huge(rows, depth, columns)))
      stream_panels<T>(plain_c, plain_a, b, epilogue);
    else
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
