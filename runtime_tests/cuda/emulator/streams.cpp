// Devices, streams, events and launches.
#include <cstdlib>
#include <deque>
#include <map>
#include <memory>
#include <utility>

#include "emulator.hpp"

struct CUstream_st {
  int device;
  std::deque<std::function<bool()>> work;
  std::size_t finished = 0;
  bool is_destroyed = false;
};

struct CUevent_st {
  CUstream_st* stream = nullptr;
  std::size_t count = 0;
};

namespace emulator {
namespace {

constexpr int device_count = 2;

thread_local int device = 0;

struct State {
  std::recursive_mutex mutex;
  Settings settings;
  Record record;
  /// The default streams come first. None is ever freed, so that the use of a destroyed one can be refused.
  std::deque<CUstream_st> streams{{0, {}}, {1, {}}};

  State() {
    const char* order = std::getenv("AXIAL_THREAD_ORDER");
    settings.reverse = order && std::string(order) == "reverse";
  }
};

State& state() {
  static auto& all = *new State;
  return all;
}

/// Null unless `stream` can be used on the current device.
CUstream_st* find(cudaStream_t stream) {
  if (!stream || stream == cudaStreamLegacy) return &state().streams[static_cast<std::size_t>(device)];
  return stream->is_destroyed || stream->device != device ? nullptr : stream;
}

bool run_until(CUstream_st& stream, std::size_t count) {
  bool good = true;
  while (stream.finished < count) {
    const std::function<bool()> work = std::move(stream.work.front());
    stream.work.pop_front();
    ++stream.finished;
    good = work() && good;
  }
  return good;
}

unsigned most_blocks(int of_device) { return of_device == 0 ? 0x7FFFFFFFU : 3; }

bool is_within(dim3 size, dim3 most) {
  return size.x >= 1 && size.y >= 1 && size.z >= 1 && size.x <= most.x && size.y <= most.y && size.z <= most.z;
}

}  // namespace

Settings& settings() { return state().settings; }
Record& record() { return state().record; }
int current_device() { return device; }

Call::Call() : lock_(state().mutex), must_fail_(settings().failing_call > 0 && --settings().failing_call == 0) {}

cudaError_t enqueue(cudaStream_t stream, std::function<bool()> work) {
  CUstream_st* found = find(stream);
  if (!found) return cudaErrorInvalidResourceHandle;
  found->work.push_back(std::move(work));
  return cudaSuccess;
}

cudaError_t launch(const cudaLaunchConfig_t& config, std::size_t argument_bytes, std::function<void()> thread) {
  const Call call;
  if (call.must_fail()) return cudaErrorUnknown;
  const dim3 block = config.blockDim;
  if (!is_within(config.gridDim, {most_blocks(device), 65535, 65535}) || !is_within(block, {1024, 1024, 64}) ||
      block.x * block.y * block.z > 1024 || config.dynamicSmemBytes > 48 << 10 || argument_bytes > 32764) {
    return cudaErrorInvalidConfiguration;
  }
  ++record().launches;
  return enqueue(config.stream,
                 [config, thread = std::move(thread)] { return run_grid(config.gridDim, config.blockDim, thread); });
}

}  // namespace emulator

using namespace emulator;

const char* cudaGetErrorName(cudaError_t error) {
  switch (error) {
    case cudaErrorMemoryAllocation: return "cudaErrorMemoryAllocation";
    case cudaErrorInvalidResourceHandle: return "cudaErrorInvalidResourceHandle";
    case cudaErrorLaunchFailure: return "cudaErrorLaunchFailure";
    default: return "cudaErrorUnknown";
  }
}

const char* cudaGetErrorString(cudaError_t /*error*/) { return "the emulator refused"; }

cudaError_t cudaGetLastError() { return cudaSuccess; }

cudaError_t cudaGetDeviceCount(int* count) {
  if (Call().must_fail()) return cudaErrorUnknown;
  *count = device_count;
  return cudaSuccess;
}

cudaError_t cudaGetDevice(int* current) {
  if (Call().must_fail()) return cudaErrorUnknown;
  *current = device;
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int wanted) {
  if (Call().must_fail()) return cudaErrorUnknown;
  if (wanted < 0 || wanted >= device_count) return cudaErrorInvalidDevice;
  device = wanted;
  return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr /*attribute*/, int of_device) {
  if (Call().must_fail()) return cudaErrorUnknown;
  *value = static_cast<int>(most_blocks(of_device));
  return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned /*flags*/) {
  const Call call;
  if (call.must_fail()) return cudaErrorUnknown;
  state().streams.push_back({device, {}});
  *stream = &state().streams.back();
  return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  const Call call;
  stream->is_destroyed = true;
  return call.must_fail() ? cudaErrorUnknown : cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  const Call call;
  CUstream_st* found = find(stream);
  if (!found) return cudaErrorInvalidResourceHandle;
  ++record().waits;
  set_accessible(true);
  const bool good = run_until(*found, found->finished + found->work.size());
  set_accessible(false);
  return call.must_fail() ? cudaErrorUnknown : good ? cudaSuccess : cudaErrorLaunchFailure;
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned /*flags*/) {
  const Call call;
  if (call.must_fail()) return cudaErrorUnknown;
  return enqueue(stream, [point = *event] { return !point.stream || run_until(*point.stream, point.count); });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned /*flags*/) {
  if (Call().must_fail()) return cudaErrorUnknown;
  *event = new CUevent_st;
  return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  const Call call;
  if (call.must_fail()) return cudaErrorUnknown;
  CUstream_st* found = find(stream);
  if (!found) return cudaErrorInvalidResourceHandle;
  *event = {found, found->finished + found->work.size()};
  return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  delete event;
  return Call().must_fail() ? cudaErrorUnknown : cudaSuccess;
}
