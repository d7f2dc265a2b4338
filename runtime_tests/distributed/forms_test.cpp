// Each dist:: form against the ordinary operation on the whole.
#include "ranks.hpp"

TEST_CASE_TEMPLATE("a form along a shard equals one process's result", A, Batch, Time, Channel) {
  const auto x = frames(1);
  const auto own = shard<A>(mesh(), x);
  const auto part_of = [](const auto& whole) { return shard<A>(mesh(), whole); };

  CHECK(unlike(dist::sum<A>(mesh(), own), sum<A>(x)) == "");
  CHECK(unlike(dist::mean<A>(mesh(), own), mean<A>(x)) == "");
  CHECK(unlike(dist::mean<AllAxes>(mesh(), own), mean<AllAxes>(x)) == "");
  CHECK(unlike(dist::max<A>(mesh(), own), max<A>(x), 0) == "");
  CHECK(unlike(dist::logsumexp<A>(mesh(), own), logsumexp<A>(x)) == "");
  CHECK(unlike(dist::argmax<A>(mesh(), own), argmax<A>(x), 0) == "");
  CHECK(unlike(dist::softmax<A>(mesh(), own), part_of(softmax<A>(x))) == "");
  CHECK(unlike(dist::iota<A>(mesh(), own), part_of(iota<A>(x)), 0) == "");
  CHECK(unlike(dist::dropout(mesh(), own, 0.5, 7), part_of(dropout(x, 0.5, 7)), 0) == "");
  CHECK(unlike(dist::dot<A>(mesh(), own, part_of(frames(2))), dot<A>(x, frames(2))) == "");
}

TEST_CASE("the forms take packed batches, whole axes and shared masks") {
  const auto x = frames(1, {5, 0, 3});
  const auto own = shard<Batch>(mesh(), x);
  using All = Packed<Batch, Time>;
  const auto packed = copy_time_flattened(own);
  CHECK(unlike(dist::mean<All>(mesh(), packed), mean<All>(copy_time_flattened(x))) == "");
  CHECK(unlike(dist::argmin<All>(mesh(), packed), argmin<All>(copy_time_flattened(x)), 0) == "");
  CHECK(unlike(dist::sum<Channel>(mesh(), own), sum<Channel>(own), 0) == "");
  CHECK(unlike(dist::min<Batch, Time>(mesh(), own), min<Batch, Time>(x), 0) == "");
  CHECK(unlike(dist::dropout<Batch>(mesh(), own, 0.5, 7), shard<Batch>(mesh(), dropout<Batch>(x, 0.5, 7)), 0) == "");
}

TEST_CASE("all ranks get the same bits") {
  // MPI picks its algorithm by the size.
  for (const std::int64_t count : {1, 1001, 300001}) {
    const auto total = all_reduce(mesh(), random_normal(rows(count), world().rank()));
    CHECK(to_vector(total) == to_vector(broadcast(mesh(), total)));
  }
}

TEST_CASE("NaN, infinities and ties count as on one process") {
  const auto x = from_values(
      grid(5, 4), {1, 2, 2, 2, 1, 2, junk, junk, -inf, -inf, -inf, -inf, 0, -inf, 0, -inf, 1e30, 0, 0, 1e30});
  const auto own = shard<Column>(mesh(), x);
  CHECK(to_vector(cast<std::int64_t>(dist::argmax<Column>(mesh(), own))) == Ints{1, 2, 0, 0, 0});
  CHECK(unlike(dist::max<Column>(mesh(), own), max<Column>(x), 0) == "");
  CHECK(unlike(dist::logsumexp<Column>(mesh(), own), logsumexp<Column>(x)) == "");
  CHECK(unlike(dist::softmax<Column>(mesh(), own), shard<Column>(mesh(), softmax<Column>(x))) == "");
  CHECK(unlike(dist::log_softmax<Column>(mesh(), own), shard<Column>(mesh(), log_softmax<Column>(x))) == "");
}

TEST_CASE("an empty axis gives what it does on one process") {
  const auto own = shard<Column>(mesh(), zeros(grid(2, 0)));
  CHECK(to_vector(dist::mean<Column>(mesh(), own)) == Floats{0, 0});
  CHECK(to_vector(dist::max<Column>(mesh(), own)) == Floats{-inf, -inf});
  CHECK(message_of<ShapeError>([&] { dist::argmax<Column>(mesh(), own); }).find("has length 0") != std::string::npos);
}

TEST_CASE("the forms compute 16-bit floats as float") {
  const auto x = cast<Half>(random_normal(grid(3, 50), 1));
  const auto own = shard<Column>(mesh(), x);
  const auto wide = cast<double>(x);
  CHECK(unlike(dist::sum<Column>(mesh(), own), cast<Half>(sum<Column>(wide)), 0) == "");
  CHECK(unlike(dist::dot<Column>(mesh(), own, own), cast<Half>(dot<Column>(wide, wide)), 0) == "");
  CHECK(unlike(dist::softmax<Column>(mesh(), own), shard<Column>(mesh(), cast<Half>(softmax<Column>(wide))), 0) == "");

  const auto weight = cast<Half>(random_normal(Shape<Column, Hidden>{x.shape()}, 2));
  const nn::Linear<Of<Column>, Hidden, Half> layer(shard<Column>(mesh(), weight));
  CHECK(unlike(dist::linear(mesh(), layer, own), cast<Half>(dot<Column>(wide, cast<double>(weight))), 0) == "");
}

TEST_CASE("a sharded vocabulary looks up and scores as the whole does") {
  // Four ranks leave one without a word.
  const auto table = random_normal(Shape<Vocab, Hidden>{Size<Vocab>{3}}, 1);
  const auto ids = poisoned(from_values<Index<Vocab>>(batch_of({3, 2}), {2, 0, 1, 1, 2, 0}), 99);
  const auto own = shard<Vocab>(mesh(), table);
  const nn::Linear<Hidden, Of<Vocab>> tied(own);
  CHECK(unlike(dist::gather(mesh(), own, ids), gather(table, ids), 0) == "");
  CHECK(unlike(dist::rows(mesh(), tied, ids), gather(table, ids), 0) == "");

  const auto states = sample(Shape<Batch, Time, Hidden>{ids.shape()}, 2);
  const auto logits = dot<Hidden>(states, table);
  CHECK(unlike(dist::gather(mesh(), tied(states), ids), gather(logits, ids)) == "");
  CHECK(unlike(dist::cross_entropy(mesh(), tied(states), ids, 0.1), cross_entropy(logits, ids, 0.1)) == "");
  CHECK(unlike(dist::cross_entropy(mesh(), tied(states), ids, per_entry), cross_entropy(logits, ids, per_entry)) == "");

  for (const int id : {3, -1}) {
    const auto bad = from_values<Index<Vocab>>(ids.shape(), {0, 0, id, 0, 0, 0});
    CHECK(message_of<IndexError>([&] { dist::gather(mesh(), own, bad); }).find(std::to_string(id)) !=
          std::string::npos);
    CHECK(message_of<IndexError>([&] { dist::rows(mesh(), tied, bad); }).find("Vocab") != std::string::npos);
  }
}

TEST_CASE("the mean of a loss is over all valid tokens, and not over the ranks' means") {
  // One token with the loss log(2), and three with almost none.
  const auto ids = from_values<Index<Channel>>(batch_of({1, 3}), {0, 0, 0, 0, 0, 0});
  const auto logits = from_values(Shape<Batch, Time, Channel>{ids.shape(), Size<Channel>{2}},
                                  {0, 0, junk, junk, junk, junk, 50, 0, 50, 0, 50, 0});
  CHECK(item(dist::cross_entropy(mesh(), shard<Batch>(mesh(), logits), shard<Batch>(mesh(), ids))) ==
        doctest::Approx(0.693147 / 4));
}

TEST_CASE("layers that are split by outputs and then by inputs equal the whole ones") {
  const auto x = frames(1);
  const Shape<Channel, Column, Hidden> sizes{x.shape(), Size<Column>{3}};
  const auto up = random_normal(Shape<Channel, Column>{sizes}, 2),
             down = random_normal(Shape<Channel, Column>{sizes}, 3);
  const auto up_bias = random_normal(Shape<Column>{sizes}, 4);
  const auto down_bias = random_normal(Shape<Channel>{sizes}, 5);
  const nn::Linear<Channel, Of<Column>> first(shard<Column>(mesh(), up), shard<Column>(mesh(), up_bias));
  const nn::Linear<Of<Column>, Channel> second(shard<Column>(mesh(), down), down_bias);
  CHECK(unlike(dist::linear(mesh(), second, first(x, nn::Activation::relu), nn::Activation::tanh),
               tanh(dot<Column>(relu(dot<Channel>(x, up) + up_bias), down) + down_bias)) == "");
}
