// Streams, memory, users' kernels, and the limits of a grid.
#include <thread>

#include "support/cuda/compare.cuh"
#include "support/cuda/stream.cuh"

TEST_SUITE_BEGIN("space");

namespace {

__global__ void number_frames(StridedSpan<float, Time, Batch> x) {
  const Index<Batch> b{threadIdx.x};
  for (const auto t : x.indices<Time>(b)) x(b, t) = static_cast<float>(10 * b.value + t.value);
}

}  // namespace

TEST_CASE("a user's kernel reads sizes and lengths from a span") {
  auto x = full<float, Cuda>(batch_of({3, 1}), -1);
  number_frames<<<1, 2, 0, cuda_stream()>>>(transpose<Time, Batch>(x).span());
  CHECK(to_vector(with_lengths<Time>(x, {3, 3})) == Floats{0, 1, 2, 10, -1, -1});
}

TEST_CASE("a scope's work follows what came before it, and precedes what comes after") {
  auto x = full<float, Cuda>(batch_of({2, 1}), 1);
  Tensor<float, Cuda, Batch, Time> y;
  {
    const Stream stream;
    const CudaScope scope{0, stream};
    CHECK(cuda_stream() == stream);
    y = x + 1;
    x = {};
    {
      const Stream inner_stream;
      const CudaScope inner{0, inner_stream};
      y += y;
    }
    y += y;
  }
  CHECK(to_vector(y + 1) == Floats{9, 9, 9, 0});
}

TEST_CASE("threads share a layer and a shape, each in its own stream") {
  const auto x = to<Cuda>(frames({9, 1, 4, 7, 0, 9, 2}, 8));
  const nn::Linear<Channel, Column, float, Cuda> layer(
      random_normal<float, Cuda>(Shape<Channel, Column>{x.shape(), Size<Column>{5}}, 2));
  const Floats expected = to_vector(layer(x) + 1);
  std::vector<Floats> results(4);
  std::vector<std::thread> threads;
  threads.reserve(results.size());
  for (Floats& result : results) {
    threads.emplace_back([&] {
      const Stream stream;
      const CudaScope scope{0, stream};
      for (int i = 0; i < 5; ++i) result = to_vector(layer(x) + 1);
    });
  }
  for (std::thread& thread : threads) thread.join();
  for (const Floats& result : results) CHECK(first_difference(numbers_of(result), numbers_of(expected), 1e-6) == "");
}

// CTest runs this alone, with the GPUs hidden.
TEST_CASE("without a GPU, Cuda throws CudaError and Host works" * doctest::skip()) {
  CHECK(cuda_device_count() == 0);
  CHECK(message_of<CudaError>([] { to<Cuda>(zeros(rows(3))); }).rfind("to: no GPU can be used: ", 0) == 0);
  CHECK(message_of<CudaError>([] { const CudaScope scope{0}; }).rfind("CudaScope: no GPU can be used: ", 0) == 0);
  CHECK_THROWS_AS(cuda_stream(), CudaError);
  CHECK_THROWS_AS(cuda_synchronize(), CudaError);
  CHECK(to_vector(eval(relu(lazy(line<float>({-1, 2})) * 3 + 1))) == Floats{0, 7});
}

// These make CUDA calls fail, which compute-sanitizer reports too.
TEST_CASE("misuse throws CudaError, and the space goes on working" * doctest::test_suite("refused")) {
  CHECK(message_of<CudaError>([] { const CudaScope scope{99}; }).rfind("CudaScope: there is no device 99: ", 0) == 0);
  CHECK(message_of<CudaError>([] {
          zeros<float, Cuda>(rows(1LL << 42));
        }).rfind("zeros: allocating 17592186044416 bytes on the GPU failed", 0) == 0);
  const float host[] = {1, 2};
  CHECK(message_of<CudaError>([&] { dense(wrap<Cuda>(host, rows(2))); }) ==
        "copy: an operand wraps host memory. Copy that with to<Cuda>(x)");
  CHECK(to_vector(ones<float, Cuda>(rows(2))) == Floats{1, 1});
}

TEST_CASE("a batch of 65,536") {
  const auto x = sample(Shape<Batch, Heads, Depth>{Size<Batch>{65536}}, 1);
  CHECK_SAME(OF_A(softmax<Depth>(a)), x);
  CHECK_SAME(OF_A(sum<Heads>(a)), x);
  CHECK_SAME(OF_A(dot<Depth>(a, rename<Heads, Prime<Heads>>(a))), x);
}

TEST_SUITE_END();
