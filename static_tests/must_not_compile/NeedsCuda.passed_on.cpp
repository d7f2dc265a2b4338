// Only the first of many operations on Cuda tensors is reported.
// shows: Cuda
#include <axial/io.hpp>
#include <axial/nn.hpp>
#include <iostream>

#include "axes.hpp"

#ifndef FIXED
using Space = Cuda;
#else
using Space = Host;
#endif

void example(const Data<Batch, Time, Hidden>& host, Tensor<float, Space, Batch, Time, Hidden>& x,
             const Tensor<float, Space, Vocab, Hidden>& weight, const SafeTensors& file) {
  x = to<Space>(host);  // mistake
  auto copy = x;
  copy += x;
  const Tensor<float, Space, Batch> empty;
  std::cout << x << x.span().size<Time>() << to_vector(x)[0] << item(sum<AllAxes>(x));
  copy_move_axis<Time, 0>(x).copy_as_batch_major();
  copy_compatible_to(x.copy_as_time_major(), x);
  eval(lazy(x) * 2 + softmax<Time>(x));
  dot<Hidden>(x, file.load<Tensor<float, Space, Hidden>>("name"));
  gather(weight, argmax<Vocab>(nn::Linear<Hidden, Vocab, float, Space>(weight)(x)));
  zeros_like(x) + random_normal<float, Space>(x.shape(), 1);
  iota<Time>(x);
  lengths_tensor<Time>(x);
  sequence_mask<Time>(x);
}
