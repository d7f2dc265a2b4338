// A decoding step that is captured once, and replayed with one launch for each token as its cache grows.
#include <axial/cuda.cuh>
#include <axial/nn.hpp>
#include <iostream>
using namespace axial;

struct Depth : Static<2> {};
using Token = Tensor<float, Cuda, Batch, Time, Depth>;

int main() try {
  const Shape<Batch, Time, Depth> shape{Size<Batch>{1}, Size<Time>{1}};
  nn::KvCache<float, Cuda, Batch, Time, Depth> cache({Size<Batch>{1}, Size<Time>{100}});
  const auto decode = [&](const Token& x) {
    const auto turned = rope<Time, Depth>(x, RopePairs::halves, cache.lengths_tensor());
    cache.append(turned, x);
    return cache.attend<Depth>(turned);
  };
  auto step = cuda_capture(decode, zeros<float, Cuda>(shape));
  for (const float value : {1.0F, 2.0F, 3.0F}) std::cout << step(full<float, Cuda>(shape, value)) << '\n';
} catch (const Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
