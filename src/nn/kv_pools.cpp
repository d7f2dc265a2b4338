#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <axial/nn/kv_pools.hpp>
#include <new>

namespace axial::detail {
namespace {

/// A smaller pool is not worth a call of the system.
constexpr std::size_t smallest_mapped = std::size_t{128} << 10;
/// The bytes that are in two places at once while a row moves.
constexpr std::int64_t moving_bytes = std::int64_t{256} << 10;

struct MappedPages : Block {
  MappedPages() : Block(&release) {}

  static void release(Block* block) noexcept {
    const auto* const pages = static_cast<MappedPages*>(block);
    munmap(pages->data, pages->bytes);
    delete pages;
  }

  void* data = nullptr;
  std::size_t bytes = 0;
};

std::int64_t page_bytes() {
  static const std::int64_t bytes = sysconf(_SC_PAGESIZE);
  return bytes;
}

/// Forgets the whole pages between two offsets.
void discard(const HostPool& pool, std::int64_t begin, std::int64_t end) {
  const std::int64_t first = kernels::round_up(begin, page_bytes());
  const std::int64_t last = end / page_bytes() * page_bytes();
  if (first < last && pool.block->destroy == &MappedPages::release)
    madvise(pool.data + first, static_cast<std::size_t>(last - first), MADV_DONTNEED);
}

}  // namespace

Allocation reserve_pages(const char* operation, std::int64_t count, std::size_t element_size) {
  const std::size_t bytes = checked_bytes(operation, count, element_size);
  if (bytes < smallest_mapped) return Backend<Host>::allocate(operation, count, element_size);
  auto pages = std::make_unique<MappedPages>();
  void* const data = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (data == MAP_FAILED) throw std::bad_alloc();
#ifdef MADV_NOHUGEPAGE
  // The first key of each head would make 2 MiB resident.
  madvise(data, bytes, MADV_NOHUGEPAGE);
#endif
  pages->data = data;
  pages->bytes = bytes;
  return {Storage(pages.release()), data};
}

void copy_slots(const HostPool& to, const HostPool& from, const std::vector<SlotRun>& runs) noexcept {
  for (const SlotRun& run : runs) {
    for (std::int64_t line = 0; line < to.layout.lines; ++line) {
      std::copy_n(from.data + from.layout.offset(run.from_row, line, run.from_slot), run.count * to.layout.width,
                  to.data + to.layout.offset(run.to_row, line, run.to_slot));
    }
  }
}

void move_rows(const HostPool& to, const HostPool& from, const std::vector<SlotRun>& rows) noexcept {
  const bool is_in_place = to.data == from.data;
  const auto kept = static_cast<std::int64_t>(rows.size());
  const SlotRun* next = rows.data();
  for (std::int64_t row = 0; row < from.rows; ++row) {
    const SlotRun* const run = next != rows.data() + kept && next->from_row == row ? next++ : nullptr;
    if (run && is_in_place && run->to_row == row) continue;
    const std::int64_t moved = run ? run->count * from.layout.width : 0;
    // The row that comes here next finds its pages ready.
    const std::int64_t needed = is_in_place && row < kept ? rows.data()[row].count * from.layout.width : 0;
    for (std::int64_t line = 0; line < from.layout.lines; ++line) {
      const std::int64_t start = from.layout.offset(row, line, 0);
      std::int64_t done = 0;
      for (; done < moved; done += moving_bytes) {
        if (done > 0) discard(from, start + std::max(needed, done - moving_bytes - page_bytes()), start + done);
        std::copy_n(from.data + start + done, std::min(moving_bytes, moved - done),
                    to.data + to.layout.offset(run->to_row, line, 0) + done);
      }
      discard(from, start + needed, from.layout.offset(row, line + 1, 0));
    }
  }
}

}  // namespace axial::detail
