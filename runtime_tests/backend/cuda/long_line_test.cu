// A few long lines, which many blocks share.
#include "support/cuda/compare.cuh"

TEST_SUITE_BEGIN("long_line");

TEST_CASE("top_k selects from long lines, and the first of equals wins") {
  auto x = cast<float>(cast<int>(sample(batch_of({17000, 2049, 30, 0}), 1) * 200));
  x(Index<Batch>{0}, Index<Time>{9000}) = junk;
  for (const int count : {1, 50, 2100}) {
    CAPTURE(count);
    CHECK_SAME([&](const auto& a) { return top_k<Time, Target>(a, count).indices; }, x);
  }
}

TEST_CASE("a scan of a long line is cut into parts") {
  const auto x = counted<std::uint8_t>(batch_of({40000, 5, 0}));
  for (const Running which : {Running::inclusive, Running::exclusive, Running::reversed})
    CHECK_SAME([=](const auto& a) { return cumsum<Time>(a, which); }, x);
}

TEST_CASE("a softmax of a long line is cut into parts, at any alignment") {
  auto x = sample(grid(1, 50257), 4) * 5;
  const auto scaled = OF_A(softmax<Column>(a) * 1000);
  CHECK_SAME(scaled, x);
  CHECK_SAME(scaled, sample(grid(3, 9001), 4));
  assign(slice<Column>(x, 0, 30000), -inf);
  CHECK_SAME(scaled, x);
  x(Index<Row>{0}, Index<Column>{50000}) = junk;
  CHECK_SAME(scaled, x);
  CHECK_SAME(scaled, full(grid(1, 20000), -inf));
}

TEST_CASE("sorted chunks of long sequences are merged, and ties keep their order") {
  CHECK_SAME(OF_A(argsort<Time>(a)), round(sample(batch_of({17000, 0, 2049}), 1) * 20));
}

TEST_SUITE_END();
