// The emulator refuses during a capture what CUDA's documentation prohibits.
#include <functional>

#include "decoder.cuh"
#include "support/cuda/emulated.cuh"
#include "support/cuda/stream.cuh"

TEST_SUITE_BEGIN("emulated capture");

namespace {

/// Whether `call` succeeds while `stream` is captured, and the capture too.
bool is_capturable(cudaStream_t stream, const std::function<cudaError_t()>& call) {
  REQUIRE(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal) == cudaSuccess);
  const cudaError_t status = call();
  cudaGraph_t graph = nullptr;
  const cudaError_t ended = cudaStreamEndCapture(stream, &graph);
  if (graph) cudaGraphDestroy(graph);
  return status == cudaSuccess && ended == cudaSuccess;
}

}  // namespace

TEST_CASE("a capture refuses waits, allocations, the host's memory and the default stream") {
  auto x = zeros<float, Cuda>(rows(2));
  const Stream stream;
  const Stream other;
  float on_host = 0;
  void* memory = nullptr;
  cudaEvent_t event = nullptr;
  REQUIRE(cudaEventCreateWithFlags(&event, cudaEventDisableTiming) == cudaSuccess);
  REQUIRE(cudaEventRecord(event, other) == cudaSuccess);
  CHECK(is_capturable(stream, [&] { return cudaMemsetAsync(x.data(), 0, 4, stream); }));
  CHECK_FALSE(is_capturable(stream, [&] { return cudaStreamSynchronize(stream); }));
  CHECK_FALSE(is_capturable(stream, [&] { return cudaStreamSynchronize(other); }));
  CHECK_FALSE(is_capturable(stream, [&] { return cudaStreamWaitEvent(stream, event, 0); }));
  CHECK_FALSE(is_capturable(stream, [&] { return cudaMalloc(&memory, 4); }));
  CHECK_FALSE(is_capturable(stream, [&] { return cudaFree(x.data()); }));
  CHECK_FALSE(
      is_capturable(stream, [&] { return cudaMemcpyAsync(&on_host, x.data(), 4, cudaMemcpyDeviceToHost, stream); }));
  CHECK(cudaStreamBeginCapture(cudaStreamLegacy, cudaStreamCaptureModeThreadLocal) != cudaSuccess);
  cudaEventDestroy(event);

  cudaStream_t blocking = nullptr;
  REQUIRE(cudaStreamCreateWithFlags(&blocking, 0) == cudaSuccess);
  CHECK_FALSE(is_capturable(blocking, [&] { return cudaMemsetAsync(x.data(), 0, 4, cudaStreamLegacy); }));
  cudaStreamDestroy(blocking);
}

TEST_CASE("a capture that a user's own call has spoiled is reported") {
  const auto wait = [] { cudaStreamSynchronize(cuda_stream()); };
  CHECK(message_of<CudaError>([&] { cuda_capture(wait); }).rfind("cuda_capture: capturing failed: ", 0) == 0);
  CHECK(to_vector(ones<float, Cuda>(rows(2))) == Floats{1, 1});
}

TEST_CASE("a graph gives all its memory back") {
  const auto x = to<Cuda>(step_input({3, 1}, 1));
  const auto run = [&] {
    auto cache = step_cache<Cuda>(2, 9);
    cuda_capture([&](const StepInput<Cuda>& a) { return decode_step(a, cache); }, x)(x);
  };
  run();
  cuda_synchronize();
  const std::uint64_t before = emulator::used_bytes();
  run();
  cuda_synchronize();
  CHECK(emulator::used_bytes() == before);
}

TEST_CASE("the failure of any call in a capture or a replay is reported") {
  const auto x = to<Cuda>(step_input({3, 1}, 1));
  int failures = 0;
  for (;; ++failures) {
    emulator::settings().failing_call = failures + 1;
    const std::string message = message_of<CudaError>([&] {
      to_vector(cuda_capture([](const StepInput<Cuda>& a) { return rope<Time, Turned>(a); }, x)(x));
      cuda_synchronize();
    });
    if (std::exchange(emulator::settings().failing_call, 0) > 0) break;
    CHECK_MESSAGE(message.find(" failed: ") != std::string::npos, "call ", failures + 1);
    message_of<CudaError>(cuda_synchronize);
  }
  CHECK(failures > 30);
}

TEST_SUITE_END();
