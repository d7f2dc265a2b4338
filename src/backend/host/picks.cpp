#include <algorithm>
#include <axial/backend/host/picks.hpp>
#include <axial/backend/host/space.hpp>
#include <new>

namespace axial::detail {

std::int64_t longest_count(const std::vector<std::int64_t>& counts) {
  std::int64_t longest = 0;
  for (const std::int64_t count : counts) longest = std::max(longest, count);
  return longest;
}

PickTable::PickTable(std::vector<std::int64_t> counts, std::int64_t row_size)
    : counts_(std::move(counts)), row_size_(row_size >= 0 ? row_size : longest_count(counts_)) {
  std::int64_t count = 0;
  if (__builtin_mul_overflow(counts_.size(), row_size_, &count)) throw std::bad_alloc();
  memory_ = Backend<Host>::allocate("gather", count, sizeof(std::int64_t));
}

}  // namespace axial::detail
