// Streams, events, launches and graphs.
#include <cstdlib>
#include <deque>
#include <map>
#include <memory>
#include <thread>
#include <utility>
#include <vector>

#include "emulator.hpp"

struct CUgraph_st {
  std::vector<std::function<bool()>> nodes;
  int device;
  std::thread::id thread;
  cudaStreamCaptureMode mode;
  bool is_spoiled;
  bool is_urgent = false;
};

struct CUgraphExec_st {
  std::shared_ptr<const CUgraph_st> graph;
};

struct CUstream_st {
  int device;
  std::deque<std::function<bool()>> work;
  std::size_t finished = 0;
  bool is_destroyed = false;
  bool is_blocking = false;
  /// Set while it captures.
  std::unique_ptr<CUgraph_st> graph = nullptr;
};

struct CUevent_st {
  CUstream_st* stream = nullptr;
  std::size_t count = 0;
  bool is_captured = false;
};

namespace emulator {
namespace {

thread_local cudaStreamCaptureMode capture_mode = cudaStreamCaptureModeGlobal;
/// The stream that this thread is capturing without `cudaStreamCaptureModeRelaxed`.
thread_local CUstream_st* strict_capture = nullptr;
thread_local CUstream_st* own_streams[device_count] = {};

struct State {
  std::recursive_mutex mutex;
  Settings settings;
  Record record;
  /// The default streams come first. None is ever freed, so that the use of a destroyed one can be refused.
  std::deque<CUstream_st> streams;
  /// The dynamic shared memory that each kernel has been allowed on each device.
  std::map<std::pair<int, const void*>, std::size_t> shared_bytes;
  int blocking_captures = 0;

  State() {
    for (int device = 0; device < device_count; ++device) streams.push_back({device, {}});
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
  const int device = current_device();
  if (stream == cudaStreamPerThread) {
    if (!own_streams[device]) own_streams[device] = &state().streams.emplace_back(CUstream_st{device, {}});
    return own_streams[device];
  }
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

/// This is no wait of the host, so a failure is kept for the next one.
void run_ahead(CUstream_st& stream) {
  set_accessible(true);
  const bool good = run_until(stream, stream.finished + stream.work.size());
  set_accessible(false);
  if (!good) stream.work.emplace_back([] { return false; });
}

cudaError_t spoil(CUstream_st& stream, cudaError_t error) {
  stream.graph->is_spoiled = true;
  return error;
}

bool is_within(dim3 size, dim3 most) {
  return size.x >= 1 && size.y >= 1 && size.z >= 1 && size.x <= most.x && size.y <= most.y && size.z <= most.z;
}

}  // namespace

Settings& settings() { return state().settings; }
Record& record() { return state().record; }

Call::Call() : lock_(state().mutex), must_fail_(settings().failing_call > 0 && --settings().failing_call == 0) {}

cudaError_t enqueue(cudaStream_t stream, std::function<bool()> work, int Record::*count) {
  CUstream_st* found = find(stream);
  if (!found) return cudaErrorInvalidResourceHandle;
  need_context();
  if ((!stream || stream == cudaStreamLegacy) && state().blocking_captures > 0) return cudaErrorStreamCaptureImplicit;
  if (found->graph) {
    if (found->graph->is_spoiled) return cudaErrorStreamCaptureInvalidated;
    found->graph->nodes.push_back(std::move(work));
    return cudaSuccess;
  }
  if (count) ++(record().*count);
  if (!settings().only_counts) found->work.push_back(std::move(work));
  return cudaSuccess;
}

cudaError_t enqueue_urgent(cudaStream_t stream, std::function<bool()> work) {
  if (const cudaError_t status = enqueue(stream, std::move(work))) return status;
  if (CUstream_st& found = *find(stream); found.graph)
    found.graph->is_urgent = true;
  else
    run_ahead(found);
  return cudaSuccess;
}

bool is_capturing(cudaStream_t stream) {
  const CUstream_st* found = find(stream);
  return found && found->graph;
}

bool spoils_capture() {
  if (!strict_capture || capture_mode == cudaStreamCaptureModeRelaxed) return false;
  return strict_capture->graph->is_spoiled = true;
}

cudaError_t launch(const cudaLaunchConfig_t& config, const void* kernel, std::size_t argument_bytes,
                   std::function<void()> thread) {
  const Call call;
  if (call.must_fail()) return cudaErrorUnknown;
  const dim3 block = config.blockDim;
  const int device = current_device();
  if (!is_within(config.gridDim, {device_at(device).most_blocks, 65535, 65535}) ||
      !is_within(block, {1024, 1024, 64}) || block.x * block.y * block.z > 1024 || argument_bytes > 4096 ||
      (config.dynamicSmemBytes > 48 << 10 && config.dynamicSmemBytes > state().shared_bytes[{device, kernel}])) {
    return cudaErrorInvalidConfiguration;
  }
  return enqueue(
      config.stream,
      [config, device, thread = std::move(thread)] {
        running_architecture() = device_at(device).architecture;
        return run_grid(config.gridDim, config.blockDim, config.dynamicSmemBytes, thread);
      },
      &Record::launches);
}

}  // namespace emulator

using namespace emulator;

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* /*kernel*/) {
  *attributes = {0, 1024, device_at(current_device()).architecture};
  return Call().must_fail() ? cudaErrorUnknown : cudaSuccess;
}

cudaError_t cudaFuncSetAttribute(const void* kernel, cudaFuncAttribute /*attribute*/, int value) {
  const Call call;
  if (call.must_fail() || value > device_at(current_device()).most_shared_bytes) return cudaErrorInvalidValue;
  state().shared_bytes[{current_device(), kernel}] = static_cast<std::size_t>(value);
  return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  const Call call;
  if (call.must_fail()) return cudaErrorUnknown;
  state().streams.push_back({current_device(), {}, 0, false, flags != cudaStreamNonBlocking});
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
  if (found->graph) return spoil(*found, cudaErrorStreamCaptureUnsupported);
  if (spoils_capture()) return cudaErrorStreamCaptureUnsupported;
  ++record().waits;
  set_accessible(true);
  const bool good = run_until(*found, found->finished + found->work.size());
  set_accessible(false);
  return call.must_fail() ? cudaErrorUnknown : good ? cudaSuccess : cudaErrorLaunchFailure;
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned /*flags*/) {
  const Call call;
  if (call.must_fail()) return cudaErrorUnknown;
  // Forking a capture is allowed too, but nothing here does it.
  if (is_capturing(stream)) return spoil(*find(stream), cudaErrorStreamCaptureIsolation);
  if (event->is_captured) return cudaErrorStreamCaptureIsolation;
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
  *event = {found, found->finished + found->work.size(), found->graph != nullptr};
  return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  delete event;
  return Call().must_fail() ? cudaErrorUnknown : cudaSuccess;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
  const Call call;
  if (call.must_fail()) return cudaErrorUnknown;
  if (!stream || stream == cudaStreamLegacy) return cudaErrorStreamCaptureUnsupported;
  CUstream_st* found = find(stream);
  if (!found || found->graph) return cudaErrorIllegalState;
  found->graph = std::make_unique<CUgraph_st>(CUgraph_st{{}, found->device, std::this_thread::get_id(), mode, false});
  if (mode != cudaStreamCaptureModeRelaxed) strict_capture = found;
  state().blocking_captures += found->is_blocking ? 1 : 0;
  return cudaSuccess;
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  const Call call;
  *graph = nullptr;
  CUstream_st* found = find(stream);
  if (!found || !found->graph) return cudaErrorIllegalState;
  if (found->graph->mode != cudaStreamCaptureModeRelaxed && found->graph->thread != std::this_thread::get_id())
    return cudaErrorStreamCaptureWrongThread;
  std::unique_ptr<CUgraph_st> made = std::move(found->graph);
  if (strict_capture == found) strict_capture = nullptr;
  state().blocking_captures -= found->is_blocking ? 1 : 0;
  if (call.must_fail() || made->is_spoiled) return cudaErrorStreamCaptureInvalidated;
  *graph = made.release();
  return cudaSuccess;
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  std::swap(*mode, capture_mode);
  return cudaSuccess;
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* executable, cudaGraph_t graph,
                                          unsigned long long /*flags*/) {
  if (Call().must_fail()) return cudaErrorUnknown;
  *executable = new CUgraphExec_st{std::make_shared<const CUgraph_st>(*graph)};
  return cudaSuccess;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
  const Call call;
  if (call.must_fail() || executable->graph->device != current_device()) return cudaErrorInvalidValue;
  if (is_capturing(stream)) return spoil(*find(stream), cudaErrorStreamCaptureUnsupported);
  const cudaError_t status = enqueue(
      stream,
      [graph = executable->graph] {
        bool good = true;
        for (const std::function<bool()>& node : graph->nodes) good = node() && good;
        return good;
      },
      &Record::launches);
  if (status == cudaSuccess && executable->graph->is_urgent) run_ahead(*find(stream));
  return status;
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  delete graph;
  return Call().must_fail() ? cudaErrorUnknown : cudaSuccess;
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
  delete executable;
  return Call().must_fail() ? cudaErrorUnknown : cudaSuccess;
}
