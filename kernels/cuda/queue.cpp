// Devices, and the stream that each thread uses.
#include "queue.hpp"

#include <cstdio>
#include <utility>

namespace axial::detail::kernels::cuda {
namespace {

// These have no destructors, so that a static tensor may be freed after the thread's objects are gone.
thread_local const Scope* innermost = nullptr;
thread_local char postponed[200] = "";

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

std::shared_ptr<Queue> default_queue(int device) {
  int most_blocks = 0;
  check(cudaDeviceGetAttribute(&most_blocks, cudaDevAttrMaxGridDimX, device), "cudaDeviceGetAttribute");
  auto queue = std::make_shared<Queue>();
  // Stream 0 would mean another stream in files that are compiled with a default stream for each thread.
  queue->target = {device, cudaStreamLegacy, most_blocks};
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

}  // namespace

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

Scope::Scope(int device, CUstream_st* stream) : queue_(std::make_shared<Queue>()), enclosing_(innermost) {
  const auto count = static_cast<int>(devices().size());
  if (device < 0 || device >= count) {
    throw Failure{"there is no device " + std::to_string(device) + ": the number of GPUs is " + std::to_string(count)};
  }
  on_device(device, [&] {
    queue_->heir = queue_for(device);
    queue_->pool = queue_->heir->pool;
    queue_->target = queue_->heir->target;
    queue_->target.stream = stream ? stream : cudaStreamLegacy;
    order(*queue_->heir, *queue_);
  });
  check(cudaGetDevice(&device_before_), "cudaGetDevice");
  check(cudaSetDevice(device), "cudaSetDevice");
  innermost = this;
}

Scope::~Scope() {
  innermost = enclosing_;
  const std::lock_guard<std::mutex> lock(queue_->mutex);
  queue_->is_open = false;
  without_throwing([&] { on_device(queue_->target.device, [&] { order(*queue_, *queue_->heir); }); });
  without_throwing([&] { check(cudaSetDevice(device_before_), "cudaSetDevice"); });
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
  return queue_for(device);
}

const Target& target() { return Scope::queue()->target; }

}  // namespace axial::detail::kernels::cuda
