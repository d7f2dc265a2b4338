#include <axial/cuda.cuh>
#include <axial/nn.hpp>
#include <iostream>

using namespace axial;

int main() {
  // It gives the same with a GPU and without one.
  try {
    const nn::Linear<Feature<2>, Feature<1>, float, Cuda> layer(ones<float, Cuda>(Shape<Feature<1>, Feature<2>>{}));
    std::cout << (to_vector(layer(ones<float, Cuda>(Shape<Feature<2>>{})))[0] == 2 ? "linked" : "wrong") << '\n';
  } catch (const CudaError& error) {
    std::cout << (cuda_device_count() == 0 ? "linked" : error.what()) << '\n';
  }
}
