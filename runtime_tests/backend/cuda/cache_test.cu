// `rope` and a cache's `append`, which are one kernel each.
#include "decoder.cuh"

TEST_SUITE_BEGIN("cache");

TEST_CASE("rope with either kind of pairs, at any depth and far positions") {
  for (const int depth : {0, 6, 600}) {
    for (const RopePairs pairs : {RopePairs::halves, RopePairs::interleaved})
      CHECK_SAME([=](const auto& a) { return rope<Time, Channel>(a, pairs, 1000000); }, frames({9, 0, 4}, depth));
  }
}

TEST_CASE("a cache grows by ragged steps, and is cut, cleared and copied") {
  for (const std::size_t batch : {3, 300}) {
    auto cache = step_cache<Cuda>(static_cast<int>(batch), 12);
    auto expected = step_cache<Host>(static_cast<int>(batch), 12);
    std::uint64_t seed = 0;
    const auto step = [&](Ints counts) {
      counts.resize(batch);
      const auto x = step_input(counts, ++seed);
      CHECK(step_difference(decode_step(to<Cuda>(x), cache), decode_step(x, expected)) == "");
      CHECK(to_vector(cache.lengths_tensor()) == lengths<Time>(expected.shape()));
    };
    step({5, 0, 2});
    step({1, 1, 1});
    step({0, 0, 0});
    cache.truncate(2), expected.truncate(2);
    step({3, 1, 0});
    const StepCache<Cuda> copy = cache;
    step({1, 2, 1});
    CHECK(to_vector(copy.lengths_tensor())[0] == 5);
    CHECK(step_difference(cache.values(), expected.values()) == "");
    cache.clear(), expected.clear();
    step({1, 1, 1});
  }
}

TEST_CASE("a cache of 16 bits takes temporaries in other orders, and an empty batch") {
  const auto twice = [](const auto& x) {
    nn::KvCache<Half, space_t<decltype(x)>, Batch, Time, Channel> cache(
        {Size<Batch>{size<Batch>(x)}, Size<Time>{10}, Size<Channel>{6}});
    for (int i = 0; i < 2; ++i) {
      const auto offset = cache.lengths_tensor();
      cache.append(copy_move_axis<Time, 0>(x),
                   rope<Time, Channel>(copy_move_axis<Channel, 0>(x), RopePairs::halves, offset));
    }
    return cache.keys() + cache.values();
  };
  for (const Ints& counts : {Ints{5, 0, 2}, Ints{}}) CHECK_SAME(twice, frames<Half>(counts, 6));
}

TEST_CASE("a search over ragged labels, with a cache that takes a bias and a mask") {
  const auto search = [](const auto& start, const auto& logits) {
    using Space = space_t<decltype(start)>;
    nn::KvCache<float, Space, Batch, Beam, Time, Depth> cache({start.shape(), Size<Time>{3}});
    auto x = dense(start);
    for (int step = 0; step < 3; ++step) {
      cache.append(x, x);
      const auto slopes = to<Space>(random_normal(Shape<Batch, Time>{cache.shape()}, 5));
      x += cache.template attend<Depth>(x, bias(slopes), mask(slopes > -1));
      const auto choices = beam_search(logits * sum<Depth>(x), 2);
      cache.reorder(choices.src_beams);
      x = select_src_beams(x, choices.src_beams) * choices.scores;
    }
    return x;
  };
  const Shape<Batch, Beam, Target> shape{Size<Batch>{2}, Size<Beam>{2}, Lengths<Target>{1, 3}};
  CHECK_SAME(search, sample(Shape<Batch, Beam, Depth>{shape}, 1), sample(shape, 2));
}

TEST_CASE("an append past the capacity changes nothing") {
  auto cache = step_cache<Cuda>(2, 3);
  decode_step(to<Cuda>(step_input({2, 1}, 1)), cache);
  CHECK_THROWS_AS(decode_step(to<Cuda>(step_input({2, 1}, 2)), cache), ShapeError);
  CHECK(to_vector(cache.lengths_tensor()) == Ints{2, 1});
}

TEST_SUITE_END();
