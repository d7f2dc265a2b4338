#include <axial/backend/space.hpp>

namespace axial::detail {

void Storage::let_go(Block* block) noexcept {
  // Nobody can be copying from a sole owner that is going away, which spares the locked instruction.
  if (block->owners.load(std::memory_order_acquire) == 1 ||
      block->owners.fetch_sub(1, std::memory_order_acq_rel) == 1) {
    block->destroy(block);
  }
}

std::size_t checked_bytes(const char* operation, std::int64_t count, std::size_t element_size) {
  std::int64_t element_bytes = 0;
  if (__builtin_mul_overflow(count, element_size, &element_bytes)) {
    fail<ShapeError>(operation, {"the number of bytes overflows: ", count, " elements of ",
                                 static_cast<std::int64_t>(element_size), " bytes"});
  }
  return static_cast<std::size_t>(element_bytes);
}

}  // namespace axial::detail
