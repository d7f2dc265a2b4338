// Quantising and dequantising, which the host does for every space.
#pragma once

#include <axial/backend/weight_formats.hpp>

namespace axial::detail::kernels::cpu {

/// Converts `count` values, which are whole blocks of both formats, as GGUF lays them out. `to` is writable. Returns
/// the position of the first value that cannot be quantised, as it or its block's scale is not finite, or else -1.
std::int64_t convert_weights(void* out, WeightFormat to, const void* in, WeightFormat from, std::int64_t count);

}  // namespace axial::detail::kernels::cpu
