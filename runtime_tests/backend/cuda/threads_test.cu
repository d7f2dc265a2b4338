// Threads, and devices other than the first.
#include <optional>
#include <thread>

#include "support/cuda/emulated.cuh"
#include "support/cuda/stream.cuh"

TEST_SUITE_BEGIN("threads");

TEST_CASE("an open scope follows the scopes that other threads have closed") {
  auto x = ones<float, Cuda>(rows(2));
  Tensor<float, Cuda, Row> y;
  const Stream own;
  const Stream workers;
  const CudaScope scope{0, own};
  auto made_here = x + x;
  cuda_synchronize();
  std::thread([&] {
    const CudaScope inner{0, workers};
    y = x + made_here;
  }).join();
  x = {};
  made_here = {};
  CHECK(to_vector(y) == Floats{3, 3});
}

TEST_CASE("each thread's own default stream is another stream") {
  const CudaScope scope{0, cudaStreamPerThread};
  auto x = ones<float, Cuda>(rows(2));
  cuda_synchronize();
  const auto y = x + x;
  std::thread([&] {
    const CudaScope inner{0, cudaStreamPerThread};
    x = {};
    cuda_synchronize();
  }).join();
  CHECK(to_vector(y) == Floats{2, 2});
}

TEST_CASE("a new thread makes no handle of cuBLAS") {
  const auto x = to<Cuda>(sample(grid(9, 9), 1));
  const auto multiply = [&] { dot<Column>(x, rename<Row, Prime<Row>>(x)); };
  multiply();
  const emulator::Record record = record_of([&] { std::thread(multiply).join(); });
  CHECK(record.products == 1);
  CHECK(record.handles == 0);
}

TEST_CASE("a scope on another device makes no context on the first") {
  const auto work = [] {
    std::optional<Tensor<float, Cuda, Row>> freed_outside;
    const CudaScope scope{1};
    to_vector(freed_outside.emplace(ones<float, Cuda>(rows(2))));
  };
  CHECK(record_of([&] { std::thread(work).join(); }).contexts.count(0) == 0);
}

TEST_CASE("a failed allocation leaves no memory in the pool") {
  CHECK_THROWS_AS((zeros<float, Cuda>(rows(1LL << 42))), CudaError);
  CHECK(emulator::reserved_bytes() == emulator::used_bytes());
}

TEST_CASE("older devices have no wgmma, and the oldest neither mma.sync nor memory pools") {
  const auto q = frames<Half>({34, 2}, 72);
  const auto k = rename<Time, Key>(frames<Half>({9, 4}, 72, 2));
  for (const int device : {1, 2}) {
    const CudaScope scope{device};
    const emulator::Record record =
        record_of([&] { CHECK_SAME(OF_AB(attention<Key, Channel>(a, b, b, causal<Time>)), q, k); });
    CHECK(record.wgmma == 0);
    CHECK((record.mma > 0) == (device == 1));
    auto doubled = cuda_capture(OF_A(a + a + a), ones<float, Cuda>(rows(2)));
    CHECK(to_vector(doubled(ones<float, Cuda>(rows(2)))) == Floats{3, 3});
  }
}

TEST_SUITE_END();
