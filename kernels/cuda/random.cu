// Random values and dropout masks, from the same bits as on the host.
#include <axial/backend/cuda/compiled.hpp>
#include <axial/backend/cuda/loops.cuh>
#include <axial/backend/random.hpp>
#include <cmath>

namespace axial::detail::kernels::cuda {
namespace {

/// The Box-Muller transform, in the precision of the result.
template <class Real>
AXIAL_DEVICE void normal_pair(double first, double second, Real& left, Real& right) {
  Real radius;
  if constexpr (std::is_same_v<Real, double>) {
    radius = std::sqrt(-2 * std::log(1 - first));
    sincospi(2 * second, &right, &left);
  } else {
    // A float has the digits of only the smaller of `first` and `1 - first`.
    radius = std::sqrt(
        -2 * (first < 0.5 ? std::log1p(static_cast<float>(-first)) : std::log(static_cast<float>(1 - first))));
    sincospif(static_cast<float>(2 * second), &right, &left);
  }
  left *= radius;
  right *= radius;
}

template <class T>
__global__ void AXIAL_BLOCK_SIZE(block_size) draw_kernel(const __grid_constant__ Draw call, std::int64_t first_block) {
  constexpr int width = widest<T>;
  const std::int64_t first = ((first_block + blockIdx.x) * block_size + thread_number()) * width;
  if (first >= call.count) return;
  Pack<T, width> pack;
  AXIAL_UNROLL
  for (int i = 0; i < width; i += 2) {
    const double shares[] = {uniform_at(call.seed, first + i), uniform_at(call.seed, first + i + 1)};
    if (call.is_normal) {
      Computed<T> left;
      Computed<T> right;
      normal_pair(shares[0], shares[1], left, right);
      pack.lanes[i] = static_cast<T>(left);
      pack.lanes[i + 1] = static_cast<T>(right);
    } else {
      pack.lanes[i] = uniform_between<T>(call.low, call.high, shares[0]);
      pack.lanes[i + 1] = uniform_between<T>(call.low, call.high, shares[1]);
    }
  }
  store_pack(static_cast<T*>(call.out) + first, 1, (1U << smaller<std::int64_t>(call.count - first, width)) - 1, pack);
}

struct MaskJob {
  DrawMask call;
  Divisor sizes[max_rank];
};

__global__ void AXIAL_BLOCK_SIZE(block_size)
    mask_kernel(const __grid_constant__ MaskJob job, std::int64_t first_block) {
  const std::int64_t index = (first_block + blockIdx.x) * block_size + thread_number();
  if (index >= job.call.count) return;
  std::uint64_t total = job.call.seed;
  std::int64_t digits = index;
  for (int axis = job.call.rank - 1; axis >= 0; --axis) {
    const std::int64_t rest = quotient(digits, job.sizes[axis]);
    total += bits_at(job.call.axis_seeds[axis], digits - rest * job.sizes[axis].value);
    digits = rest;
  }
  job.call.out[index] = uniform_at(total, 0) >= job.call.rate;
}

}  // namespace

void run(const Draw& call) {
  with_float(call.type, [&](auto zero) {
    launch(draw_kernel<decltype(zero)>, call, divide_up(call.count, widest<decltype(zero)> * block_size));
  });
}

void run(const DrawMask& call) {
  MaskJob job{call, {}};
  for (int axis = 0; axis < call.rank; ++axis) job.sizes[axis] = divisor_of(call.sizes[axis]);
  launch(mask_kernel, job, divide_up(call.count, block_size));
}

}  // namespace axial::detail::kernels::cuda
