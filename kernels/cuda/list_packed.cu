// The offsets by which sequences are packed and unpacked, from their lengths on the device.
#include <axial/backend/cuda/binary_search.cuh>
#include <axial/backend/cuda/compiled.hpp>
#include <axial/backend/cuda/loops.cuh>

namespace axial::detail::kernels::cuda {
namespace {

struct ListJob {
  ListPacked call;
  const std::int64_t* starts;
  Divisor padded_size;
};

__global__ void AXIAL_BLOCK_SIZE(block_size)
    list_kernel(const __grid_constant__ ListJob job, std::int64_t first_block) {
  const ListPacked& call = job.call;
  const std::int64_t index = (first_block + blockIdx.x) * block_size + thread_number();
  if (index >= call.count) return;
  if (call.packs) {
    const std::int64_t sequence = sequence_holding(index, job.starts, call.sequences);
    call.out[index] = call.origin + sequence * call.outer_stride + (index - job.starts[sequence]) * call.inner_stride;
  } else {
    const std::int64_t sequence = quotient(index, job.padded_size);
    call.out[index] = job.starts[sequence] + index - sequence * call.padded_size;
  }
}

}  // namespace

void run(const ListPacked& call, const std::int64_t* lengths) {
  launch(list_kernel, {call, lengths + call.sequences, divisor_of(call.padded_size)},
         divide_up(call.count, block_size));
}

}  // namespace axial::detail::kernels::cuda
