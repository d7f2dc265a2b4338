// How many calls of CUDA and its libraries an operation takes.
#include <axial/reflect.hpp>

#include "decoder.cuh"
#include "support/cuda/emulated.cuh"

TEST_SUITE_BEGIN("calls");

namespace {

template <class T>
nn::Linear<Channel, Column, T, Cuda> biased_layer(int inputs, int outputs) {
  const Shape<Column, Channel> shape{Size<Column>{outputs}, Size<Channel>{inputs}};
  return {to<Cuda>(sample<T>(shape, 2)), to<Cuda>(sample<T>(Shape<Column>{shape}, 3))};
}

}  // namespace

TEST_CASE("a layer is one call of cuBLASLt, and one more pass for an activation that it lacks") {
  using nn::Activation;
  const auto layer = biased_layer<BFloat16>(16, 8);
  const auto x = to<Cuda>(frames<BFloat16>({20, 20}, 16));
  for (const Activation activation :
       {Activation::none, Activation::relu, Activation::gelu_tanh, Activation::gelu, Activation::silu}) {
    const emulator::Record record = record_of([&] { layer(x, activation); });
    CHECK(record.products == 1);
    CHECK(all_launches(record) == (activation == Activation::gelu || activation == Activation::silu ? 2 : 1));
  }
  const auto expected = numbers_of(to_vector(layer(x, Activation::relu)));
  const Emulating without_kernels(&emulator::Settings::lacks_library_kernels);
  CHECK(first_difference(numbers_of(to_vector(layer(x, Activation::relu))), expected, tolerance_of<BFloat16>) == "");
}

TEST_CASE("a layer on a few rows is one kernel of our own") {
  const auto layer = biased_layer<BFloat16>(16, 8);
  const auto x = to<Cuda>(frames<BFloat16>({1, 1, 1}, 16));
  const emulator::Record record = record_of([&] { layer(x, nn::Activation::gelu); });
  CHECK(record.launches == 1);
  CHECK(all_launches(record) + record.uploads == 1);
}

TEST_CASE("floats are rounded to TF32 only on request") {
  const auto layer = biased_layer<float>(16, 8);
  const auto x = to<Cuda>(frames({20, 20}, 16));
  const auto weight = to<Cuda>(sample(Shape<Column, Channel, Depth>{x.shape(), Size<Column>{7}}, 2));
  const auto work = [&] {
    layer(x);
    dot<Channel>(x, rename<Time, Key>(x));
    conv<Channel, Sliding<Time, Depth, 1, SamePadding>>(x, weight);
  };
  CHECK(record_of(work).rounded == 0);
  const CudaAllowTf32 allowed;
  CHECK(record_of(work).rounded == 3);
}

TEST_CASE("a convolution goes to cuDNN if its layout allows, and a depthwise one is one kernel") {
  const auto x = to<Cuda>(frames({20, 20}, 16));
  const auto weight = to<Cuda>(sample(Shape<Column, Depth, Channel>{x.shape(), Size<Column>{7}}, 2));
  const auto convolve = [&](const auto& input) {
    return conv<Channel, Sliding<Time, Depth, 1, SamePadding>>(input, weight);
  };
  const emulator::Record record = record_of([&] { convolve(x); });
  CHECK(record.convolutions == 1);
  CHECK(all_launches(record) + record.uploads == 1);
  CHECK(record_of([&] { convolve(with_lengths<Time>(x, {20, 3})); }).convolutions == 0);

  const auto taps = to<Cuda>(sample(Shape<Channel, Depth>{x.shape()}, 2));
  CHECK(all_launches(record_of([&] { conv<Sliding<Time, Depth, 1, SamePadding>>(x, taps); })) == 1);
  CHECK(all_launches(record_of([&] { avg_pool<Windowed<Time, 3, 2, SamePadding>>(x); })) == 1);

  const auto expected = to<Host>(convolve(x));
  const Emulating without_kernels(&emulator::Settings::lacks_library_kernels);
  const auto other = to<Cuda>(frames({20}, 16));
  CHECK(record_of([&] { convolve(other); }).convolutions == 0);
  CHECK(step_difference(convolve(x), expected) == "");
}

TEST_CASE("rope and append are one launch each, and truncate is none") {
  auto cache = step_cache<Cuda>(2, 9);
  const auto x = to<Cuda>(step_input({1, 1}, 1));
  const auto check = [](int launches, auto work) {
    const emulator::Record record = record_of(work);
    CHECK(all_launches(record) == launches);
    CHECK(record.uploads + record.waits == 0);
  };
  check(1, [&] { rope<Time, Turned>(x, RopePairs::halves, 7); });
  check(1, [&] { cache.append(x, x); });
  // The other two are attention, and the copy of the lengths.
  check(4, [&] { decode_step(x, cache); });
  check(0, [&] { cache.truncate(1); });
  check(1, [&] { cache.append(x, x); });
}

TEST_CASE("a recurrent step is a product and one kernel") {
  nn::Lstm<Channel, Depth, float, Cuda> layer;
  randomize_parameters(layer, 1, 0.7, Shape<Channel>{Size<Channel>{4}});
  const auto launches = [&](std::int64_t steps) {
    const auto x = to<Cuda>(frames({steps, 3, steps, steps, steps, steps}, 4));
    return all_launches(record_of([&] { layer(x); }));
  };
  CHECK(launches(30) - launches(20) == 2 * 10);
}

TEST_CASE("random values and dropout upload nothing") {
  const auto x = to<Cuda>(frames({20, 20}, 16));
  const emulator::Record record = record_of([&] { random_normal<float, Cuda>(x.shape(), 1), dropout(x, 0.5, 1); });
  CHECK(record.uploads + record.waits == 0);
}

TEST_CASE("ids are checked with one wait, or with none if that is deferred") {
  const auto x = to<Cuda>(line<float>({1, 2}));
  const auto ids = to<Cuda>(zeros<Index<Row>>(rows(3)));
  CHECK(record_of([&] { gather(x, ids); }).waits == 1);
  const CudaDeferredChecks deferred;
  CHECK(record_of([&] { gather(x, ids); }).waits == 0);
}

TEST_SUITE_END();
