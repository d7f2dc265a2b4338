// The host's storage, and the settings of its kernels.
#include <algorithm>
#include <axial/backend/host/space.hpp>
#include <axial/shape/error.hpp>
#include <new>

namespace axial {
namespace detail {
namespace {

namespace cpu = kernels::cpu;

/// Stands in the aligned slot before the elements.
struct HostBlock : Block {
  explicit HostBlock(std::size_t size) : Block(&release), bytes(size) {}

  static void release(Block* block) noexcept { cpu::release(block, static_cast<HostBlock*>(block)->bytes); }

  std::size_t bytes;
};

static_assert(sizeof(HostBlock) <= cpu::alignment && std::is_trivially_destructible_v<HostBlock>);

}  // namespace

Allocation Backend<Host>::allocate(const char* operation, std::int64_t count, std::size_t element_size) {
  const std::size_t bytes = checked_bytes(operation, count, element_size) + cpu::alignment;
  void* memory = cpu::allocate(bytes);
  return {Storage(new (memory) HostBlock(bytes)), static_cast<std::byte*>(memory) + cpu::alignment};
}

}  // namespace detail

ThreadLimit::ThreadLimit(int threads) {
  if (threads < 1) detail::fail<Error>("ThreadLimit", {"the limit must be at least 1, but is ", std::int64_t{threads}});
  enclosing_ = detail::cpu::exchange_thread_limit(std::min(threads, detail::cpu::thread_limit()));
}

ThreadLimit::~ThreadLimit() { detail::cpu::exchange_thread_limit(enclosing_); }

void set_cache_limit(std::size_t bytes) { detail::cpu::set_cache_limit(bytes); }

std::size_t cached_bytes() { return detail::cpu::cached_bytes(); }

const char* cpu_target() { return detail::cpu::target_name(); }

}  // namespace axial
