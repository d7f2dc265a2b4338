// Sequences join and leave a cache.
#include <unistd.h>

#include <axial/graph.hpp>
#include <axial/nn.hpp>
#include <fstream>

#include "support/reference.hpp"

TEST_SUITE_BEGIN("cache");

namespace cache_rows {

using One = Feature<1>;
using Plain = nn::KvCache<float, Host, Batch, Time, One>;
using Searching = nn::KvCache<float, Host, Batch, Beam, Time, One>;

/// The valid keys, in order. The values must be their negatives.
template <class Cache>
Floats held(const Cache& cache) {
  CHECK(to_vector(cache.values()) == to_vector(-cache.keys()));
  Floats keys = to_vector(cache.keys());
  keys.erase(std::remove(keys.begin(), keys.end(), 0.0F), keys.end());
  return keys;
}

template <class Cache, class S>
void add(Cache& cache, const S& shape, const Floats& keys) {
  const auto x = from_values(shape, keys);
  cache.append(x, -x);
}

Shape<Batch, Time, One> prompts(const Ints& counts) { return Shape<Batch, Time, One>{batch_of(counts)}; }
Shape<Batch, Beam, One> step(int rows, int beams) { return {Size<Batch>{rows}, Size<Beam>{beams}}; }

TEST_CASE("rows join and leave, and the others keep their order") {
  Plain cache({Size<Batch>{0}, Size<Time>{3}});
  cache.add_rows(2);
  add(cache, prompts({1, 2}), {1, junk, 2, 3});
  Plain other({Size<Batch>{2}, Size<Time>{9}});
  add(other, prompts({3, 1}), {4, 5, 6, 7, junk, junk});
  cache.add_rows(other);
  CHECK(held(cache) == Floats{1, 2, 3, 4, 5, 6, 7});
  CHECK(held(other) == Floats{4, 5, 6, 7});
  cache.drop_rows({2, 0});
  cache.add_rows(1);
  add(cache, prompts({1, 1, 1}), {8, 9, 10});
  CHECK(held(cache) == Floats{2, 3, 8, 7, 9, 10});
  cache.add_rows(cache);
  cache.reserve(4);
  cache.reserve(1);
  CHECK(cache.capacity() == 4);
  add(cache, prompts({1, 0, 0, 0, 0, 1}), {11, junk, junk, junk, junk, 12});
  CHECK(held(cache) == Floats{2, 3, 8, 11, 7, 9, 10, 2, 3, 8, 7, 9, 10, 12});
  CHECK(to_vector(cache.attend<One>(zeros(Shape<Batch, One>{Size<Batch>{6}}), sliding_window(1))) ==
        Floats{-11, -9, -10, -8, -9, -12});
  cache.drop_rows({});
  cache.drop_rows({0, 1, 2, 3, 4, 5});
  CHECK(to_vector(cache.attend<One>(zeros(prompts({})))).empty());
  cache.add_rows(other);
  CHECK(held(cache) == Floats{4, 5, 6, 7});
}

TEST_CASE("a refused change of rows changes nothing") {
  Plain cache({Size<Batch>{2}, Size<Time>{2}});
  add(cache, prompts({1, 2}), {1, junk, 2, 3});
  Plain longer({Size<Batch>{1}, Size<Time>{3}});
  add(longer, prompts({3}), {4, 5, 6});
  CHECK(message_of<ShapeError>([&] { cache.add_rows(longer); }) ==
        "KvCache::add_rows: sequence 0 along Time has length 3, and the capacity is 2. Raise it with reserve()");
  CHECK(message_of<IndexError>([&] {
          cache.drop_rows({1, 1});
        }) == "KvCache::drop_rows: the row 1 of Batch is named twice");
  CHECK_THROWS_AS(cache.drop_rows({0, 2}), IndexError);
  CHECK_THROWS_AS(cache.drop_rows({-1}), IndexError);
  CHECK_THROWS_AS(cache.add_rows(-1), ShapeError);
  CHECK_THROWS_AS(cache.add_rows(INT64_MAX), ShapeError);
  CHECK_THROWS_AS(cache.reserve(-1), ShapeError);
  CHECK_THROWS_AS(cache.reserve(INT64_MAX), ShapeError);
  CHECK_THROWS_AS(cache.reserve(std::int64_t{1} << 56), std::bad_alloc);
  const Plain taken = std::move(longer);
  // NOLINTBEGIN(bugprone-use-after-move)
  CHECK_THROWS_AS(cache.add_rows(longer), Error);
  CHECK_THROWS_AS(longer.add_rows(1), Error);
  CHECK_THROWS_AS(longer.drop_rows({}), Error);
  CHECK_THROWS_AS(longer.reserve(0), Error);
  // NOLINTEND(bugprone-use-after-move)
  CHECK(cache.capacity() == 2);
  CHECK(held(cache) == Floats{1, 2, 3});

  using Wide = nn::KvCache<float, Host, Batch, Time, Channel>;
  Wide three({Size<Batch>{1}, Size<Time>{2}, Size<Channel>{3}});
  CHECK_THROWS_AS(three.add_rows(Wide({Size<Batch>{1}, Size<Time>{2}, Size<Channel>{4}})), ShapeError);
}

TEST_CASE("rows join and leave a search") {
  Searching cache({Size<Batch>{1}, Size<Beam>{2}, Size<Time>{3}});
  add(cache, prompts({1}), {1});
  // Its keys come to lie in slots that the first cache does not have.
  Searching wide({Size<Batch>{1}, Size<Beam>{4}, Size<Time>{9}});
  add(wide, prompts({1}), {2});
  add(wide, Shape<Batch, Beam, Time, One>{batch_of({2}), Size<Beam>{4}}, {3, 4, 5, 6, 7, 8, 9, 10});
  CHECK(message_of<ShapeError>([&] { cache.add_rows(wide); }) ==
        "KvCache::add_rows: Beam has size 4, and the cache has room for 1 to 2");
  wide.reorder(from_values<Index<Beam>>(Shape<Beam>{Size<Beam>{2}}, {3, 1}));
  wide.truncate(2);
  cache.add_rows(wide);
  CHECK(held(cache) == Floats{1, 1, 2, 9, 2, 5});

  Searching prompt({Size<Batch>{1}, Size<Beam>{1}, Size<Time>{2}});
  add(prompt, prompts({2}), {11, 12});
  cache.add_rows(prompt);
  cache.add_rows(1);
  cache.drop_rows({0});
  add(cache, step(3, 2), {13, 14, 15, 16, 17, 18});
  CHECK(held(Searching(cache)) == Floats{2, 9, 13, 2, 5, 14, 11, 12, 15, 11, 12, 16, 17, 18});
  CHECK(to_vector(cache.attend<One>(zeros(step(3, 2)), sliding_window(2))) == Floats{-11, -9.5, -13.5, -14, -17, -18});
  cache.reserve(4);
  cache.reorder(from_values<Index<Beam>>(Shape<Batch, Beam>{step(3, 2)}, {1, 1, 1, 0, 0, 0}));
  cache.drop_rows({1});
  add(cache, step(2, 2), {19, 20, 21, 22});
  CHECK(held(cache) == Floats{2, 5, 14, 19, 2, 5, 14, 20, 17, 21, 17, 22});
  cache.drop_rows({0, 1});
  cache.add_rows(prompt);
  CHECK(size<Beam>(cache.shape()) == 1);
}

std::int64_t resident_bytes() {
  std::int64_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * sysconf(_SC_PAGESIZE);
}

TEST_CASE("only the slots in use are resident, and long rows move whole") {
  using Wide = Feature<128>;
  const Shape<Batch, Time, Heads, Wide> shape{batch_of({700, 3, 1500})};
  const auto x = sample(shape, 1);
  const std::int64_t before = resident_bytes();
  // 256 MiB for each row.
  nn::KvCache<float, Host, Batch, Time, Heads, Wide> cache({Size<Batch>{3}, Size<Time>{1 << 17}});
  cache.append(x, x);
  cache.add_rows(cache);
  cache.drop_rows({0, 2});
  cache.reserve(1 << 18);
  cache.drop_rows({0});
  const auto copy = cache;
  // The two hold 9 MB. A huge page for each head would be 50.
  CHECK(resident_bytes() - before < 30'000'000);
  CHECK((to_vector(copy.keys()) == to_vector(x) && to_vector(cache.values()) == to_vector(x)));
}

TEST_CASE("a cache without elements takes floats, a window and new rows") {
  nn::KvCache<Half, Trace, Batch, Time, Depth> cache({Size<Batch>{2}, Size<Time>{4}});
  const auto x = rope<Time, Feature<2>>(Tensor<float, Trace, Batch, Time, Depth, Feature<2>>(batch_of({1, 2})),
                                        RopePairs::halves, 1, RopeFrequencies{{1}, 2});
  const auto keys = sum<Feature<2>>(x);
  cache.append(keys, keys);
  CHECK(cache.attend<Depth>(keys, sliding_window(1)).shape() == keys.shape());
  cache.add_rows(cache);
  cache.drop_rows({0});
  CHECK(lengths<Time>(cache.shape()) == Ints{2, 1, 2});
}

}  // namespace cache_rows

TEST_SUITE_END();
