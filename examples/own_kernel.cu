// A kernel of your own, between Axial's operations: a moving average that restarts with each sequence.
#include <axial/cuda.cuh>
#include <iostream>
using namespace axial;

struct Channel : Static<2> {};

// The spans differ in their order, which the names make up for. One block takes a sequence, and one thread a channel.
__global__ void smooth(Span<float, Time, Batch, Channel> out, Span<const float, Batch, Time, Channel> x, float rate) {
  const Index<Batch> b{blockIdx.x};
  const Index<Channel> c{threadIdx.x};
  float average = 0;
  for (const auto t : x.indices<Time>(b)) {
    average += rate * (x(b, t, c) - average);
    out(b, t, c) = average;
  }
}

int main() {
  try {
    const Shape<Batch, Time, Channel> shape{Size<Batch>{2}, Lengths<Time>{3, 1}};
    const auto x = from_values<float, Cuda>(shape, {8, 0, 8, 4, 8, 4, 2, 6, 0, 0, 0, 0});
    auto out = zeros<float, Cuda>(copy_as_time_major(shape));
    const auto blocks = static_cast<unsigned>(size<Batch>(x));
    smooth<<<blocks, static_size_v<Channel>, 0, cuda_stream()>>>(out.span(), x.span(), 0.5F);
    if (const cudaError_t status = cudaGetLastError()) throw CudaError(cudaGetErrorString(status));
    std::cout << last<Time>(out) << '\n';
  } catch (const CudaError& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
