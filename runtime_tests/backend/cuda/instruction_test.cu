// The emulator's tensor cores, against the layouts in the PTX manual.
#include "support/cuda/emulated.cuh"

TEST_SUITE_BEGIN("instruction");

namespace {

namespace ptx = detail::kernels::cuda;

float left_entry(unsigned row, unsigned k) { return static_cast<float>((row * 3 + k * 5) % 7); }
float right_entry(unsigned k, unsigned column) { return static_cast<float>((k * 2 + column * column) % 5); }

/// A lane is in the group `lane / 4`, and has pairs of entries from `2 * (lane % 4)` on.
__global__ void multiply_fragments(float* out) {
  const unsigned group = threadIdx.x / 4;
  const unsigned first = threadIdx.x % 4 * 2;
  const auto left = [&](unsigned row, unsigned k) {
    return ptx::rounded_pair<Half>(left_entry(row, k), left_entry(row, k + 1));
  };
  const auto right = [&](unsigned k) {
    return ptx::rounded_pair<Half>(right_entry(k, group), right_entry(k + 1, group));
  };
  const std::uint32_t a[4] = {left(group, first), left(group + 8, first), left(group, first + 8),
                              left(group + 8, first + 8)};
  float c[4] = {};
  ptx::warp_multiply<Half>(c, a, right(first), right(first + 8));
  for (unsigned i = 0; i < 4; ++i) out[(group + i / 2 * 8) * 8 + first + i % 2] = c[i];
}

__global__ void copy_and_read(float* out, const float* in, bool waits) {
  ptx::copy_async(ptx::shared_address(ptx::dynamic_shared()), in, true);
  if (waits) ptx::await_copies();
  *out = *reinterpret_cast<const float*>(ptx::dynamic_shared());
}

/// Multiplies tiles of ones, and leaves out the step with the number `skipped`.
__global__ void multiply_ones(float* out, const Half* in, int skipped) {
  const std::uint32_t start = ptx::shared_address(ptx::dynamic_shared());
  for (unsigned chunk = threadIdx.x; chunk < 64 * 8; chunk += blockDim.x) ptx::copy_async(start + chunk * 16, in, true);
  ptx::await_copies();
  if (skipped != 1) ptx::publish_copies();
  __syncthreads();
  const std::uint64_t tile = ptx::SwizzledTile<64>{start}.describe(0, 0, false);
  float c[8][4] = {};
  if (skipped != 2) ptx::begin_products();
  ptx::group_multiply<Half>(c, tile, tile, false);
  if (skipped != 3) ptx::commit_products();
  if (skipped != 4) ptx::await_products();
  *out = c[7][3];
}

}  // namespace

TEST_CASE("mma.sync multiplies its fragments, from sm_80 on") {
  auto out = zeros<float, Cuda>(grid(16, 8));
  multiply_fragments<<<1, 32>>>(out.data());
  Floats expected(128);
  for (unsigned i = 0; i < 128 * 16; ++i)
    expected[i / 16] += left_entry(i / 128, i % 16) * right_entry(i % 16, i / 16 % 8);
  CHECK(to_vector(out) == expected);

  const CudaScope scope{2};
  auto old = zeros<float, Cuda>(grid(16, 8));
  multiply_fragments<<<1, 32>>>(old.data());
  CHECK_THROWS_AS(cuda_synchronize(), CudaError);
}

TEST_CASE("an asynchronous copy has no effect until its thread waits") {
  const auto in = ones<float, Cuda>(rows(4));
  auto out = zeros<float, Cuda>(Shape<>{});
  for (const bool waits : {true, false}) {
    copy_and_read<<<1, 1, 16>>>(out.data(), in.data(), waits);
    CHECK((item(out) == 1) == waits);
  }
}

TEST_CASE("wgmma needs each of its fences") {
  const auto in = ones<Half, Cuda>(rows(8));
  auto out = zeros<float, Cuda>(Shape<>{});
  for (int skipped = 0; skipped <= 4; ++skipped) {
    multiply_ones<<<1, 128, 8192>>>(out.data(), in.data(), skipped);
    float found = 0;
    message_of<CudaError>([&] { found = item(out); });
    CHECK((found == 16) == (skipped == 0));
  }
}

TEST_SUITE_END();
