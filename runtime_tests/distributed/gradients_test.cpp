// The gradient of each form, summed over the ranks, against one process's.
#include "ranks.hpp"

namespace {

/// A loss to which each entry of `y` matters differently.
template <class Y>
auto weighed(const Y& y) {
  return sum<AllAxes>(sin(y));
}

/// `on_ranks` and `alone` are one function of the whole `x`.
template <class OnRanks, class Alone, class X, class... Constants>
std::string gradients_differ(const OnRanks& on_ranks, const Alone& alone, const X& x, const Constants&... constants) {
  const auto [value, share] = value_and_grad(on_ranks, x, constants...);
  const auto expected = value_and_grad(alone, x, constants...);
  return unlike(value, expected.value) + unlike(all_reduce(mesh(), share), expected.gradient);
}

}  // namespace

#define SAME_GRADIENT(x, on_ranks, alone)                                               \
  CHECK(gradients_differ([&](const auto& y) { return weighed(on_ranks); }, /* NOLINT */ \
                         [&](const auto& y) { return weighed(alone); }, x) == "")

TEST_CASE("the plain collectives have gradients") {
  const int count = world().size();
  // What a rank adds differs, so that a share which went to the wrong one would show.
  const int own = world().rank() + 1, all = count * (count + 1) / 2;
  const auto x = frames(1) / all;
  SAME_GRADIENT(x, all_gather<Batch>(mesh(), shard<Batch>(mesh(), y) * 2), y * 2);
  SAME_GRADIENT(x, all_reduce(mesh(), y * own), y * all);
  SAME_GRADIENT(x, all_gather<Channel>(mesh(), reduce_scatter<Channel>(mesh(), y * own)), y * all);
  SAME_GRADIENT(x, broadcast(mesh(), y * own, count - 1), y * count);
}

TEST_CASE("the reductions have gradients") {
  const auto x = frames(1);
  SAME_GRADIENT(x, dist::mean<Batch>(mesh(), shard<Batch>(mesh(), y)), mean<Batch>(y));
  SAME_GRADIENT(x, dist::dot<Channel>(mesh(), shard<Channel>(mesh(), y), shard<Channel>(mesh(), y)),
                dot<Channel>(y, y));
  SAME_GRADIENT(x, all_gather<Channel>(mesh(), dist::softmax<Channel>(mesh(), shard<Channel>(mesh(), y))),
                softmax<Channel>(y));
}

TEST_CASE("equal largest entries share a gradient evenly, on whichever ranks they are") {
  const auto own = shard<Row>(mesh(), line<float>({3, 3, 1, 3}));
  const auto gradient = grad([](const auto& y) { return dist::max<Row>(mesh(), y); }, own);
  CHECK(unlike(gradient, shard<Row>(mesh(), line<float>({1, 1, 0, 1}) / 3)) == "");
}

TEST_CASE("a sharded table and sharded logits have gradients, also on a rank without a word") {
  const auto table = random_normal(Shape<Vocab, Hidden>{Size<Vocab>{3}}, 1);
  const auto ids = poisoned(from_values<Index<Vocab>>(batch_of({3, 2}), {2, 0, 1, 1, 2, 0}), 99);
  const auto on_ranks = [](const auto& words, const auto& labels) {
    return dist::cross_entropy(mesh(), dot<Hidden>(dist::gather(mesh(), words, labels), words), labels, 0.1);
  };
  const auto alone = [](const auto& words, const auto& labels) {
    return cross_entropy(dot<Hidden>(gather(words, labels), words), labels, 0.1);
  };
  CHECK(unlike(grad(on_ranks, shard<Vocab>(mesh(), table), ids), shard<Vocab>(mesh(), grad(alone, table, ids))) == "");
}

TEST_CASE("split layers have gradients, also under a checkpoint") {
  const auto x = random_normal(Shape<Row, Hidden>{rows(4)}, 1);
  const auto weight = random_normal(Shape<Hidden, Column>{Size<Column>{3}}, 2);
  const auto bias = random_normal(Shape<Hidden>{}, 3);
  const nn::Linear<Of<Column>, Hidden> split(shard<Column>(mesh(), weight), bias);
  const auto apply = [](const auto& layer, const auto& inner) { return dist::linear(mesh(), layer, inner); };
  const auto on_ranks = [&](const auto& layer, const auto& inner) { return weighed(checkpoint(apply, layer, inner)); };
  const auto alone = [](const auto& layer, const auto& inner) { return weighed(layer(inner)); };

  const auto inner = dot<Hidden>(x, weight);
  const auto found = grad(on_ranks, split, shard<Column>(mesh(), inner));
  const auto expected = grad(alone, nn::Linear<Column, Hidden>(weight, bias), inner);
  CHECK(unlike(found.weight(), shard<Column>(mesh(), expected.weight())) == "");
  CHECK(unlike(all_reduce(mesh(), found.bias()), expected.bias()) == "");
}

TEST_CASE("a mesh of two axes gives one process's gradient") {
  const auto on_ranks = [](const auto& y) {
    const auto own = shard<Channel, Pieces>(square(), shard<Batch, Replicas>(square(), y));
    return dist::mean<AllAxes>(square(), dist::logsumexp<Channel>(square(), own));
  };
  CHECK(gradients_differ(
            on_ranks, [](const auto& y) { return mean<AllAxes>(logsumexp<Channel>(y)); }, frames(1)) == "");
}
