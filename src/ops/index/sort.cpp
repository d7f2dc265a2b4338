#include <algorithm>
#include <axial/ops/index/sort.hpp>

namespace axial::detail {

void number_sequences(const Dims& dims, int packed, std::int64_t* numbers) {
  std::int64_t sequence = 0;
  for (const std::int64_t length : dims.all_lengths(packed)) numbers = std::fill_n(numbers, length, sequence++);
}

}  // namespace axial::detail
