// Tables of lengths on the device.
#include <algorithm>
#include <numeric>

#include "graph_memory.hpp"

namespace axial::detail::kernels::cuda {

struct ResidentTable {
  std::vector<std::int64_t> lengths;
  Buffer buffer;
};

namespace {

/// Packing, and each layer's cache, make tables that equal a recent one.
constexpr std::size_t recent_table_count = 4;

/// The copies of one table. Each stream has its own, so none has to wait for another's upload.
struct Copies {
  std::mutex mutex;
  std::vector<std::shared_ptr<ResidentTable>> tables;
};

Copies& copies_in(std::shared_ptr<void>& slot) {
  static std::mutex mutex;
  const std::lock_guard<std::mutex> lock(mutex);
  if (!slot) slot = std::make_shared<Copies>();
  return *static_cast<Copies*>(slot.get());
}

bool has_closed(const std::shared_ptr<ResidentTable>& table) {
  const std::lock_guard<std::mutex> lock(table->buffer.queue()->mutex);
  return !table->buffer.queue()->is_open;
}

std::vector<std::int64_t> with_starts(const std::vector<std::int64_t>& lengths) {
  std::vector<std::int64_t> both(2 * lengths.size() + 1);
  std::partial_sum(lengths.begin(), lengths.end(), std::copy(lengths.begin(), lengths.end(), both.begin()) + 1);
  return both;
}

std::shared_ptr<ResidentTable> find_or_upload(Queue& queue, const std::vector<std::int64_t>& lengths) {
  // Dropping a table takes the queue's lock, so they are looked at outside it.
  std::unique_lock<std::mutex> lock(queue.mutex);
  std::vector<std::weak_ptr<ResidentTable>> recent = queue.recent_tables;
  lock.unlock();
  for (const std::weak_ptr<ResidentTable>& candidate : recent) {
    if (std::shared_ptr<ResidentTable> table = candidate.lock(); table && table->lengths == lengths) return table;
  }
  const std::vector<std::int64_t> both = with_starts(lengths);
  auto table =
      std::make_shared<ResidentTable>(ResidentTable{lengths, Buffer(both.data(), both.size() * sizeof both[0])});
  if (recent.size() == recent_table_count) recent.erase(recent.begin());
  recent.push_back(table);
  lock.lock();
  queue.recent_tables.swap(recent);
  return table;
}

}  // namespace

const std::int64_t* resident(const std::vector<std::int64_t>& lengths, std::shared_ptr<void>& copies) {
  Queue& queue = *Scope::queue();
  if (queue.graph_memory) {
    const std::int64_t*& kept = queue.graph_memory->table_of(lengths);
    if (!kept) {
      const std::vector<std::int64_t> both = with_starts(lengths);
      kept = static_cast<std::int64_t*>(queue.graph_memory->constant(both.data(), both.size() * sizeof both[0]));
    }
    return kept;
  }
  Copies& all = copies_in(copies);
  const std::lock_guard<std::mutex> lock(all.mutex);
  for (const std::shared_ptr<ResidentTable>& table : all.tables) {
    if (table->buffer.queue() == &queue) return table->buffer.data<std::int64_t>();
  }
  all.tables.erase(std::remove_if(all.tables.begin(), all.tables.end(), has_closed), all.tables.end());
  return all.tables.emplace_back(find_or_upload(queue, lengths))->buffer.data<std::int64_t>();
}

}  // namespace axial::detail::kernels::cuda
