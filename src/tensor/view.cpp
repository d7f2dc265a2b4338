#include <axial/shape/print.hpp>
#include <axial/tensor/view.hpp>

namespace axial::detail {
namespace {

struct AdoptedBlock : Block {
  explicit AdoptedBlock(std::shared_ptr<const void> object) : Block(&release), owner(std::move(object)) {}

  static void release(Block* block) noexcept { delete static_cast<AdoptedBlock*>(block); }

  std::shared_ptr<const void> owner;
};

}  // namespace

Storage adopt(std::shared_ptr<const void> owner) {
  return owner.use_count() > 0 ? Storage(new AdoptedBlock(std::move(owner))) : Storage();
}

void check_wrapped(const void* data, std::size_t alignment, const Dims& dims) {
  if (!data && dims.element_count() > 0)
    fail<Error>("wrap", {"the pointer is null, but the shape is ", describe(dims).c_str()});
  if (reinterpret_cast<std::uintptr_t>(data) % alignment != 0) {
    fail<Error>("wrap",
                {"the pointer is not aligned to its element's ", static_cast<std::int64_t>(alignment), " bytes"});
  }
}

}  // namespace axial::detail
