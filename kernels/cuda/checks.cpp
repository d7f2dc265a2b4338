#include <algorithm>
#include <axial/backend/cuda/checks.hpp>

#include "graph_memory.hpp"

namespace axial::detail::kernels::cuda {
namespace {

// This has no destructor, so that a static object may still wait when the thread's objects are gone.
thread_local bool has_unread = false;

struct Deferred {
  /// The thread's own finding on each device.
  std::map<int, std::shared_ptr<Buffer>> own;
  std::vector<std::shared_ptr<Buffer>> unread;

  ~Deferred() { has_unread = false; }
};

Deferred& deferred() {
  thread_local Deferred state;
  return state;
}

Buffer blank_finding() {
  Buffer buffer(sizeof(Finding));
  clear(buffer.data(), sizeof(Finding));
  return buffer;
}

}  // namespace

Check::Check(Subject subject) : reporter_{nullptr, subject} {
  const Queue& queue = *Scope::queue();
  if (queue.graph_memory) {
    reporter_.finding = queue.graph_memory->findings()->data<Finding>();
  } else if (preferences().defers_checks) {
    std::shared_ptr<Buffer>& kept = deferred().own[queue.target.device];
    if (!kept) kept = std::make_shared<Buffer>(blank_finding());
    look_at_next_wait(kept);
    reporter_.finding = kept->data<Finding>();
  } else {
    own_ = blank_finding();
    reporter_.finding = own_.data<Finding>();
  }
}

Finding Check::outcome() const {
  Finding finding{};
  if (own_.data()) download(&finding, own_.data(), sizeof finding);
  return finding;
}

void look_at_next_wait(const std::shared_ptr<Buffer>& buffer) {
  std::vector<std::shared_ptr<Buffer>>& unread = deferred().unread;
  if (std::find(unread.begin(), unread.end(), buffer) == unread.end()) unread.push_back(buffer);
  has_unread = true;
}

void wait_and_report(const Queue& queue) {
  cudaStream_t stream = queue.target.stream;
  if (!has_unread) return check(cudaStreamSynchronize(stream), "work on the GPU");
  std::vector<std::shared_ptr<Buffer>>& unread = deferred().unread;
  const auto here = std::stable_partition(unread.begin(), unread.end(), [&](const std::shared_ptr<Buffer>& buffer) {
    return buffer->queue()->target.device != queue.target.device;
  });
  std::vector<Finding> findings(static_cast<std::size_t>(unread.end() - here));
  cudaError_t copied = cudaSuccess;
  for (std::size_t i = 0; i < findings.size() && copied == cudaSuccess; ++i) {
    copied = cudaMemcpyAsync(&findings[i], here[static_cast<std::ptrdiff_t>(i)]->data(), sizeof(Finding),
                             cudaMemcpyDeviceToHost, stream);
  }
  check(cudaStreamSynchronize(stream), "work on the GPU");
  check(copied, "copying from the GPU");
  const Finding* first = nullptr;
  for (std::size_t i = 0; i < findings.size(); ++i) {
    if (findings[i].found == 0) continue;
    clear(here[static_cast<std::ptrdiff_t>(i)]->data(), sizeof(Finding));
    if (!first) first = &findings[i];
  }
  unread.erase(here, unread.end());
  has_unread = !unread.empty();
  if (first) throw DeferredFailure{*first};
}

}  // namespace axial::detail::kernels::cuda
