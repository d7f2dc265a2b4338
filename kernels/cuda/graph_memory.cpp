#include "graph_memory.hpp"

#include <axial/backend/cuda/checks.hpp>

namespace axial::detail::kernels::cuda {
namespace {

struct Graphs {
  /// It guards what each of them watches too.
  std::mutex mutex;
  std::set<GraphMemory*> all;
  std::atomic<int> count{0};
};

/// Never destroyed, so that a static tensor may be freed at any time.
Graphs& graphs() {
  static auto& living = *new Graphs;
  return living;
}

}  // namespace

GraphMemory::GraphMemory(std::shared_ptr<Queue> outside) : outside_(std::move(outside)) {
  const std::lock_guard<std::mutex> lock(graphs().mutex);
  graphs().all.insert(this);
  ++graphs().count;
}

GraphMemory::~GraphMemory() {
  const std::lock_guard<std::mutex> lock(graphs().mutex);
  graphs().all.erase(this);
  --graphs().count;
}

void* GraphMemory::take(std::size_t bytes) {
  const std::lock_guard<std::mutex> lock(spare_mutex_);
  const auto fitting = spare_.lower_bound(bytes);
  if (fitting != spare_.end() && fitting->first / 2 <= bytes) return spare_.extract(fitting).mapped();
  Buffer block(outside_, bytes);
  void* const data = block.data();
  blocks_.emplace(data, std::move(block));
  return data;
}

void GraphMemory::give_back(void* block) {
  const std::lock_guard<std::mutex> lock(spare_mutex_);
  spare_.emplace(blocks_.at(block).size(), block);
}

void* GraphMemory::constant(const void* values, std::size_t bytes) {
  Buffer block(outside_, values, bytes);
  void* const data = block.data();
  const std::lock_guard<std::mutex> lock(spare_mutex_);
  blocks_.emplace(data, std::move(block));
  return data;
}

const std::shared_ptr<Buffer>& GraphMemory::findings() {
  const Finding nothing{};
  if (!findings_) findings_ = std::make_shared<Buffer>(outside_, &nothing, sizeof nothing);
  return findings_;
}

void GraphMemory::watch(const void* data) {
  const std::lock_guard<std::mutex> lock(graphs().mutex);
  watched_.insert(data);
}

void GraphMemory::notice_release(const void* data, std::size_t bytes) {
  if (graphs().count == 0) return;
  const std::lock_guard<std::mutex> lock(graphs().mutex);
  for (GraphMemory* graph : graphs().all) {
    const auto first = graph->watched_.lower_bound(data);
    if (first != graph->watched_.end() && std::less<>()(*first, static_cast<const std::byte*>(data) + bytes))
      graph->is_stale_ = true;
  }
}

}  // namespace axial::detail::kernels::cuda
