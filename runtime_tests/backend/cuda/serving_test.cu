// A cache of 16 bits with `float` queries, windows, and rows that join and leave.
#include "decoder.cuh"

#ifdef AXIAL_EMULATED
#include "support/cuda/emulated.cuh"
#endif

TEST_SUITE_BEGIN("cache");

namespace serving {

struct Depth40 : Static<40> {};
using Input = Shape<Batch, Time, Depth40>;

template <class Space>
using ShortCache = nn::KvCache<Half, Space, Batch, Time, Depth40>;

template <class X, class Space>
auto windowed_step(const X& x, ShortCache<Space>& cache, std::int64_t window) {
  const RopeFrequencies turns = nn::rope_frequencies(40, 1e4, nn::YarnScaling{4, 64});
  const auto turned = rope<Time, Depth40>(x, RopePairs::halves, cache.lengths_tensor(), turns);
  cache.append(turned, x);
  return cache.template attend<Depth40>(turned, sliding_window(window));
}

template <class X, class Y>
std::string short_difference(const X& found, const Y& expected) {
  return first_difference(numbers_of(to_vector(found)), numbers_of(to_vector(expected)), tolerance_of<Half>);
}

TEST_CASE("floats attend to a cache of 16 bits through a window, also in a graph") {
  for (const std::int64_t window : {3, 140}) {
    CAPTURE(window);
    ShortCache<Cuda> cache({Size<Batch>{2}, Size<Time>{300}});
    ShortCache<Host> expected({Size<Batch>{2}, Size<Time>{300}});
    const auto decode = [&](const auto& x) { return windowed_step(x, cache, window); };
    auto replay = cuda_capture(decode, zeros<float, Cuda>(Input{batch_of({1, 1})}));
    std::uint64_t seed = 0;
    const auto check = [&](auto& function, const Ints& counts) {
      const auto x = sample(Input{batch_of(counts)}, ++seed);
      CHECK(short_difference(function(to<Cuda>(x)), windowed_step(x, expected, window)) == "");
    };
    check(replay, {1, 1});
    check(decode, {window == 3 ? 70 : 210, 2});
    check(decode, {2, 5});
    check(replay, {1, 1});
  }
}

TEST_CASE_TEMPLATE("one query gets the same bits alone and in a batch, in a cache of any capacity", T, Half, float) {
  const auto attend = [](const auto& past, std::int64_t capacity) {
    nn::KvCache<T, Cuda, Batch, Time, Depth40> cache({Size<Batch>{size<Batch>(past)}, Size<Time>{capacity}});
    const auto keys = to<Cuda>(past);
    cache.append(keys, keys);
    // In a graph, the parts are counted for the whole capacity.
    auto step = cuda_capture([&](const auto& q) { return cache.template attend<Depth40>(q); }, last<Time>(keys));
    return to<Host>(step(last<Time>(keys)));
  };
  const Ints counts{100, 300, 1, 513};
  const auto past = sample(Input{batch_of(counts)}, 1);
  const auto together = attend(past, 4200);
  for (const std::int64_t row : {0, 1}) {
    const auto alone = attend(slice<Batch>(past, row, row + 1), row == 0 ? 100 : 513);
    CHECK(to_vector(alone) == to_vector(select<Batch>(together, row)));
  }
}

TEST_CASE("a query beyond the range of the cache's type, and NaN before the window") {
  const auto attend = [](const auto& q, const auto& k) {
    ShortCache<space_t<decltype(q)>> cache(k.shape());
    cache.append(k, k);
    return cache.template attend<Depth40>(q, sliding_window(2));
  };
  auto keys = sample(Input{batch_of({6})}, 1);
  keys.data()[2 * 40] = junk;
  auto queries = sample(Input{batch_of({3})}, 2);
  queries.data()[2 * 40 + 1] = 1e6F;
  CHECK(short_difference(attend(to<Cuda>(queries), to<Cuda>(keys)), attend(queries, keys)) == "");
}

TEST_CASE("one query has a window and a bias, among hypotheses and at a depth that tensor cores cannot take") {
  const auto search = [](const auto& start) {
    using Space = space_t<decltype(start)>;
    nn::KvCache<BFloat16, Space, Batch, Beam, Time, Depth> cache({start.shape(), Size<Time>{5}});
    auto x = dense(start);
    for (int step = 0; step < 4; ++step) {
      const auto keys = to<Space>(random_normal(start.shape(), 7 + static_cast<std::uint64_t>(step)));
      cache.append(keys, keys);
      const auto slopes = to<Space>(random_normal(Shape<Batch, Time>{cache.shape()}, 5));
      x += cache.template attend<Depth>(x, sliding_window(2), bias(slopes));
      if (step == 1) cache.add_rows(cache), cache.drop_rows({0, 3});
    }
    return x;
  };
  for (const int beams : {1, 2})
    CHECK_SAME(search, sample(Shape<Batch, Beam, Depth>{Size<Batch>{2}, Size<Beam>{beams}}, 1));
}

TEST_CASE("rows join and leave, and a graph from before is refused") {
  auto cache = step_cache<Cuda>(3, 6);
  auto expected = step_cache<Host>(3, 6);
  const auto decode = [&](const StepInput<Cuda>& x) { return decode_step(x, cache); };
  std::uint64_t seed = 0;
  const auto check = [&](auto& function, const Ints& counts) {
    const auto x = step_input(counts, ++seed);
    CHECK(step_difference(function(to<Cuda>(x)), decode_step(x, expected)) == "");
  };
  check(decode, {3, 1, 2});
  auto before = cuda_capture(decode, to<Cuda>(step_input({1, 1, 1}, 0)));
  cache.drop_rows({0}), expected.drop_rows({0});
  cache.add_rows(1), expected.add_rows(1);
  CHECK_THROWS_AS(before(to<Cuda>(step_input({1, 1, 1}, 0))), CudaError);
  CHECK_THROWS_AS(cuda_capture([&] { cache.add_rows(1); }), CudaError);
  check(decode, {1, 0, 2});
  cache.add_rows(cache), expected.add_rows(expected);
  cache.reserve(7), expected.reserve(7);
  auto after = cuda_capture(decode, to<Cuda>(step_input(Ints(6, 1), 0)));
  check(after, Ints(6, 1));
  CHECK(step_difference(cache.values(), expected.values()) == "");
  cache.drop_rows({0, 1, 2, 3, 4, 5}), expected.drop_rows({0, 1, 2, 3, 4, 5});
  check(decode, {});
}

#ifdef AXIAL_EMULATED
TEST_CASE("floats take no more launches, and a window's work does not grow with the past") {
  const auto token = zeros<float, Cuda>(Input{batch_of({1})});
  const auto products_after = [&](std::int64_t past) {
    ShortCache<Cuda> cache({Size<Batch>{1}, Size<Time>{600}});
    const auto prompt = zeros<float, Cuda>(Input{batch_of({past})});
    cache.append(prompt, prompt);
    CHECK(all_launches(record_of([&] { cache.append(token, token); })) == 1);
    const emulator::Record record = record_of([&] {
      cache.attend<Depth40>(token, sliding_window(50));
      cuda_synchronize();
    });
    CHECK(all_launches(record) == 1);
    return record.mma;
  };
  const std::int64_t products = products_after(50);
  CHECK(products > 0);
  CHECK(products_after(550) == products);
}
#endif

}  // namespace serving

TEST_SUITE_END();
