// The options of a cache's `attend`, and the cache as a value.
#include <axial/nn.hpp>

#include "support/reference.hpp"

TEST_SUITE_BEGIN("cache");

namespace cached {

using Cache = nn::KvCache<float, Host, Batch, Beam, Time, Heads, Depth>;
using Entries = Shape<Batch, Beam, Time, Heads, Depth>;

Cache prompted() {
  Cache cache({Size<Batch>{2}, Size<Beam>{3}, Size<Time>{12}});
  const auto prompt = sample(Shape<Batch, Time, Heads, Depth>{batch_of({3, 1})}, 1);
  cache.append(prompt, prompt * 2);
  return cache;
}

TEST_CASE("a bias and a mask lie along the positions, wherever those are stored") {
  Cache cache = prompted();
  for (std::uint64_t step = 0; step < 5; ++step) {
    const Size<Beam> beams{step == 0 ? 1 : 3};
    const auto added = sample(Entries{batch_of({2, 1}), beams}, step);
    if (step == 4) cache.truncate(6);
    cache.append(added, added * 2);
    const auto keys = rename<Time, Key>(cache.keys());
    const auto values = rename<Time, Key>(cache.values());
    const auto slopes = sample(Shape<Heads, Time, Key>{Size<Time>{2}, Size<Key>{size<Key>(keys)}}, step + 10);
    const auto kept = sample(Shape<Key, Beam, Batch>{keys.shape()}, step + 20) > -0.5;
    CHECK(mismatch(cache.attend<Depth>(added, mask(kept), scale(1), bias(slopes)),
                   table(attention<Key, Depth>(added, keys, values, causal<Time>, mask(kept), scale(1),
                                               bias(slopes)))) == "");

    // Without queries along it, the time axis is that of the keys.
    const auto query = last<Time>(added);
    const auto whole = sample(Shape<Time>{Size<Time>{cache.capacity()}}, step + 30);
    CHECK(mismatch(cache.attend<Depth>(query, bias(whole)),
                   table(attention<Key, Depth>(query, keys, values,
                                               bias(slice_as<Time, Key>(whole, 0, size<Key>(keys)))))) == "");
    const Shape<Batch, Beam> sources{Size<Batch>{2}, Size<Beam>{3}};
    cache.reorder(cast<Index<Beam>>(cast<int>(random_uniform(sources, step) * beams.value)));
  }
}

TEST_CASE("a bias for other positions throws") {
  const Cache cache = prompted();
  const auto query = ones(Shape<Batch, Heads, Depth>{Size<Batch>{2}});
  CHECK(message_of<ShapeError>([&] {
          cache.attend<Depth>(query, bias(zeros(batch_of({2, 2}))));
        }) ==
        "KvCache::attend: a bias or a mask has size 2 along Time, but the cache holds 3 positions and has the "
        "capacity 12");
  CHECK(message_of<ShapeError>([&] {
          cache.attend<Depth>(query, bias(zeros(batch_of({3, 2}))));
        }) == "KvCache::attend: the lengths of Time differ: 1 in the cache and 2 for sequence 1");
}

TEST_CASE("a hypothesis does not see the infinities and NaN of another") {
  nn::KvCache<Half, Host, Batch, Beam, Time, Feature<1>> cache({Size<Batch>{1}, Size<Beam>{3}, Size<Time>{2}});
  const Shape<Batch, Beam, Feature<1>> shape{Size<Batch>{1}, Size<Beam>{3}};
  const auto entries = from_values<Half>(shape, {inf, 60000, junk});
  cache.append(entries, entries);
  cache.append(entries, entries);
  CHECK(to_vector(cast<float>(cache.attend<Feature<1>>(full<Half>(shape, 60000))))[1] == 60000);
}

TEST_CASE("a cache that was moved from throws, until it is assigned to") {
  Cache cache = prompted();
  Cache taken = std::move(cache);
  const auto key = ones(Shape<Batch, Heads, Depth>{Size<Batch>{2}});
  // NOLINTBEGIN(bugprone-use-after-move)
  CHECK_THROWS_AS(cache.append(key, key), Error);
  CHECK_THROWS_AS(cache.attend<Depth>(key), Error);
  CHECK_THROWS_AS(cache.reorder(zeros<Index<Beam>>(Shape<Beam>{Size<Beam>{1}})), Error);
  CHECK_THROWS_AS(cache.truncate(0), Error);
  CHECK_THROWS_AS(cache.truncate(Lengths<Time>{0, 0}), Error);
  CHECK_THROWS_AS(cache.clear(), Error);
  CHECK_THROWS_AS(cache.capacity(), Error);
  CHECK_THROWS_AS(cache.shape(), Error);
  CHECK_THROWS_AS(cache.lengths_tensor(), Error);
  CHECK_THROWS_AS(cache.keys(), Error);
  CHECK_THROWS_AS(Cache(cache).values(), Error);
  // NOLINTEND(bugprone-use-after-move)
  cache = taken;
  cache.append(key, key);
  Cache& same = taken;
  taken = std::move(same);
  CHECK(lengths<Time>(cache.shape()) == Ints{4, 2});
  CHECK(table(taken.values()) == table(prompted().values()));
}

TEST_CASE("a default cache has no room, also for a static batch") {
  struct Pair : Static<2>, BatchRole {};
  struct Step : Ragged<Pair>, TimeRole {};
  nn::KvCache<float, Host, Pair, Step, Depth> cache;
  const auto key = ones(Shape<Pair, Depth>{});
  CHECK(message_of<ShapeError>([&] { cache.append(key, key); }) ==
        "KvCache::append: sequence 0 along Step would have length 1, and the capacity is 0");
}

}  // namespace cached

TEST_SUITE_END();
