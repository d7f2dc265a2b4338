// Windows whose axis has one name in the input and in the result.
#include "support/cuda/compare.cuh"
#ifdef AXIAL_EMULATED
#include "support/cuda/emulated.cuh"
#endif

TEST_SUITE_BEGIN("window");

TEST_CASE("windows that keep the size agree with the host") {
  const auto x = frames({9, 0, 4, 1}, 8);
  const auto weight = sample(Shape<Column, Depth, Channel>{x.shape(), Size<Column>{7}}, 2);
  const auto convolve = OF_AB(conv<Channel, SlidingSame<Time, Depth>>(a, b));
  CHECK_SAME(convolve, x, weight);
  CHECK_SAME(convolve, frames({9, 9}, 8), weight);
  CHECK_SAME(OF_AB(conv<SlidingCausal<Time, Depth, 2>>(a, b)), x, sample(Shape<Channel, Depth>{x.shape()}, 2));
}

#ifdef AXIAL_EMULATED
TEST_CASE("a convolution that keeps the size is one call of cuDNN") {
  const auto x = to<Cuda>(frames({20, 20}, 16));
  const auto weight = to<Cuda>(sample(Shape<Column, Depth, Channel>{x.shape(), Size<Column>{7}}, 2));
  const emulator::Record record = record_of([&] { conv<Channel, SlidingSame<Time, Depth>>(x, weight); });
  CHECK(record.convolutions == 1);
  CHECK(all_launches(record) + record.uploads == 1);
}

TEST_CASE("a window that keeps the size uploads no lengths again") {
  const auto x = to<Cuda>(frames({9, 0, 4, 1}, 8));
  const auto taps = to<Cuda>(sample(Shape<Channel, Depth>{x.shape()}, 2));
  const auto convolve = [&] { conv<SlidingCausal<Time, Depth, 2>>(x, taps); };
  convolve();
  const emulator::Record record = record_of(convolve);
  CHECK(all_launches(record) == 1);
  CHECK(record.uploads == 0);
}
#endif

TEST_SUITE_END();
