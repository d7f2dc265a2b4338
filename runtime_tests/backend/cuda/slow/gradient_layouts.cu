// Gradients with more axes, lengths and inputs than the rows of operations.inc have.
#include "support/cuda/gradients.cuh"

namespace {

template <int Number>
struct Side : Dynamic {};

Shape<Batch, Time, Letter, Channel> words(std::int64_t channels) {
  return {batch_of({3, 2}), Lengths<Letter>{0, 9, 4, 7, 1, 9}, Size<Channel>{channels}};
}

}  // namespace

TEST_CASE("lengths under lengths, and beside them") {
  const auto loss = [](const auto& x, const auto& y) {
    const auto pairs = dot<Channel>(layer_norm<Channel>(x), y);
    return sum_of_squares(mean<Letter>(softmax<Target>(pairs) * pairs)) + sum_of_squares(cumsum<Letter>(x));
  };
  const auto y = rename<Time, Target>(frames<double>({2, 5}, 6, 2));
  CHECK_SAME_GRADIENT(1e-10, loss, sample<double>(words(6), 1), dense(y));
}

TEST_CASE("causal queries whose lengths differ within a head") {
  const auto k = dense(rename<Time, Key>(frames({5, 70}, 4, 2)));
  const auto attend = OF_AB(sum_of_squares(attention<Key, Channel>(a, b, b, causal<Letter>, sliding_window(6))));
  CHECK_SAME_GRADIENT(1e-4, attend, sample(words(4), 1), k);
  CHECK_SAME_GRADIENT(
      1e-4, [&](const auto& keys, const auto& q) { return attend(q, keys); }, k, sample(words(4), 1));
}

TEST_CASE("more loops than a kernel's arguments hold the strides of") {
  const Shape<Side<0>, Side<1>, Side<2>, Side<3>, Side<4>, Side<5>, Side<6>, Side<7>> shape{
      Size<Side<0>>{2}, Size<Side<1>>{3}, Size<Side<2>>{2}, Size<Side<3>>{3},
      Size<Side<4>>{2}, Size<Side<5>>{3}, Size<Side<6>>{2}, Size<Side<7>>{5}};
  const auto x = sample(Shape<Side<6>, Side<4>, Side<2>, Side<0>>{shape}, 1);
  CHECK_SAME_GRADIENT(1e-4, OF_AB(sum_of_squares(b * a)), x, sample(shape, 2));
}

TEST_CASE("sums that are cut into parts") {
  const auto loss = OF_AB(sum_of_squares(b + a));
  CHECK_SAME_GRADIENT(1e-4, loss, sample(Shape<Column>{Size<Column>{10}}, 1), sample(grid(3000, 10), 2));
  CHECK_SAME_GRADIENT(1e-4, loss, sample(rows(2), 1), sample(grid(2, 20001), 2));
}

TEST_CASE("a long chain, whose derivatives have dozens of inputs") {
  const auto loss = [](const auto& x, const auto& y) {
    const auto step = [&](const auto& before) { return tanh(before * y + 0.5); };
    return sum<AllAxes>(eval(step(step(step(step(lazy(x)))))));
  };
  CHECK_SAME_GRADIENT(1e-4, loss, frames({5, 0, 9}, 7), frames({5, 0, 9}, 7, 2));
}
