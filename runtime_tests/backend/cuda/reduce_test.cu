#include "support/cuda/compare.cuh"

TEST_SUITE_BEGIN("reduce");

TEST_CASE("reductions along each axis, with NaN in the padding") {
  for (const int channels : {0, 1, 8, 41, 700}) {
    CAPTURE(channels);
    const auto x = frames({channels < 100 ? 90 : 5, 0, 2}, channels);
    CHECK_SAME(OF_A(sum<Channel>(a)), x);
    CHECK_SAME(OF_A(mean<Time>(a)), x);
    CHECK_SAME(OF_A(mean<Batch>(a)), x);
    CHECK_SAME(OF_A(max<Time, Channel>(a)), x);
    CHECK_SAME(OF_A(min<Batch, Channel>(a)), x);
    CHECK_SAME(OF_A(mean<AllAxes>(a)), x);
    CHECK_SAME(OF_A(sum<Time>(transpose<Channel, Time, Batch>(a))), x);
  }
  const auto x = sample(Shape<Batch, Time, Feature<8>>{batch_of({9, 0, 2})}, 1);
  CHECK_SAME(OF_A(prod<Time>(a)), x);
  CHECK_SAME(OF_A(variance<Time>(a)), x);
  CHECK_SAME(OF_A(logsumexp<Feature<8>>(a)), x);
}

TEST_CASE("long reductions are cut into parts") {
  const auto sum_of_rows = OF_A(sum<Row>(a));
  CHECK_SAME(sum_of_rows, sample(rows(50001), 1));
  CHECK_SAME(sum_of_rows, sample(grid(3000, 5), 2));
  CHECK_SAME(OF_A(argmax<Column>(a)), sample(grid(2, 20000), 3));
  CHECK(item(sum<Row>(full<float, Cuda>(rows(40000), 0.1F))) == 4000);
}

TEST_CASE("reductions of other element types") {
  const auto x = sample(grid(37, 21), 1);
  CHECK_SAME(OF_A(mean<Row>(a)), cast<Half>(x));
  CHECK_SAME(OF_A(max<Column>(a)), cast<double>(x));
  CHECK_SAME(OF_A(sum<Column>(a)), counted<std::uint8_t>(x.shape()));
  CHECK_SAME(OF_A(any<Row>(a)), x > 2);
  CHECK_SAME(OF_A(all<Column>(a)), x > -2);
  CHECK_SAME(OF_A(min<Row>(a)), zeros<std::int32_t>(grid(0, 3)));
}

TEST_CASE("argmax and argmin find the first extreme or NaN, and throw for nothing") {
  auto x = cast<float>(cast<int>(sample(grid(50, 301), 1)));
  x(Index<Row>{7}, Index<Column>{200}) = x(Index<Row>{7}, Index<Column>{3}) = x(Index<Row>{30}, Index<Column>{3}) =
      junk;
  CHECK_SAME(OF_A(argmax<Column>(a)), x);
  CHECK_SAME(OF_A(argmin<Row>(a)), x);
  CHECK_SAME(OF_A(argmax<Batch>(a)),
             sample(Shape<Batch, Time>{Size<Batch>{3}, Size<Time>{6}, Lengths<Time>{4, 0, 2}}, 2));
  CHECK(to_vector(argmax<Time>(zeros<float, Cuda>(batch_of({2, 1})))).size() == 2);
  CHECK_THROWS_AS(argmax<Time>(zeros<float, Cuda>(batch_of({2, 0}))), ShapeError);
  CHECK_THROWS_AS(argmax<Column>(zeros<float, Cuda>(grid(2, 0))), ShapeError);
}

TEST_CASE("softmax and the norms along each axis, with NaN in the padding") {
  for (const int channels : {0, 1, 8, 41, 700}) {
    CAPTURE(channels);
    const auto x = frames({channels < 100 ? 300 : 5, 0, 2}, channels);
    const auto gain = sample(Shape<Channel>{x.shape()}, 2);
    CHECK_SAME(OF_A(softmax<Channel>(a)), x);
    CHECK_SAME(OF_A(softmax<Time>(a)), x);
    CHECK_SAME(OF_A(log_softmax<Batch>(a)), x);
    CHECK_SAME(OF_ABC(layer_norm<Channel>(a, b, c)), x, gain, sample(Shape<Batch>{x.shape()}, 3));
    CHECK_SAME(OF_AB(rms_norm<Time>(a, b)), x, gain);
    CHECK_SAME(OF_A(l2_normalize<Time>(transpose<Channel, Batch, Time>(a))), x);
  }
  CHECK_SAME(OF_A(layer_norm<Batch>(a)), sample(Shape<Time, Batch>{batch_of({5, 0, 2, 4})}, 1));
}

TEST_CASE("static lines, other floats, and lines that do not fit the registers") {
  const auto x = sample(Shape<Row, Feature<384>>{rows(5)}, 1);
  const auto gain = sample(Shape<Feature<384>>{}, 2);
  CHECK_SAME(OF_AB(layer_norm<Feature<384>>(dense(a), b, b)), x, gain);
  CHECK_SAME(OF_A(softmax<Feature<384>>(a)), cast<Half>(x));
  CHECK_SAME(OF_AB(rms_norm<Feature<384>>(a, b)), cast<BFloat16>(x), cast<BFloat16>(gain));
  CHECK_SAME(OF_A(softmax<Feature<384>>(a)), copy_move_axis<Row, 1>(x));
  CHECK_SAME(OF_A(softmax<Depth>(a)), sample(Shape<Row, Depth>{rows(200)}, 3));
  for (const int size : {8192, 20001}) {
    const auto y = sample(grid(2, size), 4) * 5;
    CHECK_SAME(OF_A(softmax<Column>(a) * 1000), y);
    CHECK_SAME(OF_A(log_softmax<Column>(a)), cast<double>(y));
    CHECK_SAME(OF_A(layer_norm<Column>(a, 0)), y + 1e6);
  }
}

TEST_CASE("a softmax takes extreme scores, and keeps NaN") {
  const auto x =
      from_values(grid(5, 3), {-inf, -inf, -inf, 3e38, -3e38, 3e38, junk, -inf, -inf, 1, junk, 2, inf, 0, 1});
  CHECK_SAME(OF_A(softmax<Column>(a)), x);
  CHECK_SAME(OF_A(log_softmax<Column>(a)), cast<double>(x));
}

TEST_SUITE_END();
