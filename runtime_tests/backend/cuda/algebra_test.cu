#include "support/cuda/compare.cuh"

TEST_SUITE_BEGIN("algebra");

TEST_CASE("running sums along rows, columns and a parent") {
  for (const int channels : {0, 5, 300}) {
    const auto x = frames({9, 0, 4}, channels);
    for (const Running which : {Running::inclusive, Running::reversed_exclusive}) {
      CHECK_SAME([=](const auto& a) { return cumsum<Channel>(a, which); }, x);
      CHECK_SAME([=](const auto& a) { return cumsum<Time>(a, which); }, x);
    }
    CHECK_SAME(OF_A(cumsum<Batch>(a)), x);
  }
  CHECK_SAME(OF_A(cumsum<Time>(a, Running::reversed)), counted<std::uint8_t>(batch_of({200, 3})));
}

TEST_CASE("the largest entries, with ties, NaN and short sequences") {
  for (const int channels : {3, 700}) {
    auto x = round(frames({9, 0, 2}, channels));
    x.data()[1] = junk;
    CHECK_SAME(OF_A(top_k<Channel, Depth>(a).indices), x);
    CHECK_SAME(OF_A(bottom_k<Time>(a, 4).indices), x);
  }
  CHECK_SAME(OF_A(top_k<Row>(a, 3).values), counted<std::int32_t>(rows(40)));
}

TEST_CASE("scattering rows and single elements") {
  const auto ids = poisoned(from_values<Index<Vocab>>(batch_of({3, 1}), {4, 0, 4, 2, 0, 0}), -(1LL << 40));
  for (const int channels : {0, 8, 13}) {
    const auto updates = frames({3, 1}, channels);
    const auto target = sample(Shape<Vocab, Channel>{Size<Vocab>{5}, updates.shape()}, 2);
    CHECK_SAME(OF_ABC(scatter_add(a, b, c)), target, ids, updates);
    CHECK_SAME(OF_AB(concat<Time>(a, b, a)), updates, frames({1, 4}, channels, 2));
  }
  CHECK_SAME(OF_AB(scatter_add(Shape<Vocab>{Size<Vocab>{5}}, a, b)), ids, counted<std::int64_t>(ids.shape()));
  CHECK_SAME(OF_A(one_hot(a, Size<Vocab>{5})), ids);
  CHECK_THROWS_AS(one_hot(to<Cuda>(ids), Size<Vocab>{4}), IndexError);
  CHECK_SAME(OF_A(invert_permutation<Row>(a)), from_values<Index<Row>>(rows(3), {2, 0, 1}));
}

TEST_CASE("a batch is taken apart and stacked again") {
  CHECK_SAME(OF_A(stack<Batch>(unstack<Batch>(a))), sample(batch_of({9, 1, 4}), 1));
}

TEST_SUITE_END();
