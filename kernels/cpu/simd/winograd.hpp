// The transforms of Winograd's convolution F(2x2, 3x3), which takes 16 products for a tile of 2x2 results, and not 36.
#pragma once

#include <cstdint>

namespace axial::detail::kernels::cpu {

/// The sides of a tile in the result and in the input, and the number of its products.
inline constexpr int winograd_out = 2;
inline constexpr int winograd_in = 4;
inline constexpr int winograd_terms = winograd_in * winograd_in;

/// Each pixel and each term is a run of `channels`, at least a vector. The pixels of a tile are listed row by row, and
/// its terms lie `stride` apart.
template <class T>
struct WinogradLoops {
  void (*to_terms)(T* terms, std::int64_t stride, const T* const* pixels, std::int64_t channels);
  void (*to_pixels)(T* const* pixels, const T* terms, std::int64_t stride, const T* bias, std::int64_t channels);
};

/// `T` is `float` or `double`.
template <class T>
const WinogradLoops<T>& winograd_loops();

}  // namespace axial::detail::kernels::cpu
