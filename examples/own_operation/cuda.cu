// Runs the operation on a GPU.
#include <axial/cuda.cuh>

#include "check.hpp"

namespace tagging {

template <class Work>
__global__ void one_thread_each(std::int64_t count, Work work) {
  const std::int64_t b = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (b < count) work(Index<Batch>{b});
}

template <class Work>
void for_each_sequence(Cuda /*space*/, std::int64_t count, const Work& work) {
  if (count == 0) return;
  const auto kernel = one_thread_each<Work>;
  kernel<<<static_cast<unsigned>((count + 63) / 64), 64, 0, cuda_stream()>>>(count, work);
  if (const cudaError_t status = cudaGetLastError()) throw CudaError(cudaGetErrorString(status));
}

}  // namespace tagging

int main() try { return tagging::check<axial::Cuda>(); } catch (const axial::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
