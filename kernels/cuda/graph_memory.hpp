// The memory of a CUDA graph. Its kernels have their addresses built in, so none of it is freed before the graph is.
#pragma once

#include <map>
#include <set>

#include "queue.hpp"

namespace axial::detail::kernels::cuda {

class GraphMemory {
 public:
  /// `outside` is the queue that allocates, and that uploads the constants.
  explicit GraphMemory(std::shared_ptr<Queue> outside);
  GraphMemory(const GraphMemory&) = delete;
  GraphMemory& operator=(const GraphMemory&) = delete;
  ~GraphMemory();

  /// A block for a tensor. The graph runs in order, so one that was given back serves again.
  void* take(std::size_t bytes);
  void give_back(void* block);

  /// A copy of host memory that is made now, and that no replay changes.
  void* constant(const void* values, std::size_t bytes);

  /// The constant that was made of `values`, or null.
  const std::int64_t*& table_of(const std::vector<std::int64_t>& values) { return tables_[values]; }

  /// Where the graph's kernels record what their checks find.
  const std::shared_ptr<Buffer>& findings();
  bool has_checks() const { return findings_ != nullptr; }

  /// The weights of the layers that the captured function has made. Each replay writes them again.
  std::vector<std::weak_ptr<const void>>& weights() { return weights_; }

  /// Notes that the graph uses the memory at `data`.
  void watch(const void* data);
  /// Whether some of that has been freed since.
  bool is_stale() const { return is_stale_; }
  static void notice_release(const void* data, std::size_t bytes);

 private:
  std::shared_ptr<Queue> outside_;
  std::map<const void*, Buffer> blocks_;
  std::mutex spare_mutex_;
  std::multimap<std::size_t, void*> spare_;
  std::map<std::vector<std::int64_t>, const std::int64_t*> tables_;
  std::shared_ptr<Buffer> findings_;
  std::vector<std::weak_ptr<const void>> weights_;
  std::set<const void*> watched_;
  std::atomic<bool> is_stale_{false};
};

}  // namespace axial::detail::kernels::cuda
