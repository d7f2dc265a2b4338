// Devices, and the stream that each thread uses.
#include "queue.hpp"

#include <cstdio>
#include <map>
#include <utility>

namespace axial::detail::kernels::cuda {
namespace {

// These have no destructors, so that a static tensor may be freed after the thread's objects are gone.
thread_local const Scope* innermost = nullptr;
thread_local char postponed[200] = "";
thread_local Preferences preferred;

struct Device {
  std::mutex mutex;
  std::shared_ptr<Queue> queue;
};

/// Never destroyed, for the same reason.
std::vector<Device>& devices() {
  static auto* const all = [] {
    int count = 0;
    const cudaError_t status = cudaGetDeviceCount(&count);
    if (status != cudaSuccess || count == 0) {
      throw Failure{std::string("no GPU can be used: ") +
                    cudaGetErrorString(status == cudaSuccess ? cudaErrorNoDevice : status)};
    }
    return new std::vector<Device>(static_cast<std::size_t>(count));
  }();
  return *all;
}

int attribute_of(int device, cudaDeviceAttr attribute) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, attribute, device), "cudaDeviceGetAttribute");
  return value;
}

std::shared_ptr<Queue> default_queue(int device) {
  auto queue = std::make_shared<Queue>();
  queue->target.device = device;
  // Stream 0 would mean another stream in files that are compiled with a default stream for each thread.
  queue->target.stream = cudaStreamLegacy;
  queue->target.most_blocks = attribute_of(device, cudaDevAttrMaxGridDimX);
  queue->target.processors = attribute_of(device, cudaDevAttrMultiProcessorCount);
  queue->target.architecture = 10 * attribute_of(device, cudaDevAttrComputeCapabilityMajor) +
                               attribute_of(device, cudaDevAttrComputeCapabilityMinor);
  queue->target.most_shared_bytes = attribute_of(device, cudaDevAttrMaxSharedMemoryPerBlockOptin);
  if (attribute_of(device, cudaDevAttrMemoryPoolsSupported) == 0) return queue;
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location.type = cudaMemLocationTypeDevice;
  properties.location.id = device;
  check(cudaMemPoolCreate(&queue->pool, &properties), "cudaMemPoolCreate");
  // CUDA's own threshold counts the memory in use too, so `synchronize` trims the pool instead.
  std::uint64_t threshold = UINT64_MAX;
  check(cudaMemPoolSetAttribute(queue->pool, cudaMemPoolAttrReleaseThreshold, &threshold), "cudaMemPoolSetAttribute");
  return queue;
}

void throw_postponed() {
  if (postponed[0] == '\0') return;
  const std::string cause = std::string("while memory was freed or a scope ended, ") + postponed;
  postponed[0] = '\0';
  throw Failure{cause};
}

/// The caller holds the lock.
void free_what_others_freed(Queue& queue) {
  for (; !queue.freed_elsewhere.empty(); queue.freed_elsewhere.pop_back()) free_in(queue, queue.freed_elsewhere.back());
}

}  // namespace

Preferences& preferences() { return preferred; }

void check(int status, const char* call) {
  if (status == cudaSuccess) return;
  // It is reported here, and must not turn up again in the caller's own checks.
  cudaGetLastError();
  const auto error = static_cast<cudaError_t>(status);
  throw Failure{std::string(call) + " failed: " + cudaGetErrorString(error) + " (" + cudaGetErrorName(error) + ")"};
}

void postpone(const char* cause) noexcept {
  if (postponed[0] == '\0') std::snprintf(postponed, sizeof postponed, "%s", cause);
}

int device_count() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaErrorNoDevice || status == cudaErrorInsufficientDriver || status == cudaErrorStubLibrary) return 0;
  check(status, "cudaGetDeviceCount");
  return count;
}

void order(const Queue& first, const Queue& waiting) {
  if (first.target.stream == waiting.target.stream) return;
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "cudaEventCreateWithFlags");
  const cudaError_t recorded = cudaEventRecord(event, first.target.stream);
  const cudaError_t awaited =
      recorded == cudaSuccess ? cudaStreamWaitEvent(waiting.target.stream, event, 0) : cudaSuccess;
  const cudaError_t destroyed = cudaEventDestroy(event);
  check(recorded, "cudaEventRecord");
  check(awaited, "cudaStreamWaitEvent");
  check(destroyed, "cudaEventDestroy");
}

void hand_over(const Queue& queue) {
  order(queue, *queue.root);
  ++queue.root->handovers;
}

void catch_up(Queue& queue) {
  const std::uint64_t handovers = queue.root->handovers;
  if (handovers == queue.handovers || queue.root == &queue || queue.graph_memory) return;
  // Memory is put on the list after its handover, so under the lock this follows the users of all that is there.
  const std::lock_guard<std::mutex> lock(queue.mutex);
  order(*queue.root, queue);
  queue.handovers = handovers;
  free_what_others_freed(queue);
}

Scope::Scope(int device, CUstream_st* stream) : queue_(std::make_shared<Queue>()), enclosing_(innermost) {
  const auto count = static_cast<int>(devices().size());
  if (device < 0 || device >= count) {
    throw Failure{"there is no device " + std::to_string(device) + ": the number of GPUs is " + std::to_string(count)};
  }
  if (is_capturing()) throw Failure{"a captured function cannot change its device or stream"};
  device_ = std::make_unique<DeviceSwitch>(device);
  try {
    queue_->parent = queue_for(device);
    queue_->root = queue_->parent->root;
    queue_->handovers = queue_->parent->handovers.load();
    queue_->thread = std::this_thread::get_id();
    queue_->pool = queue_->parent->pool;
    queue_->target = queue_->parent->target;
    queue_->target.stream = stream ? stream : cudaStreamLegacy;
    order(*queue_->parent, *queue_);
  } catch (...) {
    without_throwing([&] { device_->leave(); });
    throw;
  }
  innermost = this;
}

Scope::~Scope() {
  innermost = enclosing_;
  const std::lock_guard<std::mutex> lock(queue_->mutex);
  queue_->is_open = false;
  without_throwing([&] {
    on_device(queue_->target.device, [&] {
      if (queue_->graph_memory) return;
      if (!queue_->freed_elsewhere.empty()) order(*queue_->root, *queue_);
      free_what_others_freed(*queue_);
      if (queue_->parent.get() == queue_->root)
        hand_over(*queue_);
      else
        order(*queue_, *queue_->parent);
    });
  });
  without_throwing([&] { device_->leave(); });
}

const std::shared_ptr<Queue>& Scope::queue_for(int device) {
  for (const Scope* scope = innermost; scope; scope = scope->enclosing_) {
    if (scope->queue_->target.device == device) return scope->queue_;
  }
  Device& state = devices()[static_cast<std::size_t>(device)];
  const std::lock_guard<std::mutex> lock(state.mutex);
  if (!state.queue) state.queue = default_queue(device);
  return state.queue;
}

const std::shared_ptr<Queue>& Scope::queue() {
  devices();
  throw_postponed();
  int device = 0;
  check(cudaGetDevice(&device), "cudaGetDevice");
  if (innermost && innermost->queue_->target.device != device) {
    throw Failure{"the current device is " + std::to_string(device) + ", but that of the CudaScope is " +
                  std::to_string(innermost->queue_->target.device)};
  }
  const std::shared_ptr<Queue>& found = queue_for(device);
  catch_up(*found);
  return found;
}

bool Scope::is_captured() { return innermost && innermost->queue_->graph_memory; }

bool is_capturing() { return Scope::is_captured(); }

OutsideCapture::OutsideCapture() : is_needed_(is_capturing()) {
  if (is_needed_) check(cudaThreadExchangeStreamCaptureMode(&mode_), "cudaThreadExchangeStreamCaptureMode");
}

OutsideCapture::~OutsideCapture() {
  if (is_needed_)
    without_throwing(
        [&] { check(cudaThreadExchangeStreamCaptureMode(&mode_), "cudaThreadExchangeStreamCaptureMode"); });
}

bool make_launchable(const void* kernel, int threads, int shared_bytes) {
  static std::mutex mutex;
  static auto& known = *new std::map<std::pair<int, const void*>, bool>;
  const Target& to = target();
  const std::lock_guard<std::mutex> lock(mutex);
  if (const auto found = known.find({to.device, kernel}); found != known.end()) return found->second;
  const OutsideCapture outside;
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, kernel), "cudaFuncGetAttributes");
  const bool is_usable = attributes.maxThreadsPerBlock >= threads &&
                         static_cast<int>(attributes.sharedSizeBytes) + shared_bytes <= to.most_shared_bytes;
  if (is_usable)
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes),
          "cudaFuncSetAttribute");
  return known[{to.device, kernel}] = is_usable;
}

bool may_start_early([[maybe_unused]] const void* kernel) {
  // Earlier graphs have no such edges.
#if CUDART_VERSION >= 12030
  if (is_capturing() && target().architecture >= 90 && !preferences().avoids_early_starts) {
    const OutsideCapture outside;
    cudaFuncAttributes attributes{};
    check(cudaFuncGetAttributes(&attributes, kernel), "cudaFuncGetAttributes");
    return attributes.ptxVersion >= 90;
  }
#endif
  return false;
}

const Target& target() { return Scope::queue()->target; }

}  // namespace axial::detail::kernels::cuda
