// What a decoder does in each layer: norm, `rope`, `append` and `attend`.
#include <axial/nn.hpp>
#include <cmath>

#include "mirror.hpp"
#include "support/reference.hpp"

TEST_SUITE_BEGIN("cache");

namespace decoder_step {

struct Sharers : Static<3> {};
using Deep = Feature<64>;

TEST_CASE("a window of 2 after the values 1, 2, 4, 8 and 16") {
  using One = Feature<1>;
  const auto values = from_values(Shape<Batch, Time, One>{batch_of({5})}, {1, 2, 4, 8, 16});
  const auto level = values * 0;
  nn::KvCache<Half, Host, Batch, Time, One> cache(values.shape());
  cache.append(level, values);
  CHECK(to_vector(cache.attend<One>(last<Time>(level), sliding_window(2))) == Floats{12});
  CHECK(to_vector(cache.attend<One>(level, sliding_window(2))) == Floats{1, 1.5, 3, 6, 12});
  CHECK(to_vector(cache.attend<One>(last<Time>(level), sliding_window(2), mask(sum<One>(values) < 10))) == Floats{8});
  const auto keys = rename<Time, Key>(values);
  CHECK(to_vector(attention<Key, One>(slice<Time>(level, 0, 2), keys, keys, causal<Time>, sliding_window(2))) ==
        Floats{6, 12});
  CHECK(to_vector(cache.attend<One>(level, sliding_window(SIZE_MAX))) == to_vector(cache.attend<One>(level)));
  CHECK(message_of<Error>([] { sliding_window(0); }) ==
        "sliding_window: a query must see at least 1 key, its own, but the window is 0");
}

TEST_CASE("a window is a mask along the positions, wherever those are stored") {
  nn::KvCache<Half, Host, Batch, Beam, Time, Depth> cache({Size<Batch>{2}, Size<Beam>{3}, Size<Time>{12}});
  for (std::uint64_t step = 0; step < 5; ++step) {
    const Size<Beam> beams{step < 2 ? 1 : 3};
    const auto added = sample(Shape<Batch, Beam, Time, Depth>{batch_of({2, 2}), beams}, step);
    cache.append(added, added * 2);
    const auto keys = cast<float>(rename<Time, Key>(cache.keys()));
    const std::int64_t length = size<Key>(keys);
    const Shape<Time, Key> pairs{Size<Time>{2}, Size<Key>{length}};
    const auto slopes = sample(pairs, step + 10);
    const auto kept = sample(pairs, step + 20) > -1;
    auto inside = kept;
    for (std::int64_t i = 0; i < 2 * length; ++i) inside.data()[i] &= i % length > length - 2 + i / length - 3;
    CHECK(mismatch(cache.attend<Depth>(added, mask(kept), sliding_window(3), bias(slopes)),
                   table(attention<Key, Depth>(added, keys, cast<float>(rename<Time, Key>(cache.values())),
                                               causal<Time>, mask(inside), bias(slopes)))) == "");
    const Shape<Batch, Beam> sources{Size<Batch>{2}, Size<Beam>{step < 1 ? 1 : 3}};
    cache.reorder(cast<Index<Beam>>(cast<int>(random_uniform(sources, step) * beams.value)));
  }
}

TEST_CASE("a cache of 16 bits rounds its keys once, and its queries not at all") {
  const Shape<Batch, Time, Heads, Deep> shape{batch_of({70, 9})};
  const auto x = sample(shape, 1);
  nn::KvCache<BFloat16, Host, Batch, Time, Heads, Deep> cache(shape);
  cache.append(x, cast<BFloat16>(x * 2));
  CHECK((to_vector(cast<float>(cache.keys())) == to_vector(cast<float>(cast<BFloat16>(x)))));
  const auto keys = rename<Time, Key>(cast<double>(cache.keys()));
  const auto check = [&](const auto& queries, const auto&... options) {
    const auto found = cache.attend<Deep>(queries);
    static_assert(std::is_same_v<element_t<decltype(found)>, float>);
    const auto expected = attention<Key, Deep>(cast<double>(queries), keys, keys * 2, options...);
    CHECK(to_vector(max<Batch, Heads, Deep>(abs(cast<double>(found) - expected)))[0] < 1e-5);
  };
  check(sample(Shape<Batch, Heads, Sharers, Deep>{shape}, 2));
  check(sample(shape, 3), causal<Time>);
}

template <class T>
struct Layer {
  using Input = Data<Batch, Time, Heads, Sharers, Deep>;

  Input operator()(const Input& x, std::int64_t window) {
    const auto offsets = cache.lengths_tensor();
    const auto queries = rope<Time, Deep>(rms_norm<Deep>(x, ones(Shape<Deep>{})), RopePairs::halves, offsets, turns);
    cache.append(select(queries, Index<Sharers>{0}), select(x, Index<Sharers>{1}));
    return cache.template attend<Deep>(queries, sliding_window(window));
  }

  nn::KvCache<T, Host, Batch, Time, Heads, Deep> cache;
  RopeFrequencies turns = nn::rope_frequencies(64);
};

template <class T>
void check_alone_and_together(std::int64_t window) {
  Layer<T> together{nn::KvCache<T, Host, Batch, Time, Heads, Deep>({Size<Batch>{3}, Size<Time>{400}})};
  std::vector<Layer<T>> alone(3, {nn::KvCache<T, Host, Batch, Time, Heads, Deep>({Size<Batch>{1}, Size<Time>{300}})});
  std::uint64_t seed = 0;
  for (const Ints& counts : {Ints{270, 5, 33}, Ints{1, 1, 1}, Ints{1, 70, 0}, Ints{2, 1, 9}}) {
    const auto x = random_normal(shape_t<typename Layer<T>::Input>{batch_of(counts)}, ++seed);
    const auto all = together(x, window);
    const ThreadLimit one(1);
    for (std::size_t row = 0; row < 3; ++row) {
      const auto start = static_cast<std::int64_t>(row) * size<Time>(x) * 2 * 3 * 64;
      const Floats own =
          to_vector(alone[row](wrap(x.data() + start, shape_t<decltype(x)>{batch_of({counts[row]})}), window));
      CHECK(std::equal(own.begin(), own.end(), all.data() + start));
    }
  }
}

TEST_CASE("a sequence gives the same bits alone on one thread and in a batch") {
  check_alone_and_together<float>(400);
  check_alone_and_together<Half>(400);
  check_alone_and_together<Half>(20);
  for (const int width : {16, 64, 576}) {
    const auto x = random_normal(grid(70, width), 1);
    const auto gain = random_normal(Shape<Column>{x.shape()}, 2);
    const auto all = rms_norm<Column>(x, gain);
    for (std::int64_t row = 0; row < 70; ++row)
      CHECK(
          (to_vector(rms_norm<Column>(slice<Row>(x, row, row + 1), gain)) == to_vector(slice<Row>(all, row, row + 1))));
  }
}

TEST_CASE("rope turns by a table, with each form of offset") {
  using Four = Feature<4>;
  const auto x = from_values(Shape<Batch, Time, Four>{batch_of({1})}, {1, 2, 3, 4});
  const double quarter = std::acos(0.0);
  const RopeFrequencies turns{{quarter / 3, 2 * quarter / 3}, 2};
  const auto is = [&](const auto& found, const Floats& values) {
    return mismatch(found, table(from_values(x.shape(), values))).empty();
  };
  CHECK(is(rope<Time, Four>(x, RopePairs::halves, 3, turns), {-6, -4, 2, -8}));
  CHECK(is(rope<Time, Four>(x, RopePairs::interleaved, full<int>(Shape<Batch>{x.shape()}, 3), turns), {-4, 2, -6, -8}));
  CHECK(is(rope<Time, Four>(x, RopePairs::halves, full<std::int64_t>(batch_of({1}), -3), turns), {6, -4, -2, -8}));
  CHECK(message_of<ShapeError>([&] { rope<Time, Four>(x, RopePairs::halves, 0, nn::rope_frequencies(8)); }) ==
        "rope: Feature<4> has size 4, and so needs 2 frequencies, one for each pair, but the table has 4");
  CHECK_THROWS_AS((rope<Time, Four>(x, RopePairs::halves, 0, RopeFrequencies{{1, inf}})), Error);
  CHECK_THROWS_AS((rope<Time, Four>(x, RopePairs::halves, 0, RopeFrequencies{{1, 1}, junk})), Error);
}

TEST_CASE("a space without the decoder's calls composes them") {
  const auto decode = [](const auto& x) {
    nn::KvCache<Half, space_t<decltype(x)>, Batch, Time, Hidden> cache({Size<Batch>{2}, Size<Time>{6}});
    const RopeFrequencies turns{{1, 0.3, 0.1}, 1.5};
    cache.append(rope<Time, Hidden>(x, RopePairs::interleaved, 7, turns), x);
    cache.add_rows(cache);
    cache.drop_rows({0, 3});
    const auto turned = rope<Time, Hidden>(x, RopePairs::halves, cache.lengths_tensor(), turns);
    cache.append(turned, x);
    return cache.template attend<Hidden>(turned, sliding_window(4));
  };
  const auto x = sample(Shape<Batch, Time, Hidden>{batch_of({3, 2})}, 1);
  CHECK(mismatch(to<Host>(decode(to<Mirror>(x))), table(decode(x)), 2e-3) == "");
}

TEST_CASE("the tables of frequencies are those of transformers") {
  const auto check = [](const RopeFrequencies& found, const std::vector<double>& values, double scale) {
    REQUIRE(found.values.size() == values.size());
    for (std::size_t i = 0; i < values.size(); ++i) CHECK(std::abs(found.values[i] / values[i] - 1) < 1e-6);
    CHECK(found.scale == doctest::Approx(scale));
  };
  check(nn::rope_frequencies(4), {1, 0.01}, 1);
  check(nn::rope_frequencies(16, 1e4, nn::LinearScaling{4}),
        {0.25, 0.079056941, 0.025, 0.0079056947, 0.0024999999, 0.00079056947, 0.00025000001, 7.9056947e-05}, 1);
  check(nn::rope_frequencies(16, 5e5, nn::Llama3Scaling{8, 1, 4, 8192}),
        {1, 0.19392276, 0.037606031, 0.0072926651, 0.00052484602, 3.4281024e-05, 6.6478697e-06, 1.2891732e-06}, 1);
  check(nn::rope_frequencies(16, 1e6, nn::YarnScaling{4, 32768}),
        {1, 0.17782794, 0.031622779, 0.0042175599, 0.00050000002, 4.4456985e-05, 7.9056936e-06, 1.4058534e-06},
        1.1386294);
  check(nn::rope_frequencies(16, 1.5e5, nn::YarnScaling{32, 4096, 16, 2, 1.25, false}),
        {1, 0.225418, 0.050813273, 0.0073875408, 8.0687154e-05, 1.8188337e-05, 4.0999785e-06, 9.2420896e-07}, 1.25);
  CHECK(nn::rope_frequencies(0).values.empty());
  CHECK_THROWS_AS(nn::rope_frequencies(3), ShapeError);
  CHECK_THROWS_AS(nn::rope_frequencies(4, 0), Error);
  CHECK_THROWS_AS(nn::rope_frequencies(4, 1e4, nn::LinearScaling{0}), Error);
  CHECK_THROWS_AS(nn::rope_frequencies(4, 1e4, nn::Llama3Scaling{8, 4, 1}), Error);
  CHECK(message_of<Error>([] { nn::rope_frequencies(4, 1e4, nn::YarnScaling{4}); }) ==
        "rope_frequencies: original_context must be finite and above 0, but is 0.000000");
}

}  // namespace decoder_step

TEST_SUITE_END();
