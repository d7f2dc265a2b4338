#include <axial/grad/optimizers.hpp>
#include <axial/reflect.hpp>

#include "support/cuda/compare.cuh"
#ifdef AXIAL_EMULATED
#include "support/cuda/emulated.cuh"
#endif

TEST_SUITE_BEGIN("optimisers");

TEST_CASE("clipping and AdamW go on from the host's state, agree with the host, and wait for nothing") {
  using Layer = nn::Linear<Column, Row>;
  Layer layer(sample(grid(5, 7), 1), sample(rows(5), 2));
  Layer gradient(sample(grid(5, 7), 3), sample(rows(5), 4));
  optim::AdamW optimizer(layer, {0.1});
  optimizer.step(layer, Layer(sample(grid(5, 7), 5)));

  auto device_layer = to<Cuda>(layer);
  auto device_gradient = to<Cuda>(gradient);
  auto device_optimizer = to<Cuda>(optimizer);
  Tensor<float, Cuda> norm;
  const auto step = [&] {
    norm = clip_by_global_norm(device_gradient, 0.5);
    device_optimizer.step(device_layer, device_gradient);
  };
#ifdef AXIAL_EMULATED
  CHECK(record_of(step).waits == 0);
#else
  step();
#endif
  CHECK(item(norm) == doctest::Approx(item(clip_by_global_norm(gradient, 0.5))));
  optimizer.step(layer, gradient);
  CHECK(mismatch(to<Host>(device_layer.weight()), table(layer.weight())) == "");
  CHECK(mismatch(to<Host>(device_layer.bias()), table(layer.bias())) == "");

  const auto capture = [&](const Tensor<float, Cuda>& x) {
    device_optimizer.step(device_layer, device_gradient);
    return x + 1;
  };
  CHECK(message_of<CudaError>([&] { cuda_capture(capture, norm); }) ==
        "AdamW: this happens on the host, so no replay would repeat it. Take the step outside the captured function.");
}

TEST_SUITE_END();
