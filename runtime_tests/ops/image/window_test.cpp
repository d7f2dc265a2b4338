#include <axial/nn.hpp>

#include "support/reference.hpp"

TEST_SUITE_BEGIN("window");

namespace {

const Data<Depth> box = ones(Shape<Depth>{});

bool is_near(const Floats& found, const Floats& expected) {
  return std::equal(found.begin(), found.end(), expected.begin(), expected.end(),
                    [](float a, float b) { return reference::is_close(a, b, 1e-5); });
}

}  // namespace

TEST_CASE("a window ends with its own sequence") {
  const auto x = from_values(Shape<Batch, Time>{batch_of({2}), Size<Time>{2}}, {1, 2});
  using Same = Sliding<Time, Depth, 1, SamePadding>;
  CHECK(to_vector(conv<Same>(x, box)) == Floats{3, 3});
  CHECK(to_vector(conv<Same>(from_values(batch_of({2, 3}), {1, 2, junk, 1, 1, 1}), box)) == Floats{3, 3, 0, 2, 3, 2});
  CHECK(to_vector(windowed_nd<Same>(x)) == Floats{0, 1, 2, 1, 2, 0});
  CHECK(to_vector(windowed_nd<Sliding<Time, Heads, 1, SamePadding>>(x)) == Floats{1, 2, 2, 0});
}

TEST_CASE("a window that keeps the size keeps the name and the lengths of its axis") {
  const auto x = from_values(batch_of({4, 0, 2}), {1, 2, 3, 4, junk, junk, junk, junk, 5, 6, junk, junk});
  const auto digits = from_values(Shape<Depth>{}, {100, 10, 1});
  const Data<Batch, Time> centred = conv<SlidingSame<Time, Depth>>(x, digits);
  CHECK(centred.shape() == x.shape());
  CHECK(to_vector(centred) == Floats{12, 123, 234, 340, 0, 0, 0, 0, 56, 560, 0, 0});
  CHECK(to_vector(x + conv<SlidingCausal<Time, Depth>>(x, digits)) ==
        Floats{2, 14, 126, 238, 0, 0, 0, 0, 10, 62, 0, 0});
  CHECK(to_vector(conv<SlidingSame<Time, Depth, 2>>(x, digits)) == Floats{13, 24, 130, 240, 0, 0, 0, 0, 50, 60, 0, 0});
  CHECK(to_vector(conv<SlidingCausal<Time, Depth, 2>>(x, digits)) == Floats{1, 2, 13, 24, 0, 0, 0, 0, 5, 6, 0, 0});
  CHECK(to_vector(conv<SlidingSame<Time, Depth>>(zeros(batch_of({0, 0})), digits)).empty());
}

TEST_CASE("all that takes a window takes one that keeps the size") {
  const auto x = from_values(batch_of({3, 1}), {4, -2, 1, -5, junk, junk});
  using Past = SlidingCausal<Time, Heads>;
  const Data<Batch, Time, Heads> pairs = windowed_nd<SlidingSame<Time, Heads>>(x);
  CHECK(to_vector(pairs) == Floats{4, -2, -2, 1, 1, 0, -5, 0, 0, 0, 0, 0});
  const Data<Batch, Time> peaks = max_pool<Past>(x);
  CHECK(to_vector(peaks) == Floats{4, 4, 1, -5, 0, 0});
  CHECK(to_vector(avg_pool<Past>(x)) == Floats{4, 1, -0.5, -5, 0, 0});
  CHECK(to_vector(avg_pool<Past>(x, PoolCount::window)) == Floats{2, 1, -0.5, -2.5, 0, 0});
  // Entry t spreads 10 times itself to t - 1, and itself to t.
  const Data<Batch, Time> spread = conv_transpose<Past>(x, from_values(Shape<Heads>{}, {10, 1}));
  CHECK(to_vector(spread) == Floats{-16, 8, 1, -5, 0, 0});
}

TEST_CASE("a residual block needs no rename") {
  // Each channel takes the other one's upper neighbour, and ten times its own pixel.
  const auto weight =
      from_values(Shape<Heads, Prime<Heads>, Depth, Feature<1>>{}, {0, 10, 0, 1, 0, 0, 1, 0, 0, 0, 10, 0});
  const auto x = from_values(Shape<Heads, Row, Column>{grid(2, 1)}, {1, 2, 3, 4});
  const Data<Heads, Row, Column> y = conv<Heads, SlidingSame<Row, Depth>, SlidingSame<Column, Feature<1>>>(x, weight);
  CHECK(to_vector(x + y) == Floats{11, 25, 33, 45});
}

TEST_CASE("the left padding does not depend on the padded size") {
  using Strided = Sliding<Time, Depth, 2, SamePadding>;
  CHECK(to_vector(conv<Strided>(from_values(batch_of({3}), {1, 2, 3}), box)) == Floats{3, 5});
  CHECK(to_vector(conv<Strided>(from_values(batch_of({3, 4}), {1, 2, 3, junk, 1, 1, 1, 1}), box)) ==
        Floats{3, 5, 2, 3});
}

TEST_CASE("a sequence that is shorter than the window gives nothing") {
  const auto x = sample(batch_of({4, 7, 2}), 1);
  CHECK(lengths<Windowed<Time, 3, 2>>(conv<Sliding<Time, Depth, 2>>(x, box)) == Ints{1, 3, 0});
  CHECK(lengths<Windowed<Time, 3, 2>>(max_pool<Windowed<Time, 3, 2>>(x)) == Ints{1, 3, 0});
  for (const Ints& none : {Ints{}, Ints{0, 0}}) {
    const auto empty = zeros(batch_of(none));
    CHECK(to_vector(conv<Sliding<Time, Depth, 2>>(empty, box)).empty());
    CHECK(to_vector(avg_pool<Windowed<Time, 3, 2, SamePadding>>(empty)).empty());
    CHECK(to_vector(conv_transpose<Sliding<Time, Depth, 2, SamePadding>>(expand_dims<Feature<1>>(empty), box)).empty());
  }
}

TEST_CASE("a square weight, and other element types") {
  const auto x = from_values<int>(Shape<Row, Heads>{Size<Row>{2}}, {1, 2, 3, 4});
  const auto swap = from_values<int>(Shape<Heads, Prime<Heads>, Feature<1>>{}, {0, 1, 10, 0});
  const Tensor<int, Host, Windowed<Row, 1>, Heads> y = conv<Heads, Sliding<Row, Feature<1>>>(x, swap);
  CHECK(to_vector(y) == std::vector{2, 10, 4, 30});
  CHECK(to_vector(max_pool<Windowed<Row, 3, 1, SamePadding>>(-x)) == std::vector{-1, -2, -1, -2});
  CHECK(to_vector(cast<float>(conv<Sliding<Row, Depth>>(cast<Half>(line<float>({2048, 1, 1})), cast<Half>(box)))) ==
        Floats{2050});
  CHECK(message_of<ShapeError>([] {
          conv<Column, Sliding<Row, Depth>>(zeros(grid(4, 2)), zeros(Shape<Column, Depth>{Size<Column>{3}}));
        }) == "conv: the sizes of Column differ: 2 and 3");
}

TEST_CASE("slices from a position of each sequence") {
  const auto x = from_values(batch_of({3, 1, 0}), {1, 2, 3, 4, junk, junk, junk, junk, junk});
  CHECK(to_vector(slice_nd<Time, Depth>(x, from_values<int>(Shape<Batch>{x.shape()}, {1, -1, 0}))) ==
        Floats{2, 3, 0, 0, 4, 0, 0, 0, 0});
  CHECK(to_vector(slice_pad_zeros<Time>(x, -1, 2)) == Floats{0, 1, 2, 0, 4, 0, 0, 0, 0});
  CHECK(to_vector(slice_pad_zeros<Time>(zeros(batch_of({0})), 1, 3)) == Floats{0, 0});
  CHECK_THROWS_AS(slice_pad_zeros<Time>(x, 2, 1), IndexError);
}

TEST_CASE("unflatten_nd gives each sequence its own sizes") {
  const auto x = from_values(batch_of({6, 2}), {1, 2, 3, 4, 5, 6, 7, 8, junk, junk, junk, junk});
  CHECK(to_vector(unflatten_nd<Time, Target, Key>(x, Lengths<Target>{2, 2}, Lengths<Key>{3, 1})) ==
        Floats{1, 2, 3, 4, 5, 6, 7, 0, 0, 8, 0, 0});
  CHECK(message_of<ShapeError>([&] {
          unflatten_nd<Time, Target, Key>(x, Lengths<Target>{2, 2}, Lengths<Key>{3, 2});
        }) == "unflatten_nd: sequence 1 along Time has length 2, but its parts make 4");
}

TEST_CASE("sampling, warping and blurring images") {
  const auto image = from_values(grid(2, 3), {0, 1, 2, 10, 11, 12});
  const Shape<Depth> points;
  CHECK(
      is_near(to_vector(interpolate_bilinear<Row, Column>(
                  transpose<Column, Row>(image), from_values(points, {0.5, -3, 1}), from_values(points, {0.25, 1, 9}))),
              {5.25, 1, 12}));
  CHECK(is_near(to_vector(dense_image_warp<Row, Column>(image, zeros(Shape<>{}), full(Shape<>{}, 0.5))),
                {0, 0.5, 1.5, 10, 10.5, 11.5}));
  CHECK_THROWS_AS((interpolate_bilinear<Row, Column>(transpose<Column, Row>(zeros(grid(0, 3))), box, box)), IndexError);
  // The weights are e^-0.5, 1 and e^-0.5, over their sum.
  const float side = 0.27406862F;
  const float middle = 0.45186276F;
  CHECK(is_near(to_vector(gaussian_blur_2d<Row, Column>(from_values(grid(2, 2), {1, 0, 0, 0}), 1, 1)),
                {middle * middle, middle * side, middle * side, side * side}));
  CHECK(to_vector(gaussian_blur_2d<Row, Column>(zeros(grid(0, 2)))).empty());
  CHECK_THROWS_AS((gaussian_blur_2d<Row, Column>(image, 0)), Error);
}

TEST_CASE("positional encodings") {
  CHECK(is_near(to_vector(get_positional_encoding<Feature<5>>(iota<Row>(rows(2)), 1, 100)),
                {0, 0, 1, 1, 0, 0.84147098F, 0.00999983F, 0.54030231F, 0.99995F, 0}));
  CHECK(is_near(to_vector(get_positional_encoding(line<float>({1e6}), Size<Column>{2})), {-0.34999350F, 0.93675213F}));
}

TEST_CASE("rope turns halves or neighbours, from each sequence's offset") {
  const auto x = from_values(Shape<Batch, Time, Channel>{batch_of({1, 1}), Size<Channel>{4}}, {1, 2, 3, 4, 1, 2, 3, 4});
  const auto offsets = from_values<int>(Shape<Batch>{x.shape()}, {0, 1});
  // The angles are 1 and 0.1.
  CHECK(is_near(to_vector(rope<Time, Channel>(x, RopePairs::halves, offsets, 100)),
                {1, 2, 3, 4, -1.9841106F, 1.5906747F, 2.4623779F, 4.1796835F}));
  CHECK(is_near(to_vector(rope<Time, Channel>(x, RopePairs::interleaved, offsets, 100)),
                {1, 2, 3, 4, -1.1426397F, 1.9220756F, 2.5856788F, 4.2795169F}));
  CHECK(to_vector(rope<Row, Column>(zeros(grid(0, 2)))).empty());
  CHECK(message_of<ShapeError>([] { rope<Row, Column>(zeros(grid(1, 3))); }) ==
        "rope: Column has size 3, but needs a multiple of 2");
}

TEST_CASE("dropout keeps the mean, and shares a draw along the named axes") {
  const auto dropped = dropout(ones(grid(200, 200)), 0.25, 1);
  CHECK(item(mean<AllAxes>(dropped)) == doctest::Approx(1).epsilon(0.01));
  CHECK(item(max<AllAxes>(dropped)) == doctest::Approx(4.0 / 3));
  CHECK(to_vector(dropped) != to_vector(dropout(ones(grid(200, 200)), 0.25, 2)));
  CHECK(to_vector(dropped) != to_vector(transpose<Column, Row>(dropped)));
  CHECK(to_vector(slice<Column>(dropped, 0, 7)) ==
        to_vector(transpose<Row, Column>(dropout(ones(Shape<Column, Row>{grid(200, 7)}), 0.25, 1))));
  const auto shared = dropout<Column>(ones(grid(50, 3)), 0.5, 1);
  CHECK(to_vector(min<Column>(shared)) == to_vector(max<Column>(shared)));
  CHECK(to_vector(dropout(ones(grid(1, 2)), 1, 1)) == Floats{0, 0});
  CHECK_THROWS_AS(dropout(ones(grid(0, 2)), 1.5, 1), Error);
}

TEST_CASE("batch_norm with stored statistics") {
  const auto number = [](float value) { return full(Shape<>{}, value); };
  CHECK(to_vector(batch_norm<Row>(line<float>({5, 1}), line<float>({1, 3}), line<float>({4, 1}), number(3), number(1),
                                  0)) == Floats{7, -5});
}

TEST_CASE("a recurrent layer goes on from its state, and leaves that of an empty sequence") {
  using Layer = nn::Lstm<Channel, Column>;
  const Shape<Layer::Gates, Channel, Column> sizes{Size<Layer::Gates>{8}, Size<Channel>{3}, Size<Column>{2}};
  const nn::Linear<Channel, Layer::Gates> input(random_normal(Shape<Layer::Gates, Channel>{sizes}, 1));
  const Layer lstm(input, nn::Linear<Column, Layer::Gates>(random_normal(Shape<Layer::Gates, Column>{sizes}, 2)));
  const auto x = sample(Shape<Batch, Time, Channel>{batch_of({2, 5, 0}), sizes}, 3);
  const auto whole = lstm(x);
  const auto rest = lstm(slice<Time>(x, 3, 5), lstm(slice<Time>(x, 0, 3)).state);
  CHECK(mismatch(rest.outputs, table(slice<Time>(whole.outputs, 3, 5))) == "");
  CHECK(mismatch(rest.state.cell, table(whole.state.cell)) == "");
  CHECK(to_vector(select(whole.state.hidden, Index<Batch>{2})) == Floats{0, 0});
  CHECK(to_vector(lstm(slice<Batch>(x, 0, 0)).state.cell).empty());
  CHECK(message_of<ShapeError>([&] {
          Layer(input, nn::Linear<Column, Layer::Gates>(
                           zeros(Shape<Layer::Gates, Column>{Size<Layer::Gates>{8}, Size<Column>{3}})));
        }) == "Lstm: the sizes of Merged<Gate<4>, Column> differ: 12 and 8");
}

TEST_SUITE_END();
