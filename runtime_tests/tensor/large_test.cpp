// What shows only at a large size: threads, long sums and 64-bit offsets.
#include <axial/nn.hpp>
#include <thread>

#include "support/reference.hpp"

TEST_SUITE_BEGIN("threads");

namespace {

std::vector<Floats> run_everything(const Data<Batch, Time, Channel>& x) {
  const auto weight = random_normal(Shape<Channel, Column>{x.shape(), Size<Column>{70}}, 2);
  const auto keys = rename<Time, Key>(x);
  const auto one = select(x, Index<Batch>{0});
  return {to_vector(copy_move_axis<Channel, 0>(x)),
          to_vector(eval(gelu(lazy(x) * x + 1))),
          to_vector(sum<Time>(x)),
          to_vector(mean<AllAxes>(x)),
          to_vector(sum<Batch, Time>(x)),
          to_vector(gather(x, argmax<Channel>(x))),
          to_vector(copy_time_flattened(x)),
          to_vector(softmax<Time>(x)),
          to_vector(layer_norm<Channel>(x)),
          to_vector(dot<Channel>(x, weight)),
          to_vector(dot<Channel>(x, keys)),
          to_vector(nn::Linear<Channel, Column>(weight)(x, nn::Activation::silu)),
          to_vector(attention<Key, Channel>(x, keys, keys, causal<Time>)),
          to_vector(attention<Key, Channel>(one, rename<Time, Key>(one), rename<Time, Key>(one)))};
}

}  // namespace

TEST_CASE("results do not depend on the number of threads, and const tensors may be shared") {
  const auto x = random_normal(
      Shape<Batch, Time, Channel>{batch_of({220, 3, 0, 97, 50, 1, 20, 64, 9, 33, 5, 8}), Size<Channel>{101}}, 1);
  std::vector<Floats> single;
  std::thread other([&] {
    const ThreadLimit limit(1);
    single = run_everything(x);
  });
  const std::vector<Floats> parallel = run_everything(x);
  other.join();
  for (std::size_t i = 0; i < single.size(); ++i) CHECK_MESSAGE((single[i] == parallel[i]), "result ", i);
}

TEST_CASE("a bad id throws from any thread") {
  auto ids = zeros<Index<Vocab>>(rows(300'000));
  ids(Index<Row>{299'999}) = Index<Vocab>{5};
  CHECK_THROWS_AS(gather(ones(Shape<Vocab>{Size<Vocab>{5}}), ids), IndexError);
}

TEST_SUITE_END();

TEST_SUITE_BEGIN("large");

TEST_CASE("sums of 50 million floats stay accurate") {
  const auto x = full(rows(50'000'000), 0.1F);
  const auto near = [](double value) { return doctest::Approx(value).epsilon(1e-6).scale(0); };
  CHECK(item(mean<Row>(x)) == near(0.1));
  CHECK(to_vector(mean<Column>(split<Row, Column, Heads>(x)))[1] == near(0.1));
  CHECK(item(dot<Row>(x, x)) == near(500'000));
  CHECK(softmax<Row>(x)(Index<Row>{49'999'999}) == near(2e-8));
  CHECK(rms_norm<Row>(x, 0)(Index<Row>{0}) == near(1));
}

TEST_CASE("offsets are right past 2^31 elements") {
  // Only the pages of the valid entries are ever touched, so this needs address space and little memory.
  const Shape<Batch, Time> shape{Size<Batch>{3}, Size<Time>{(1LL << 30) + 8}, Lengths<Time>{1, 0, 2}};
  const float values[] = {1, 1};
  const auto x = cast<Half>(wrap(values, shape, {0, 1}));
  const auto weights = softmax<Time>(x);
  CHECK(weights(Index<Batch>{2}, Index<Time>{1}) == 0.5F);
  CHECK(to_vector(cast<float>(last<Time>(slice<Batch>(weights + x, 2, 3)))) == Floats{1.5});
  CHECK(to_vector(cast<float>(dot<Time>(x, weights))) == Floats{1, 0, 1});
  CHECK(to_vector(cast<float>(sum<Time>(x))) == Floats{1, 0, 2});
}

TEST_CASE("a large copy of whole rows") {
  for (const int width : {64, 257}) {
    const auto x = random_uniform(Shape<Row, Column, Channel>{grid(3, 720'000 / width), Size<Channel>{width}}, 1);
    const auto y = copy_move_axis<Column, 0>(x);
    bool same = true;
    for (const auto r : indices<Row>(x)) {
      for (const auto c : indices<Column>(x))
        same = same && std::equal(&x(r, c, Index<Channel>{0}), &x(r, c, Index<Channel>{0}) + width,
                                  &y(r, c, Index<Channel>{0}));
    }
    CHECK(same);
  }
}

TEST_SUITE_END();
