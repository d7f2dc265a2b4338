// The host has kernels for what other spaces compose from gathers and maps. Each is held to that composition.
#include "mirror.hpp"
#include "support/reference.hpp"

TEST_SUITE_BEGIN("image kernels");

namespace image_kernels {

using Frames = Shape<Batch, Time, Channel>;

template <class Operation, class... Xs>
std::string disagreement(const Operation& operation, const Xs&... xs) {
  return mismatch(operation(xs...), table(to<Host>(operation(to<Mirror>(xs)...))));
}

TEST_CASE("resizing takes entries of any width, along any axis") {
  const auto along_time = [](const auto& x) { return resize_by<Time>(x, Bilinear{}, 1.7); };
  const auto along_channels = [](const auto& x) { return resize(x, Bilinear{}, Size<Channel>{4}); };
  for (const int channels : {1, 2, 3, 5, 19}) {
    const auto x = sample(Frames{batch_of({11, 0, 1, 11}), Size<Channel>{channels}}, 1);
    const auto channels_first = copy_move_axis<Channel, 1>(x);
    CHECK(disagreement(along_time, x) == "");
    CHECK(disagreement(along_channels, channels_first) == "");
    const auto expected = table(along_time(x));
    CHECK(table(along_time(channels_first)) == expected);
    CHECK(table(along_time(transpose<Batch, Time, Channel>(channels_first))) == expected);
  }
}

TEST_CASE("a long line is resized in parts") {
  const auto x = from_values(grid(2, 3), {0, 0, 0, 1, 2, 4});
  const auto y = resize(x, Bilinear{Grid::align_corners}, Size<Row>{65537});
  Floats expected;
  for (int i = 0; i <= 65536; ++i) {
    for (const float last : {1.0F, 2.0F, 4.0F}) expected.push_back(static_cast<float>(i) / 65536 * last);
  }
  CHECK((to_vector(y) == expected));
}

TEST_CASE("a warp moves whole pixels or single elements, within each image") {
  const Shape<Batch, Time, Column> pixels{batch_of({4, 0, 2}), Size<Column>{3}};
  const auto image = sample(Shape<Batch, Time, Column, Heads>{pixels}, 1);
  const auto warp = [](const auto& x, const auto& flow) { return dense_image_warp<Time, Column>(x, flow, flow); };
  CHECK(disagreement(warp, image, sample(pixels, 2)) == "");
  CHECK(disagreement(warp, image, sample(image.shape(), 3)) == "");
}

TEST_CASE("a coordinate of NaN gives NaN, and an infinite one the edge") {
  const Floats found = to_vector(interpolate_bilinear<Row, Column>(
      from_values(grid(2, 2), {1, 2, 3, 4}), from_values(Shape<Depth>{}, {junk, inf, -inf}), ones(Shape<Depth>{})));
  CHECK((std::isnan(found[0]) && found[1] == 4 && found[2] == 2));
}

TEST_CASE("a range may lie anywhere around a sequence") {
  const auto x = sample(Frames{batch_of({3, 0, 1}), Size<Channel>{2}}, 1);
  for (const int begin : {-3, -1, 0, 2, 3})
    CHECK(disagreement([&](const auto& y) { return slice_pad_zeros<Time>(y, begin, begin + 3); }, x) == "");
}

TEST_CASE("a transposed convolution of many channels adds the taps that land on each pixel") {
  const auto x = sample(Shape<Batch, Time, Column, Heads>{batch_of({3, 0, 1}), Size<Column>{2}}, 1);
  const auto weight = sample(Shape<Heads, Depth, Prime<Depth>, Channel>{Size<Channel>{17}}, 2);
  const auto spread = [](const auto& y, const auto& w) {
    return conv_transpose<Heads, Sliding<Time, Depth, 2, Padding<1, -2>>,
                          Sliding<Column, Prime<Depth>, 3, ValidPadding, 2>>(y, w);
  };
  CHECK(disagreement(spread, x, weight) == "");
}

TEST_CASE("a depthwise convolution starts from its bias, and a NaN wins in a pool") {
  const auto x = from_values(Shape<Row, Heads>{rows(3)}, {1, 10, 2, 20, junk, 30});
  const auto y =
      conv<Sliding<Row, Prime<Heads>>>(x, ones(Shape<Heads, Prime<Heads>>{}), from_values(Shape<Heads>{}, {100, 200}));
  const Floats sums = to_vector(y);
  CHECK((sums[0] == 103 && sums[1] == 230 && std::isnan(sums[2]) && sums[3] == 250));
  const Floats peaks = to_vector(max_pool<Windowed<Row, 3, 1, Padding<0, 1>>>(x));
  CHECK((std::isnan(peaks[0]) && peaks[1] == 30 && std::isnan(peaks[2]) && peaks[3] == 30));
}

}  // namespace image_kernels

TEST_SUITE_END();
