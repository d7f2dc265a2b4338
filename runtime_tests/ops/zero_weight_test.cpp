// An entry with a weight of 0 takes no part in a result, even if it is NaN or infinite.
#include "support/reference.hpp"

TEST_SUITE_BEGIN("zero_weight");

TEST_CASE("a point on a pixel takes nothing from its neighbours") {
  const auto image = from_values(grid(2, 3), {1, -inf, 3, inf, 5, inf});
  const auto flow = [](float pixels) { return full(Shape<>{}, pixels); };
  CHECK(to_vector(dense_image_warp<Row, Column>(image, flow(0), flow(0))) == to_vector(image));
  CHECK(to_vector(dense_image_warp<Row, Column>(image, flow(0), flow(0.5))) == Floats{1, -inf, -inf, inf, inf, inf});
  const Shape<Depth> points;
  CHECK(to_vector(interpolate_bilinear<Row, Column>(from_values(grid(2, 2), {1, 3, junk, junk}), zeros(points),
                                                    from_values(points, {0, 0.5, 9}))) == Floats{1, 2, 3});
}

TEST_CASE("a resize takes whole positions as they are") {
  CHECK(to_vector(resize(line<float>({1, inf, 3}), Bilinear{Grid::align_corners}, Size<Row>{5})) ==
        Floats{1, inf, inf, inf, 3});
  // As doubles, 11 / 1.1 is just below 10.
  auto x = full(rows(50), inf);
  for (int i = 0; i < 5; ++i) x.data()[10 * i] = 1;
  const Floats stretched = to_vector(resize_by<Row>(x, Bilinear{Grid::asymmetric}, 1.1));
  for (int i = 0; i < 55; ++i) CHECK(stretched.at(i) == (i % 11 == 0 ? 1 : inf));
  // The weight of the second entry rounds to 1 as a float.
  CHECK(to_vector(resize_by<Row>(line<float>({inf, 1}), Bilinear{Grid::asymmetric}, 1 + 1e-10)) == Floats{inf, inf});
}

TEST_CASE("a blur does not reach as far as its weights are 0") {
  auto image = zeros(grid(1, 60));
  image.data()[0] = inf;
  const Floats blurred = to_vector(gaussian_blur_2d<Row, Column>(image, 1, 59));
  for (int i = 0; i < 60; ++i) CHECK(blurred.at(i) == (i <= 13 ? inf : 0));
}

TEST_CASE("rope leaves the position 0 as it is") {
  CHECK(to_vector(rope<Row, Column>(from_values(grid(1, 4), {1, inf, -inf, 2}))) == Floats{1, inf, -inf, 2});
}

TEST_CASE("dropout gives 0 for whatever it drops") {
  CHECK(to_vector(dropout(line<float>({inf, junk}), 1, 1)) == Floats{0, 0});
}

TEST_CASE("a masked class costs nothing if its target is 0, and else infinitely much") {
  const auto logits = line<float>({0, 0, -inf});
  const auto label = [](int id) { return full<Index<Row>>(Shape<>{}, id); };
  CHECK(item(cross_entropy(logits, label(0))) == doctest::Approx(0.693147));
  CHECK(item(soft_cross_entropy<Row>(logits, line<float>({0.5, 0.5, 0}))) == doctest::Approx(0.693147));
  CHECK(item(smoothing_cross_entropy(logits, label(0), 0)) == doctest::Approx(0.693147));
  CHECK(item(smoothing_cross_entropy(logits, label(2), 1)) == doctest::Approx(0));
  CHECK(item(smoothing_cross_entropy(logits, label(2), 0.9)) == inf);
  CHECK(item(cross_entropy(logits, label(2), 1)) == inf);
  CHECK(item(smoothing_cross_entropy(line<float>({3}), label(0), 0.1)) == 0);
}

TEST_CASE("a bias of minus infinity hides a key, and a value whose weight underflows is left out") {
  for (const int queries : {1, 20}) {
    const auto q = ones(Shape<Column, Depth>{Size<Column>{queries}});
    const auto attend = [&](const Floats& keys, const Floats& values, const Floats& added) {
      return to_vector(attention<Row, Depth>(q, line(keys) + zeros(Shape<Row, Depth>{rows(keys.size())}), line(values),
                                             bias(line(added))));
    };
    CHECK(attend({0, junk, 0, inf}, {1, junk, 3, inf}, {0, -inf, 0, -inf}) == Floats(queries, 2));
    CHECK(attend({0, 0}, {1, inf}, {0, -1e9}) == Floats(queries, 1));
    CHECK(attend({0, 0}, {junk, inf}, {-inf, -inf}) == Floats(queries, 0));
    CHECK(attend({0, 0}, {1, inf}, {0, -5}) == Floats(queries, inf));
  }
}

TEST_CASE("padding never wins against valid entries of minus infinity") {
  const auto x = from_values(batch_of({3, 1}), {-inf, -inf, -inf, -inf, 7, 7});
  CHECK(reference::number(to_vector(argmax<Time>(x))[1]) == 0);
  CHECK(lengths<Time>(top_k<Time>(x, 2).values) == Ints{2, 1});
  CHECK(to_vector(max_pool<Windowed<Time, 2, 2, SamePadding>>(x)) == Floats{-inf, -inf, -inf, 0});
}

TEST_SUITE_END();
