#include "support/reference.hpp"

TEST_SUITE_BEGIN("label");

namespace {

template <class X>
Ints ids_in(const X& x) {
  return to_vector(cast<std::int64_t>(x));
}

}  // namespace

TEST_CASE("a loss pairs its entries by name") {
  const auto predicted = from_values(Shape<Row, Feature<1>>{Size<Row>{2}}, {1, 2});
  CHECK(item(mse(squeeze(predicted), line<float>({1, 2}))) == 0);
  CHECK(to_vector(mse(line<float>({1, 5}), line<float>({2, 2}), per_entry)) == Floats{1, 9});
  CHECK(item(mse(zeros(rows(0)), zeros(rows(0)))) == 0);
  CHECK(message_of<ShapeError>([] {
          mse(zeros(batch_of({3, 2})), zeros(batch_of({2, 3})));
        }) == "mse: the lengths of Time differ: 3 and 2 for sequence 0");
  CHECK(item(binary_log_loss(line<float>({0, 1}), line<float>({0, 0}))) == 50);
}

TEST_CASE("cross entropy, with masked classes and with RETURNN's smoothing") {
  const auto label = [](int id) { return full<Index<Row>>(Shape<>{}, id); };
  CHECK(item(cross_entropy(line<float>({0, -inf, 0}), label(2))) == doctest::Approx(0.693147));
  CHECK(item(soft_cross_entropy<Row>(line<float>({0, -inf, 0}), line<float>({0.5, 0, 0.5}))) ==
        doctest::Approx(0.693147));
  CHECK(item(smoothing_cross_entropy(log(line<float>({0.1F, 0.8F, 0.1F})), label(1), 0.2)) ==
        doctest::Approx(0).epsilon(1e-6));
  // log(3), less the entropy of 0.1, 0.8 and 0.1.
  CHECK(item(smoothing_cross_entropy(zeros(rows(3)), label(1), 0.2)) == doctest::Approx(0.459580));
  CHECK(message_of<IndexError>([&] { cross_entropy(zeros(rows(3)), label(3)); }) ==
        "cross_entropy: the id 3 is outside Row of length 3");
  CHECK_THROWS_AS(cross_entropy(zeros(rows(3)), label(0), 1.5), Error);
}

TEST_CASE("collapsing, removing and mapping labels") {
  const auto labels =
      from_values<Index<Depth>>(batch_of({6, 2, 0}), {0, 0, 1, 1, 0, 2, 2, 2, 2, -1, 9, 9, 9, 9, 9, 9, 9, 9});
  CHECK(ids_in(batched_uniq(labels)) == Ints{0, 1, 0, 2, 2, 0, 0, 0, 0, 0, 0, 0});
  CHECK(lengths<Time>(batched_uniq(labels)) == Ints{4, 1, 0});
  CHECK(ids_in(remove_labels<Time, Target>(labels, {0})) == Ints{1, 1, 2, 2, 2, 0, 0, 0, 0});
  CHECK(ids_in(sum<Time>(map_labels(labels, from_values<int>(Shape<Depth>{}, {1, 10, 100})))) == Ints{123, 200, 0});
  const auto logits = one_hot(labels);
  CHECK(lengths<Time>(ctc_greedy_decode<Depth>(logits)) == Ints{3, 0, 0});
  CHECK(ids_in(ctc_greedy_decode<Depth>(logits, Index<Depth>{1})) == Ints{0, 0, 2, 2, 0, 0, 0, 0, 0});
  CHECK_THROWS_AS(ctc_greedy_decode<Depth>(logits, Index<Depth>{3}), IndexError);
}

TEST_CASE("the linear alignments of the reference's examples") {
  const Shape<Batch, Time, Target> shape{batch_of({7, 3, 2}), Lengths<Target>{3, 3, 4}};
  CHECK(ids_in(get_linear_alignment_out_to_in_indices<Time, Target>(shape)) ==
        Ints{1, 3, 5, 0, 0, 1, 2, 0, 0, 0, 1, 1});
  CHECK_THROWS_AS((get_linear_alignment_out_to_in_indices<Time, Target>(
                      Shape<Batch, Time, Target>{batch_of({0}), Lengths<Target>{1}})),
                  ShapeError);

  const auto targets = from_values<int>(Shape<Batch, Target>{Size<Batch>{4}, Lengths<Target>{3, 3, 1, 2}},
                                        {1, 2, 3, 1, 2, 3, 1, -1, -1, 1, 2, -1});
  const auto frames = batch_of({4, 0, 4, 3});
  CHECK(to_vector(get_rnnt_linear_aligned_output<Time, Target>(frames, targets, 9)) ==
        std::vector{9, 1, 9, 2, 9, 3, 9, 1, 2, 3, 0, 0, 0, 0, 9, 9, 1, 9, 9, 0, 0, 9, 1, 9, 2, 9, 0, 0});
  CHECK(to_vector(
            get_rnnt_linear_aligned_output<Time, Target>(batch_of({3, 2, 3, 5}), targets, 9, targets_consume_time)) ==
        std::vector{1, 2, 3, 0, 0, 1, 2, 0, 0, 0, 9, 1, 9, 0, 0, 9, 1, 9, 2, 9});
}

TEST_SUITE_END();
