// Highway 1.0 cannot multiply integers of every size, so these loops are left to the compiler to vectorise.
#include "simd/integer_product.hpp"

#include "simd/target.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/integer_product.cpp"
#include <hwy/foreach_target.h>
// After that.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace axial::detail::kernels::cpu::HWY_NAMESPACE {
namespace {

/// Narrower types would be promoted to `int`, which may overflow.
template <class E>
using Wrapping = std::common_type_t<E, unsigned>;

/// Adds multiples of the contiguous rows of `b` to a contiguous row.
template <class E>
HWY_INLINE void add_rows(E* c, const E* a, const Offsets& a_columns, const E* b, const Offsets& b_rows,
                         std::int64_t count) {
  const std::int64_t depth = b_rows.count;
  for (std::int64_t k = 0; k < depth; k += 4) {
    Wrapping<E> x[4];
    const E* y[4];
    for (int i = 0; i < 4; ++i) {
      x[i] = k + i < depth ? a[a_columns[k + i]] : 0;
      y[i] = b + b_rows[std::min(k + i, depth - 1)];
    }
#pragma omp simd
    for (std::int64_t j = 0; j < count; ++j)
      c[j] = static_cast<E>(c[j] + x[0] * y[0][j] + x[1] * y[1][j] + x[2] * y[2][j] + x[3] * y[3][j]);
  }
}

template <class E>
HWY_INLINE Wrapping<E> integer_dot(const E* a, const Offsets& a_columns, const E* b, const Offsets& b_rows) {
  const std::int64_t depth = b_rows.count;
  Wrapping<E> sum = 0;
  if (a_columns.list || b_rows.list) {
    for (std::int64_t k = 0; k < depth; ++k) sum += Wrapping<E>{a[a_columns[k]]} * b[b_rows[k]];
  } else if (depth < 16 || a_columns.stride != 1 || b_rows.stride != 1) {
    for (std::int64_t k = 0; k < depth; ++k) sum += Wrapping<E>{a[k * a_columns.stride]} * b[k * b_rows.stride];
  } else {
    Wrapping<E> total = 0;
#pragma omp simd reduction(+ : total)
    for (std::int64_t k = 0; k < depth; ++k) total += Wrapping<E>{a[k]} * b[k];
    sum = total;
  }
  return sum;
}

/// With so short sums, the inner loop runs across the matrices.
template <class E>
HWY_INLINE void add_across(const Matrices& c, const Matrices& a, const Matrices& b) {
  constexpr std::int64_t step = 256;
  for (std::int64_t first = 0; first < c.starts.count; first += step) {
    const std::int64_t end = std::min(first + step, c.starts.count);
    for (std::int64_t i = 0; i < c.shape.rows.count; ++i) {
      for (std::int64_t j = 0; j < c.shape.columns.count; ++j) {
        E* const out = static_cast<E*>(c.shape.data) + c.shape.rows[i] + c.shape.columns[j];
        for (std::int64_t k = 0; k < b.shape.rows.count; ++k) {
          const E* const x = static_cast<const E*>(a.shape.data) + a.shape.rows[i] + a.shape.columns[k];
          const E* const y = static_cast<const E*>(b.shape.data) + b.shape.rows[k] + b.shape.columns[j];
          for (std::int64_t m = first; m < end; ++m) {
            E& total = out[c.starts[m]];
            total = static_cast<E>(total + Wrapping<E>{x[a.starts[m]]} * y[b.starts[m]]);
          }
        }
      }
    }
  }
}

template <class E>
void add_products(const Matrices& all_c, const Matrices& all_a, const Matrices& all_b) {
  // Copies, since a store of an integer could change the originals.
  const Matrices c = all_c;
  const Matrices a = all_a;
  const Matrices b = all_b;
  const std::int64_t columns = c.shape.columns.count;
  const bool by_rows = columns >= 8 && c.shape.columns.is_adjacent() && b.shape.columns.is_adjacent();
  if (!by_rows && c.starts.count >= 8 && (b.shape.rows.count < 16 || a.starts.stride == 1))
    return add_across<E>(c, a, b);
  for (std::int64_t matrix = 0; matrix < c.starts.count; ++matrix) {
    const E* const right = static_cast<const E*>(b.shape.data) + b.starts[matrix];
    for (std::int64_t i = 0; i < c.shape.rows.count; ++i) {
      E* const out = static_cast<E*>(c.shape.data) + c.starts[matrix] + c.shape.rows[i];
      const E* const left = static_cast<const E*>(a.shape.data) + a.starts[matrix] + a.shape.rows[i];
      if (by_rows) {
        add_rows(out, left, a.shape.columns, right, b.shape.rows, columns);
        continue;
      }
      for (std::int64_t j = 0; j < columns; ++j) {
        E& total = out[c.shape.columns[j]];
        total = static_cast<E>(total + integer_dot(left, a.shape.columns, right + b.shape.columns[j], b.shape.rows));
      }
    }
  }
}

std::array<IntegerProduct, 3> integer_loops() {
  return {&add_products<std::uint8_t>, &add_products<std::uint32_t>, &add_products<std::uint64_t>};
}

}  // namespace
}  // namespace axial::detail::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace axial::detail::kernels::cpu {

HWY_EXPORT(integer_loops);

IntegerProduct integer_product_loop(std::int64_t bytes) {
  return AXIAL_CHOSEN(integer_loops)[static_cast<std::size_t>(bytes) / 4];
}

}  // namespace axial::detail::kernels::cpu
#endif
