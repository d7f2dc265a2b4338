// Convolutions that cuDNN can take, and the direct kernel for depthwise ones and pools.
#include "support/cuda/compare.cuh"

TEST_SUITE_BEGIN("window");

namespace {

struct Maps : Static<5> {};
struct Plane : Static<8> {};
using Down = Sliding<Row, Depth, 2, Padding<1, 1>>;
using Across = Sliding<Column, Heads, 1, Padding<0, 0>, 3>;
using Images = Shape<Batch, Row, Column, Plane>;

Images images(int height, int width) { return {Size<Batch>{2}, grid(height, width)}; }

}  // namespace

TEST_CASE("a convolution of images, with cuDNN where there is one and without it") {
  const auto convolve = OF_AB(conv<Plane, Down, Across>(a, b));
  const auto weight = sample(Shape<Maps, Plane, Depth, Heads>{}, 2);
  for (const bool avoids_cudnn : {false, true}) {
    const detail::Preferring<&detail::kernels::cuda::Preferences::avoids_cudnn> preference{avoids_cudnn};
    for (const int height : {0, 1, 7}) {
      CHECK_SAME(convolve, sample(images(height, 9), 1), weight);
      CHECK_SAME(convolve, copy_move_axis<Plane, 1>(sample(images(height, 9), 1)), weight);
    }
  }
}

TEST_CASE("depthwise convolutions") {
  const auto convolve = OF_AB(conv<Down, Across>(a, b));
  CHECK_SAME(convolve, sample<BFloat16>(images(7, 9), 1), sample<BFloat16>(Shape<Depth, Heads, Plane>{}, 2));
  CHECK_SAME(convolve, copy_move_axis<Plane, 1>(sample(images(6, 4), 1)), sample(Shape<Plane, Depth, Heads>{}, 2));
  for (const int channels : {0, 5, 8}) {
    const auto x = frames({9, 0, 4, 1}, channels);
    CHECK_SAME(OF_AB(conv<Sliding<Time, Depth, 1, SamePadding>>(a, b)), x, sample(Shape<Channel, Depth>{x.shape()}, 2));
  }
}

TEST_CASE("pools skip the margins and the padding, and keep NaN") {
  auto x = sample<Half>(images(7, 5), 1);
  x.data()[100] = Half(junk);
  CHECK_SAME(OF_A(max_pool<Windowed<Row, 3, 2, Padding<1, 1>>, Windowed<Column, 2, 2>>(a)), x);
  for (const PoolCount count : {PoolCount::valid, PoolCount::window})
    CHECK_SAME([=](const auto& a) { return avg_pool<Windowed<Time, 3, 2, SamePadding>>(a, count); },
               frames({9, 0, 4}, 8));
}

TEST_SUITE_END();
