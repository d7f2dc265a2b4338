// `dot`: sorts the axes of a contraction into rows, columns, depth and a loop over matrices.
#include <axial/backend/matrix_roles.hpp>
#include <cstring>

#include "gemm.hpp"
#include "interleaved.hpp"
#include "move.hpp"
#include "simd/integer_product.hpp"

namespace axial::detail::kernels::cpu {
namespace {

enum Slot { out_slot, left_slot, right_slot };

/// Float sums deeper than this are finished in doubles.
constexpr std::int64_t deepest_float_sum = 65536;
/// The same where the matrices lie interleaved, whose sums grow in smaller steps.
constexpr std::int64_t deepest_interleaved_sum = 4096;

/// Products of one shape: `c[i] = a[i] * b[i]`.
struct Products {
  Matrices c;
  Matrices a;
  Matrices b;
  /// How many there could be at most. The threads' shares are fewer, and so must not decide how the sums are ordered.
  std::int64_t most;

  Products at_depth(std::int64_t first, std::int64_t count) const {
    return {c, {a.shape.column_range(first, count), a.starts}, {b.shape.row_range(first, count), b.starts}, most};
  }
  bool lies_interleaved() const { return most > 1 && a.starts.stride == 1 && b.starts.stride == 1; }
};

/// Whether the same element of successive matrices is contiguous.
bool may_interleave(const Nest& nest) {
  return nest.column_stride(left_slot) == 1 && nest.column_stride(right_slot) == 1;
}

/// Calls `visit(batch)` for the matrices in `window`.
template <class Visit>
void for_each_batch(const Product& call, const Roles& roles, const Nest& nest, const Window& window, Visit visit) {
  OffsetLists rows(call.domain, roles.rows, {call.out.strides, call.left.strides});
  OffsetLists columns(call.domain, roles.columns, {call.out.strides, call.right.strides});
  OffsetLists depth(call.domain, roles.depth, {call.left.strides, call.right.strides});
  Cursor cursor = nest.start();
  Products batch{};
  Matrices* const operands[] = {&batch.c, &batch.a, &batch.b};
  const auto place = [&] {
    for (OffsetLists* lists : {&rows, &columns, &depth}) lists->update(cursor.point);
    batch.c.shape = {address(call.out, cursor.offsets[out_slot]), call.out.type, rows[0], columns[0]};
    batch.a.shape = {address(call.left, cursor.offsets[left_slot]), call.left.type, rows[1], depth[0]};
    batch.b.shape = {address(call.right, cursor.offsets[right_slot]), call.right.type, depth[1], columns[1]};
  };
  const auto visit_run = [&](std::int64_t count) {
    place();
    for (int slot = 0; slot < 3; ++slot) operands[slot]->starts = {count, nest.column_stride(slot)};
    visit(batch);
  };
  const Axes parents = parents_of(call.domain, roles.rows | roles.columns | roles.depth);
  batch.most = nest.ends_in(parents) ? 1 : nest.size(nest.depth() - 1);
  if (nest.ends_in(parents)) return nest.for_each_point(cursor, window, [&] { visit_run(1); });
  constexpr std::int64_t long_run = 32;
  const bool is_short = batch.most < long_run && !(may_interleave(nest) && volume(call.domain, roles.depth) >= 16);
  if (!is_short || nest.is_line() || (parents & roles.outer) != 0) return nest.for_each_run(cursor, window, visit_run);

  // Short runs of matrices of one shape are joined, by lists of their starts.
  constexpr std::int64_t enough = 512;
  std::int64_t starts[3][enough + long_run + run_slack];
  std::int64_t count = 0;
  const auto visit_lists = [&] {
    for (int slot = 0; slot < 3; ++slot) operands[slot]->starts = {count, 0, starts[slot]};
    if (std::exchange(count, 0) > 0) visit(batch);
  };
  batch.most = static_cast<std::int64_t>(volume(call.domain, roles.outer));
  place();
  const std::int64_t steps[] = {nest.column_stride(0), nest.column_stride(1), nest.column_stride(2)};
  nest.for_each_run(cursor, window, [&](std::int64_t length) {
#pragma GCC unroll 3
    for (int slot = 0; slot < 3; ++slot) list_run(starts[slot] + count, cursor.offsets[slot], steps[slot], length);
    count += length;
    if (count >= enough) visit_lists();
  });
  visit_lists();
}

/// Each product is that of two contiguous vectors.
template <class T>
void multiply_vectors(const Products& batch) {
  const std::int64_t depth = batch.a.shape.columns.count;
  const Matrix all_c = batch.c.across({1, 0});
  const Matrix all_a = batch.a.across(batch.a.shape.columns).transposed();
  const Matrix all_b = batch.b.across(batch.b.shape.rows).transposed();
  const std::int64_t count = all_a.rows.count;
  const bool is_plain = all_a.type == type_of<T> && all_c.type == type_of<T> && all_c.columns.is_adjacent();
  const std::int64_t step = is_plain ? count : std::min(count, round_up(divide_up(4096, depth), 4));
  const Scratch<T> memory(is_plain ? 0 : step * (depth + 1));
  for (std::int64_t first = 0; first < count; first += step) {
    const std::int64_t part = std::min(step, count - first);
    const Matrix c = is_plain ? all_c : dense_matrix(memory.data(), 1, part, part);
    Matrix a = all_a.row_range(first, part);
    if (a.type != type_of<T>) {
      const Matrix wide = dense_matrix(memory.data() + step, part, depth, depth);
      move_matrix(wide, std::exchange(a, wide));
    }
    const Matrix b = all_b.row_range(first, part);
    product_loops<T>().reading(b.type)->dots(
        {static_cast<T*>(c.data), static_cast<const T*>(a.data), a.rows, b.data, b.rows, depth});
    if (!is_plain) move_matrix(all_c.column_range(first, part), c);
  }
}

/// The same for short vectors of `T` with any spacing, whose starts are lists.
template <class T>
void multiply_listed_vectors(const Products& batch) {
  const Matrix& a = batch.a.shape;
  const Matrix& b = batch.b.shape;
  for (std::int64_t i = 0; i < batch.c.starts.count; ++i) {
    const T* const left = static_cast<const T*>(a.data) + batch.a.starts.list[i];
    const T* const right = static_cast<const T*>(b.data) + batch.b.starts.list[i];
    T sum = 0;
    for (std::int64_t k = 0; k < a.columns.count; ++k) sum += left[k * a.columns.stride] * right[k * b.rows.stride];
    static_cast<T*>(batch.c.shape.data)[batch.c.starts.list[i]] = sum;
  }
}

template <class T>
void multiply_batch(const Products& batch) {
  const Matrix& a = batch.a.shape;
  const Matrix& b = batch.b.shape;
  const std::int64_t results = a.rows.count * b.columns.count;
  const std::int64_t lines = a.rows.count + b.columns.count;
  const std::int64_t depth = a.columns.count;
  const ProductLoops<T>& loops = product_loops<T>();
  const bool is_vector = results == 1 && !a.rows.list && !b.columns.list;
  if (is_vector && depth >= std::max<std::int64_t>(loops.lanes, 4) && a.columns.is_adjacent() && b.rows.is_adjacent() &&
      loops.reading(b.type))
    return multiply_vectors<T>(batch);
  // Gathering the operands of a few products would take longer than these do.
  if (is_vector && batch.c.starts.list && depth < 16 && a.type == type_of<T> && b.type == type_of<T> &&
      batch.c.shape.type == type_of<T> && !a.columns.list)
    return multiply_listed_vectors<T>(batch);
  // Interleaving pays for matrices that are too small for the tiles, or whose elements would have to be gathered.
  const bool is_small = batch.most >= 8 && results + lines * depth <= 400;
  const bool is_scattered = batch.lies_interleaved() && results <= std::min<std::int64_t>(4 * lines, 1024);
  if (results > 0 && depth > 0 && (is_small || is_scattered))
    return multiply_interleaved<T>(batch.c, batch.a, batch.b, {});
  for (std::int64_t i = 0; i < batch.c.starts.count; ++i) multiply<T>(batch.c[i], batch.a[i], batch.b[i]);
}

/// Adds partial products, computed in `T`, to the `totals`, which lie as the batch's results would.
template <class T>
void add_in_parts(const Products& batch, double* totals) {
  const Matrix& c = batch.c.shape;
  const std::int64_t count = batch.c.starts.count;
  const std::int64_t results = c.rows.count * c.columns.count;
  const std::int64_t depth = batch.a.shape.columns.count;
  const std::int64_t step = batch.lies_interleaved() ? deepest_interleaved_sum : deepest_float_sum;
  const std::int64_t parts = divide_up(depth, step);
  const Scratch<T> sums(parts * count * results);
  if (!sums.data()) return;
  // Large results are themselves shared among the threads.
  const int threads =
      results > 1 << 14
          ? 1
          : threads_for(static_cast<double>(count * depth) * (1 + product_cost(static_cast<double>(results))));
  parallel_for(threads, parts, [&](std::int64_t i) {
    Products part = batch.at_depth(i * step, std::min(step, depth - i * step));
    part.c = {dense_matrix(&sums[i * count * results], c.rows.count, c.columns.count, c.columns.count),
              {count, results}};
    multiply_batch<T>(part);
  });
  for (std::int64_t matrix = 0; matrix < count; ++matrix) {
    for (std::int64_t part = 0; part < parts; ++part) {
      const T* sum = &sums[(part * count + matrix) * results];
      for (std::int64_t i = 0; i < c.rows.count; ++i) {
        double* const row = totals + batch.c.starts[matrix] + c.rows[i];
        for (std::int64_t j = 0; j < c.columns.count; ++j) row[c.columns[j]] += *sum++;
      }
    }
  }
}

/// Adds the products to what the results hold.
void add_integers(const Products& batch) {
  const auto add = integer_product_loop(size_of(batch.c.shape.type));
  const std::int64_t count = batch.c.starts.count;
  const std::int64_t rows = batch.c.shape.rows.count;
  if (rows == 0) return;
  const int threads = threads_for(static_cast<double>(count * rows * batch.c.shape.columns.count) *
                                  static_cast<double>(batch.a.shape.columns.count) / 2);
  const std::int64_t step = threads == 1 ? rows : divide_up(rows, 4 * std::int64_t{threads});
  parallel_for(threads, divide_up(rows, step), [&](std::int64_t task) {
    const std::int64_t part = std::min(step, rows - task * step);
    const Matrices c{batch.c.shape.row_range(task * step, part), batch.c.starts};
    const Matrices a{batch.a.shape.row_range(task * step, part), batch.a.starts};
    if (count == 1)
      add(each_row(c[0]), each_row(a[0]), {batch.b[0], {part, 0}});
    else
      add(c, a, batch.b);
  });
}

/// The cost for which the threads share out the matrices. It is 0 if it is better that they all work on each.
double cost_of_sharing(const Product& call, const Roles& roles, const Nest& nest) {
  const double matrices = volume(call.domain, roles.outer);
  if (matrices < 2) return 0;
  const double rows = volume(call.domain, roles.rows);
  const double columns = volume(call.domain, roles.columns);
  const double depth = volume(call.domain, roles.depth);
  if (depth > 16 * deepest_interleaved_sum && may_interleave(nest)) return 0;
  const double each = product_cost(rows * depth * columns) + ((rows + columns) * depth + rows * columns) / 2;
  return matrices >= 2 * threads_for(each) ? matrices * each : 0;
}

}  // namespace

void run(const Product& call) {
  if (call.out_count == 0) return;
  const Roles roles = product_roles(call.left_axes, call.right_axes, call.summed, ParentsIn{call.domain});
  const Nest nest(call.domain, roles.outer, {call.out.strides, call.left.strides, call.right.strides});
  const auto for_all = [&](const auto& visit) {
    parallel(nest, cost_of_sharing(call, roles, nest), out_slot,
             [&](const Window& window) { for_each_batch(call, roles, nest, window, visit); });
  };
  if (!is_float(call.out.type)) {
    std::memset(call.out.data, 0, static_cast<std::size_t>(call.out_count * size_of(call.out.type)));
    return for_all([](const Products& batch) { add_integers(batch); });
  }
  const std::int64_t deepest = may_interleave(nest) ? deepest_interleaved_sum : deepest_float_sum;
  const bool in_parts =
      (roles.outer & call.summed) != 0 || volume(call.domain, call.summed) > static_cast<double>(deepest);
  const Scratch<double> totals(in_parts ? call.out_count : 0);
  if (in_parts) std::fill_n(totals.data(), call.out_count, 0.0);
  with_computed_float(call.out.type, [&](auto zero) {
    for_all([&](const Products& batch) {
      if (!in_parts) return multiply_batch<decltype(zero)>(batch);
      const auto bytes = static_cast<std::byte*>(batch.c.shape.data) - static_cast<std::byte*>(call.out.data);
      add_in_parts<decltype(zero)>(batch, totals.data() + bytes / size_of(call.out.type));
    });
  });
  if (in_parts) convert(call.out.data, call.out.type, totals.data(), Type::f64, call.out_count);
}

}  // namespace axial::detail::kernels::cpu
