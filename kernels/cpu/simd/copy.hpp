// The vector loops of copies, transpositions and 16-bit conversions.
#pragma once

#include <axial/backend/calls.hpp>

namespace axial::detail::kernels::cpu {

/// `transpose` takes so many columns for one strip of many, and fetches the next.
inline constexpr std::int64_t strip_columns = 8;

struct CopyLoops {
  /// Copies `rows` runs of `bytes`. The strides are in bytes.
  void (*copy_rows)(void* out, std::int64_t out_stride, const void* in, std::int64_t in_stride, std::int64_t rows,
                    std::int64_t bytes);
  /// Copies one run past the caches. Other threads see it only after `end_streaming`.
  void (*stream)(void* out, const void* in, std::int64_t bytes);
  void (*end_streaming)();
  /// `out[r * out_stride + c] = in[c * in_stride + r]`, for any type of 4 bytes.
  void (*transpose)(float* out, std::int64_t out_stride, const float* in, std::int64_t in_stride, std::int64_t rows,
                    std::int64_t columns);
  void (*widen)(float* out, const void* in, Type in_type, std::int64_t count);
  void (*narrow)(void* out, Type out_type, const float* in, std::int64_t count);
};

const CopyLoops& copy_loops();

}  // namespace axial::detail::kernels::cpu
