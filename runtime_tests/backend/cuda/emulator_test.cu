// What only the emulator can show: that its checks have teeth, and what the library asks of CUDA.
#include "support/cuda/emulated.cuh"
#include "support/cuda/stream.cuh"

TEST_SUITE_BEGIN("emulator");

namespace {

__global__ void do_nothing() {}

__global__ void meet_by_halves() {
  if (threadIdx.x < 32) __syncthreads();
}

__global__ void shuffle_by_halves() {
  if (threadIdx.x < 16) __shfl_xor_sync(0xFFFFFFFFU, 1, 1);
}

template <int Size>
__global__ void fill_shared(int* out) {
  __shared__ int values[Size];
  values[threadIdx.x] = 1;
  __syncthreads();
  *out = values[threadIdx.x % Size];
}

bool kernels_with_barriers_agree() {
  const auto q = frames({40, 3}, 70);
  const auto k = rename<Time, Key>(frames({70, 5}, 70, 2));
  const auto on_tensor_cores = [](bool avoids_wgmma) {
    const detail::Preferring<&detail::kernels::cuda::Preferences::avoids_wgmma> preference{avoids_wgmma};
    const auto keys = rename<Time, Key>(frames<Half>({135}, 8, 2));
    return difference(OF_AB(attention<Key, Channel>(a, b, b, causal<Time>)), frames<Half>({130}, 8), keys).empty();
  };
  return on_tensor_cores(false) && on_tensor_cores(true) &&
         difference(OF_A(top_k<Time, Target>(a, 300).indices), sample(batch_of({1000}), 1)).empty() &&
         difference(OF_A(copy_move_axis<Column, 0>(a)), sample(grid(70, 70), 1)).empty() &&
         difference(OF_A(softmax<Column>(a) * 1000), sample(grid(2, 3000), 2)).empty() &&
         difference(OF_AB(attention<Key, Channel>(a, b, b)), q, k).empty();
}

}  // namespace

TEST_CASE("the launcher enforces CUDA's limits") {
  const auto launches = [](dim3 blocks, dim3 threads) {
    const cudaLaunchConfig_t config{blocks, threads, 0, nullptr};
    return cudaLaunchKernelEx(&config, do_nothing) == cudaSuccess;
  };
  CHECK(launches({1, 65535}, 1));
  CHECK(launches(1, {32, 32}));
  CHECK_FALSE(launches({1, 65536}, 1));
  CHECK_FALSE(launches({1, 1, 65536}, 1));
  CHECK_FALSE(launches(1U << 31, 1));
  CHECK_FALSE(launches(0, 1));
  CHECK_FALSE(launches(1, {32, 33}));
  CHECK_FALSE(launches(1, {1, 1, 65}));
}

TEST_CASE("threads that do not meet fail the launch") {
  meet_by_halves<<<1, 64>>>();
  CHECK_THROWS_AS(cuda_synchronize(), CudaError);
  shuffle_by_halves<<<1, 32>>>();
  CHECK_THROWS_AS(cuda_synchronize(), CudaError);
}

TEST_CASE("ASan sees an overflow of shared memory, and the host touching device memory" *
          doctest::skip(!emulator::has_asan())) {
  auto out = zeros<int, Cuda>(Shape<>{});
  const auto fills = [&](unsigned threads) {
    return succeeds([&] {
      fill_shared<32><<<1, threads>>>(out.data());
      return item(out) == 1;
    });
  };
  CHECK(fills(32));
  CHECK_FALSE(fills(33));
  CHECK_FALSE(succeeds([&] { return *out.data() != 12345; }));
}

TEST_CASE("removing any one barrier gives a wrong result") {
  const std::set<std::string> barriers = record_of([] { REQUIRE(kernels_with_barriers_agree()); }).barriers;
  CHECK(barriers.size() == 14);
  const auto agrees_without = [](const std::string& barrier) {
    return succeeds([&] {
      emulator::settings().removed_barrier = barrier;
      return kernels_with_barriers_agree();
    });
  };
  CHECK(agrees_without("none of them"));
  for (const std::string& barrier : barriers) CHECK_MESSAGE(!agrees_without(barrier), barrier);
}

TEST_CASE("more blocks than a grid holds take several grids") {
  const CudaScope scope{1};
  CHECK(record_of([] { ones<float, Cuda>(rows(20000)); }).launches == 4);
  CHECK(kernels_with_barriers_agree());
}

TEST_CASE("a tensor stays on its device") {
  auto x = ones<float, Cuda>(rows(2));
  {
    const CudaScope scope{1};
    CHECK(message_of<CudaError>([&] {
            x + x;
          }).rfind("operator+: an operand is on device 0, but the operation runs on device 1", 0) == 0);
    CHECK_THROWS_AS(to<Host>(x), CudaError);
    x = ones<float, Cuda>(rows(2));
    REQUIRE(cudaSetDevice(0) == cudaSuccess);
    CHECK(message_of<CudaError>(cuda_synchronize) ==
          "cuda_synchronize: the current device is 0, but that of the CudaScope is 1");
  }
  x = ones<float, Cuda>(rows(2));
  CHECK(to_vector(x + x) == Floats{2, 2});
}

TEST_CASE("memory is not freed under a stream that still reads it") {
  auto x = ones<float, Cuda>(rows(2));
  const Stream stream;
  const CudaScope scope{0, stream};
  const auto y = x + x;
  x = {};
  REQUIRE(cudaStreamSynchronize(cudaStreamLegacy) == cudaSuccess);
  CHECK(to_vector(y) == Floats{2, 2});
}

TEST_CASE("freed memory is kept up to the cache limit") {
  set_cache_limit(1000);
  ones<float, Cuda>(rows(20000));
  cuda_synchronize();
  CHECK(emulator::reserved_bytes() == emulator::used_bytes() + 1000);
  set_cache_limit(std::size_t{256} << 20);
}

TEST_CASE("an empty tensor launches nothing") {
  const emulator::Record record = record_of([] {
    const auto x = to<Cuda>(frames({0, 0}, 4));
    const auto k = rename<Time, Key>(x);
    to_vector(softmax<Channel>(attention<Key, Channel>(x, k, k) + 1));
    dot<Channel>(x, k);
    zeros<float, Cuda>(rows(0));
    copy_move_axis<Column, 0>(to<Cuda>(zeros(grid(0, 9))));
    sum<Channel>(x);
    copy_time_flattened(x);
  });
  CHECK(record.launches + record.products == 0);
}

TEST_CASE("lengths go to the device once, and operations do not wait for it") {
  const auto x = to<Cuda>(frames({5, 2}, 4));
  const emulator::Record record = record_of([&] {
    const auto k = rename<Time, Key>(x);
    sum<Channel>(softmax<Channel>(attention<Key, Channel>(x, k, k) + 1));
    argmax<Channel>(x);
  });
  CHECK(record.launches == 5);
  CHECK(record.uploads == 1);
  CHECK(record.waits == 0);
  CHECK(record_of([&] { copy_time_flattened(x), dot<Channel>(x, rename<Time, Key>(x)); }).waits == 0);
}

TEST_CASE("cuBLAS multiplies little padding, in one call, and in place where it can") {
  const auto weight = zeros<float, Cuda>(Shape<Channel, Column>{Size<Channel>{8}, Size<Column>{5}});
  const auto check = [&](const Ints& sequence_lengths, std::int64_t multiplied_rows, int copies) {
    const auto x = to<Cuda>(frames(sequence_lengths, 8));
    const emulator::Record record = record_of([&] { dot<Channel>(x, weight); });
    CHECK(record.multiplications == multiplied_rows * 8 * 5);
    CHECK(record.products == 1);
    CHECK(record.launches == copies);
  };
  check({9, 9, 9}, 27, 0);
  check({90, 80, 70}, 270, 0);
  check({9, 3, 4, 7, 5, 8, 6}, 42, 2);

  const Shape<Batch, Heads, Time, Feature<8>> shape{batch_of({8, 4, 8, 8, 4, 8})};
  const auto q = zeros<float, Cuda>(shape);
  const emulator::Record scores = record_of([&] { dot<Feature<8>>(q, rename<Time, Key>(q)); });
  CHECK(scores.multiplications == (4 * 64 + 2 * 16) * 2 * 8);
  CHECK(scores.products <= 3);
  CHECK(scores.launches == 0);
}

TEST_CASE("many small products that are not aligned are staged, and take one call for each size") {
  Ints sequence_lengths;
  for (int i = 0; i < 200; ++i) sequence_lengths.push_back(i * i % 7 == 1 ? 3 : 2);
  const auto x = to<Cuda>(frames(sequence_lengths, 3));
  CHECK(record_of([&] { dot<Channel>(x, rename<Time, Key>(x)); }).products == 2);
}

TEST_CASE("the failure of any call of CUDA or cuBLAS is reported") {
  const auto x = frames({9, 3, 4, 7, 5, 8, 6}, 4);
  const Stream stream;
  const auto work = [&] {
    const auto y = to<Cuda>(x);
    const CudaScope scope{0, stream};
    const nn::Linear<Channel, Column, float, Cuda> layer(
        ones<float, Cuda>(Shape<Channel, Column>{x.shape(), Size<Column>{4}}));
    dot<Channel>(y, rename<Time, Key>(y));
    to_vector(last<Time>(layer(y)));
  };
  int failures = 0;
  for (;; ++failures) {
    emulator::settings().failing_call = failures + 1;
    const std::string message = message_of<CudaError>([&] { work(), cuda_synchronize(); });
    if (std::exchange(emulator::settings().failing_call, 0) > 0) break;
    CHECK_MESSAGE(message.find(" failed: ") != std::string::npos, "call ", failures + 1);
    cuda_synchronize();
  }
  CHECK(failures > 100);
}

TEST_CASE("division by multiplication is exact up to 2^63") {
  namespace cuda = detail::kernels::cuda;
  for (const std::int64_t divisor :
       Ints{1, 2, 3, 7, 384, 641, (1LL << 31) - 1, 1LL << 32, (1LL << 40) + 1, INT64_MAX}) {
    for (const std::int64_t number :
         Ints{0, divisor - 1, divisor, (1LL << 32) + 5, INT64_MAX / divisor * divisor - 1, INT64_MAX}) {
      CHECK(cuda::quotient(number, cuda::divisor_of(divisor)) == number / divisor);
    }
  }
}

TEST_SUITE_END();
