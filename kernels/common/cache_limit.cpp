#include "cache_limit.hpp"

namespace axial::detail::kernels {

std::atomic<std::size_t>& cache_limit() {
  static std::atomic<std::size_t> bytes{std::size_t{256} << 20};
  return bytes;
}

}  // namespace axial::detail::kernels
