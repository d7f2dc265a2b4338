#include <axial/backend/cuda/checks.hpp>
#include <axial/backend/cuda/graph.hpp>
#include <utility>

#include "graph_memory.hpp"
#include "handles.hpp"

namespace axial::detail::kernels::cuda {

Graph::Graph() {
  if (is_capturing()) throw Failure{"a captured function cannot capture another"};
  const std::shared_ptr<Queue> outside = Scope::queue();
  make_handles();
  try {
    // The default stream cannot be captured, and a blocking one would bar other threads from it.
    check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "cudaStreamCreateWithFlags");
    scope_ = std::make_unique<Scope>(outside->target.device, stream_);
    queue_ = Scope::queue();
    queue_->graph_memory = std::make_shared<GraphMemory>(outside);
    check(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeThreadLocal), "cudaStreamBeginCapture");
    is_recording_ = true;
  } catch (...) {
    without_throwing([&] { stop(false); });
    throw;
  }
}

Graph::~Graph() {
  without_throwing([&] { stop(false); });
  if (!executable_) return;
  const auto destroy = [&] {
    check(cudaGraphExecDestroy(std::exchange(executable_, nullptr)), "cudaGraphExecDestroy");
  };
  without_throwing([&] {
    const OutsideCapture outside;
    on_device(queue_->target.device, destroy);
  });
  // The switch only spares another device a context, so its failure is no reason to keep the graph.
  if (executable_) without_throwing(destroy);
}

void Graph::stop(bool keeps) {
  cudaGraph_t graph = nullptr;
  const cudaError_t ended = std::exchange(is_recording_, false) ? cudaStreamEndCapture(stream_, &graph) : cudaSuccess;
  // An exception is on its way if the graph is not kept, and it tells why the capture failed.
  if (ended != cudaSuccess) cudaGetLastError();
  scope_.reset();
  const cudaError_t made = keeps && graph ? cudaGraphInstantiateWithFlags(&executable_, graph, 0) : cudaSuccess;
  const cudaError_t destroyed = graph ? cudaGraphDestroy(graph) : cudaSuccess;
  if (stream_) check(cudaStreamDestroy(std::exchange(stream_, nullptr)), "cudaStreamDestroy");
  if (keeps) check(ended, "capturing");
  check(made, "cudaGraphInstantiate");
  check(destroyed, "cudaGraphDestroy");
}

void Graph::finish() {
  stop(true);
  if (queue_->graph_memory->is_stale()) {
    throw Failure{
        "the function frees a tensor from outside that it uses, so no replay could. Update it with assign(x, value), "
        "not with x = value"};
  }
}

std::int64_t Graph::weight_owners() const {
  std::int64_t owners = 0;
  for (const std::weak_ptr<const void>& weight : queue_->graph_memory->weights()) owners += weight.use_count();
  return owners;
}

void Graph::check_launchable() const {
  if (is_capturing()) throw Failure{"a captured function cannot replay another. Call that one's function"};
  if (queue_->graph_memory->is_stale())
    throw Failure{"a tensor, layer or cache that the function uses has been freed or replaced. Capture it again"};
  if (const int device = target().device; device != queue_->target.device) {
    throw Failure{"it was captured on device " + std::to_string(queue_->target.device) + ", but would run on device " +
                  std::to_string(device)};
  }
}

void Graph::launch() const {
  if (queue_->graph_memory->has_checks()) look_at_next_wait(queue_->graph_memory->findings());
  check(cudaGraphLaunch(executable_, target().stream), "cudaGraphLaunch");
}

}  // namespace axial::detail::kernels::cuda
