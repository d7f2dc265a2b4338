// Each transform is one along the columns of a tile, and the same along its rows. A result depends only on the pixels
// of its own window.
#include "simd/winograd.hpp"

#include "simd/target.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/winograd.cpp"
#include <hwy/foreach_target.h>

#include "simd/common-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace axial::detail::kernels::cpu::HWY_NAMESPACE {
namespace {

template <class V>
HWY_INLINE void spread_line(V (&terms)[winograd_in], V a, V b, V c, V d) {
  terms[0] = hn::Sub(a, c);
  terms[1] = hn::Add(b, c);
  terms[2] = hn::Sub(c, b);
  terms[3] = hn::Sub(b, d);
}

template <class V>
HWY_INLINE void join_line(V (&pixels)[winograd_out], V a, V b, V c, V d) {
  pixels[0] = hn::Add(hn::Add(a, b), c);
  pixels[1] = hn::Sub(hn::Sub(b, c), d);
}

template <class T>
void to_terms(T* terms, std::int64_t stride, const T* const* pixels, std::int64_t channels) {
  for (std::int64_t next = 0; next < channels; next += lanes<T>) {
    const std::int64_t i = std::min(next, channels - lanes<T>);
    Vec<T> rows[winograd_in][winograd_in];
#pragma GCC unroll 4
    for (int y = 0; y < winograd_in; ++y) {
      const T* const* row = pixels + std::int64_t{y} * winograd_in;
      spread_line(rows[y], load(row[0] + i), load(row[1] + i), load(row[2] + i), load(row[3] + i));
    }
#pragma GCC unroll 4
    for (int x = 0; x < winograd_in; ++x) {
      Vec<T> column[winograd_in];
      spread_line(column, rows[0][x], rows[1][x], rows[2][x], rows[3][x]);
#pragma GCC unroll 4
      for (int y = 0; y < winograd_in; ++y) store(terms + (y * winograd_in + x) * stride + i, column[y]);
    }
  }
}

template <class T>
void to_pixels(T* const* pixels, const T* terms, std::int64_t stride, const T* bias, std::int64_t channels) {
  for (std::int64_t next = 0; next < channels; next += lanes<T>) {
    const std::int64_t i = std::min(next, channels - lanes<T>);
    Vec<T> rows[winograd_in][winograd_out];
#pragma GCC unroll 4
    for (int y = 0; y < winograd_in; ++y) {
      const T* const row = terms + stride * y * winograd_in + i;
      join_line(rows[y], load(row), load(row + stride), load(row + 2 * stride), load(row + 3 * stride));
    }
#pragma GCC unroll 2
    for (int x = 0; x < winograd_out; ++x) {
      Vec<T> column[winograd_out];
      join_line(column, rows[0][x], rows[1][x], rows[2][x], rows[3][x]);
#pragma GCC unroll 2
      for (int y = 0; y < winograd_out; ++y)
        store(pixels[y * winograd_out + x] + i, hn::Add(column[y], load(bias + i)));
    }
  }
}

template <class T>
constexpr WinogradLoops<T> loops_of{&to_terms<T>, &to_pixels<T>};

ForFloats<WinogradLoops> loops() { return {loops_of<float>, loops_of<double>}; }

}  // namespace
}  // namespace axial::detail::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
AXIAL_EXPORT_FOR_FLOATS(WinogradLoops, winograd_loops)
#endif
