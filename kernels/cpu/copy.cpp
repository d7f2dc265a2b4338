// The strided copy.
#include "copy.hpp"

#include <cstdlib>
#include <numeric>

#include "move.hpp"
#include "padding.hpp"
#include "simd/copy.hpp"
#include "threads.hpp"

namespace axial::detail::kernels::cpu {
namespace {

constexpr std::int64_t cache_line = 64;
// A result of this size will have left the caches before it is read, so it may as well go around them.
constexpr double streamed_bytes = 8 << 20;

/// A transposition for main memory, which it reads and writes in long runs, by way of a buffer in the cache.
void transpose_streamed(const Plane& out, const Plane& in, std::int64_t rows, std::int64_t columns) {
  const std::int64_t size = size_of(in.type);
  const std::int64_t line = cache_line / size;
  const std::int64_t height = 8 * line;
  const std::int64_t width = 128;
  // Where rows start within a cache line, each is cut at its own line ends, which needs a line's worth of overlap.
  const auto skew = [&](const void* row) {
    return static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(row) % cache_line) / size;
  };
  const std::int64_t overlap = skew(out.data) != 0 || out.row_stride % line != 0 ? line : 0;
  const std::int64_t pitch = width + line;
  const Scratch<std::byte> buffer(height * pitch * size);
  for (std::int64_t row = 0; row < rows; row += height) {
    const std::int64_t count = std::min(height, rows - row);
    for (std::int64_t column = 0; column < columns; column += width) {
      const std::int64_t first = std::max<std::int64_t>(column - overlap, 0);
      const std::int64_t end = std::min(column + width, columns);
      for (std::int64_t next = first; next < end; next += strip_columns) {
        const std::int64_t c = std::max(first, std::min(next, end - strip_columns));
        move_plane({&buffer[(c - first) * size], in.type, pitch, 1},
                   {advance(in.data, in.type, row + c * in.column_stride), in.type, 1, in.column_stride}, count,
                   std::min(strip_columns, end - c));
      }
      void* const target = advance(out.data, out.type, row * out.row_stride);
      for (std::int64_t r = 0; r < count; ++r) {
        void* const start = advance(target, out.type, r * out.row_stride);
        const std::int64_t from = std::max<std::int64_t>(column - skew(start), 0);
        const std::int64_t to = end == columns ? end : end - skew(start);
        copy_loops().stream(advance(start, out.type, from), &buffer[(r * pitch + from - first) * size],
                            (to - from) * size);
      }
    }
  }
  copy_loops().end_streaming();
}

/// The same for rows that are adjacent on both sides.
void stream_rows(const Plane& out, const Plane& in, std::int64_t rows, std::int64_t columns) {
  const std::int64_t bytes = columns * size_of(in.type);
  for (std::int64_t row = 0; row < rows; ++row) {
    // The processor does not foresee the jump to a later row.
    const auto* later =
        static_cast<const char*>(advance(in.data, in.type, std::min(row + 1 + 2048 / bytes, rows - 1) * in.row_stride));
    for (std::int64_t at = 0; at < std::min<std::int64_t>(bytes, 2048); at += cache_line)
      __builtin_prefetch(later + at);
    copy_loops().stream(advance(out.data, out.type, row * out.row_stride),
                        advance(in.data, in.type, row * in.row_stride), bytes);
  }
  copy_loops().end_streaming();
}

void copy_apart(const Domain& domain, const Operand& out, const Operand& in) {
  Nest nest(domain, all_axes(domain), {out.strides, in.strides});
  if (nest.column_stride(1) != 1) {
    for (int loop = 0; loop < nest.depth() - 2; ++loop) {
      if (nest.stride(loop, 1) == 1) nest.make_rows(loop);
    }
  }
  const double elements = volume(domain, all_axes(domain));
  const bool transposes = nest.column_stride(0) == 1 && nest.row_stride(1) == 1 && std::abs(nest.column_stride(1)) > 1;
  const bool has_rows = nest.column_stride(0) == 1 && nest.column_stride(1) == 1;
  const bool is_large = elements * static_cast<double>(size_of(in.type)) >= streamed_bytes;
  parallel(nest, elements, 0, [&](const Window& window) {
    nest.for_each_stack(window, [&](const std::int64_t* offsets, const Stack& stack) {
      const Box to = box_of(out, nest, 0, offsets);
      const Box from = box_of(in, nest, 1, offsets);
      if (!is_large || stack.columns.most < 32) return move_stack(to, from, stack);
      for (std::int64_t layer = 0; layer < stack.layers; ++layer) {
        const std::int64_t rows = stack.rows[layer];
        const std::int64_t columns = stack.columns[layer];
        const std::int64_t row_bytes = columns * size_of(in.type);
        const bool fills_lines =
            row_bytes >= 16 * cache_line || (row_bytes >= 4 * cache_line && row_bytes % cache_line == 0);
        const auto move = transposes && rows >= 32 && columns >= 32 ? transpose_streamed
                          : has_rows && rows > 1 && fills_lines     ? stream_rows
                                                                    : move_plane;
        move(to.layer(layer), from.layer(layer), rows, columns);
      }
    });
  });
}

}  // namespace

Scratch<std::byte> detach(const Domain& domain, Operand& in, const Operand& model) {
  std::array<int, max_joint_rank> order{};
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.begin() + domain.rank,
                   [&](int a, int b) { return std::abs(model.strides[a]) < std::abs(model.strides[b]); });
  // The copy repeats nothing. It takes the padding along, since the lengths may vary over an axis that it lacks.
  Domain own = domain;
  Operand copy = in;
  std::int64_t count = 1;
  for (int i = 0; i < domain.rank; ++i) {
    const int axis = order[i];
    own.axes[axis] = {in.strides[axis] == 0 ? 1 : domain.axes[axis].size, nullptr, nullptr, 0};
    copy.strides[axis] = in.strides[axis] == 0 ? 0 : count;
    count *= own.axes[axis].size;
  }
  Scratch<std::byte> memory(count * size_of(in.type));
  copy.data = memory.data();
  copy_apart(own, copy, in);
  in = copy;
  return memory;
}

void run(const Copy& call) {
  if (volume(call.domain, all_axes(call.domain)) == 0 || same_elements(call.domain, call.out, call.in)) return;
  if (call.may_write_padding && is_padding_cheap(call.domain, call.out.strides))
    return run(Copy{with_padding(call.domain), call.out, call.in});
  if (!conflicts(call.domain, call.out, call.in)) return copy_apart(call.domain, call.out, call.in);
  Operand in = call.in;
  const Scratch<std::byte> memory = detach(call.domain, in, call.out);
  copy_apart(call.domain, call.out, in);
}

}  // namespace axial::detail::kernels::cpu
