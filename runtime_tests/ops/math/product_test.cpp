#include <axial/nn.hpp>
#include <cmath>

#include "support/reference.hpp"

TEST_SUITE_BEGIN("product");

namespace {

/// How many elements of `c` are not those of `a * b`, all three dense.
template <class T>
int wrong_elements(const T* c, const T* a, const T* b, int m, int k, int n, double tolerance) {
  int wrong = 0;
  for (std::int64_t i = 0; i < m; ++i) {
    for (std::int64_t j = 0; j < n; ++j) {
      long double total = 0;
      for (std::int64_t p = 0; p < k; ++p) total += static_cast<long double>(a[i * k + p]) * b[p * n + j];
      wrong += !(std::abs(c[i * n + j] - total) <= tolerance * std::sqrt(k));
    }
  }
  return wrong;
}

template <class... Axes, class A, class B>
std::string dot_mismatch(const A& a, const B& b, double tolerance = 1e-5) {
  return mismatch(dot<Axes...>(a, b), reference::dot(table(a), table(b), {detail::name_of<Axes>()...}), tolerance);
}

}  // namespace

TEST_CASE_TEMPLATE("products are right at every edge of a tile and block, in every layout", T, float, double) {
  std::vector<std::array<int, 3>> cases{{50, 530, 70}, {7, 1100, 150}, {200, 3, 300},
                                        {2, 40, 2100}, {130, 70, 1},   {1, 3000, 1}};
  for (const int m : {0, 1, 2, 3, 4, 5, 6, 7, 8, 13}) {
    for (const int n : {0, 1, 3, 8, 16, 21, 64, 91}) cases.push_back({m, (m + n) % 3 * 19, n});
  }
  const double tolerance = 20 * std::numeric_limits<T>::epsilon();
  for (const auto& sizes : cases) {
    const int m = sizes[0], k = sizes[1], n = sizes[2];
    CAPTURE(m);
    CAPTURE(k);
    CAPTURE(n);
    const auto a = random_normal<T>(Shape<Row, Channel>{Size<Row>{m}, Size<Channel>{k}}, 1);
    const auto b = random_normal<T>(Shape<Channel, Column>{Size<Channel>{k}, Size<Column>{n}}, 2);
    const auto wrong = [&](const Tensor<T, Host, Row, Column>& c) {
      return wrong_elements(c.data(), a.data(), b.data(), m, k, n, tolerance);
    };
    CHECK(wrong(dot<Channel>(a, b)) == 0);
    CHECK(wrong(dot<Channel>(a, copy_move_axis<Column, 0>(b))) == 0);
    CHECK(wrong(dot<Channel>(copy_move_axis<Channel, 0>(a), b)) == 0);
    CHECK(wrong(nn::Linear<Channel, Column, T>(b)(a)) == 0);
  }
}

TEST_CASE("dot skips padding wherever the ragged axes stand") {
  const auto x = sample(Shape<Batch, Time, Hidden>{batch_of({7, 0, 3})}, 1);
  const auto time_major = copy_as_time_major(x);
  const auto keys = sample(Shape<Hidden, Target, Batch>{x.shape(), Lengths<Target>{2, 5, 9}}, 2);
  const auto weight = sample(Shape<Hidden, Depth>{}, 3);
  const auto frames = sample(Shape<Batch, Depth, Time>{x.shape()}, 4);
  const auto shared = sample(Shape<Time, Heads>{Size<Time>{7}}, 5);
  CHECK(dot_mismatch<Hidden>(x, weight) == "");
  CHECK(dot_mismatch<Hidden>(weight, time_major) == "");
  CHECK(dot_mismatch<Hidden>(time_major, keys) == "");
  CHECK(dot_mismatch<Hidden>(x, time_major) == "");
  CHECK(dot_mismatch<Time>(x, frames) == "");
  CHECK(dot_mismatch<Time>(x, shared) == "");
  CHECK(dot_mismatch<Batch, Time>(x, frames) == "");
  CHECK(dot_mismatch<Batch>(x, frames) == "");
  CHECK(dot_mismatch<Batch, Hidden>(x, keys) == "");
  CHECK(dot_mismatch<Hidden, Time, Batch>(x, time_major) == "");
  CHECK(lengths<Target>(dot<Hidden>(x, keys)) == Ints{2, 5, 9});
  CHECK_THROWS_WITH_AS(dot<Row>(line({1, 2}), line({1, 2, 3})), "dot: the sizes of Row differ: 2 and 3", ShapeError);
  CHECK_THROWS_AS(dot<Time>(x, zeros(batch_of({7, 3, 0}))), ShapeError);
}

TEST_CASE("dot takes strided views, 16-bit floats and integers") {
  const auto x = sample(Shape<Row, Heads, Column, Depth>{grid(9, 8)}, 1);
  const auto y = sample(Shape<Depth, Beam, Heads, Channel>{Size<Beam>{3}, Size<Channel>{7}}, 2);
  CHECK(dot_mismatch<Heads, Depth>(slice<Column>(x, 1, 6), slice<Channel>(y, 2, 7)) == "");
  CHECK(dot_mismatch<Depth>(cast<Half>(x), cast<Half>(y), 2e-3) == "");
  CHECK(dot_mismatch<Depth, Heads>(cast<int>(x * 100), cast<int>(y * 100), 0) == "");
  CHECK(item(dot<Row>(ones<BFloat16>(rows(4096)), ones<BFloat16>(rows(4096)))) == 4096);
}

TEST_CASE("a layer adds its bias and applies its activation") {
  const auto x = sample(Shape<Time, Hidden, Batch>{batch_of({9, 2})}, 1);
  const auto weight = sample(Shape<Column, Hidden>{Size<Column>{21}}, 2);
  const auto shift = sample(Shape<Column>{weight.shape()}, 3);
  const nn::Linear<Hidden, Column> layer(weight, shift);
  const Data<Time, Batch, Column> y = layer(x);
  CHECK(mismatch(y, reference::join(reference::dot(table(x), table(weight), {"Hidden"}), table(shift),
                                    std::plus<>())) == "");
  CHECK(mismatch(layer(x, nn::Activation::relu), table(relu(y))) == "");
  CHECK(mismatch(layer(x, nn::Activation::gelu), table(gelu(y))) == "");
  CHECK(mismatch(layer(x, nn::Activation::gelu_tanh), table(gelu_tanh(y))) == "");
  CHECK(mismatch(layer(x, nn::Activation::silu), table(silu(y))) == "");
  CHECK(mismatch(layer(x, nn::Activation::sigmoid), table(sigmoid(y))) == "");
  CHECK(mismatch(layer(x, nn::Activation::tanh), table(tanh(y))) == "");

  const auto deep = random_normal(Shape<Row, Channel>{Size<Row>{3}, Size<Channel>{1200}}, 4);
  const nn::Linear<Channel, Column> deep_layer(random_normal(Shape<Channel, Column>{deep.shape(), shift.shape()}, 5),
                                               shift);
  CHECK(mismatch(deep_layer(deep, nn::Activation::relu), table(relu(deep_layer(deep))), 0) == "");
}

TEST_CASE("a square layer's weight is [Out, Prime<In>], and may have 16 bits") {
  const auto weight = from_values(Shape<Heads, Prime<Heads>>{}, {1, 2, 3, 4});
  const auto x = from_values(Shape<Heads>{}, {10, 1});
  CHECK(to_vector(nn::Linear<Heads, Heads>(weight)(x)) == Floats{12, 34});
  CHECK(to_vector(nn::Linear<Heads, Heads>(cast<BFloat16>(weight), cast<BFloat16>(x))(x)) == Floats{22, 35});
  CHECK(to_vector(cast<float>(nn::Linear<Heads, Heads, Half>(cast<Half>(weight))(cast<Half>(x)))) == Floats{12, 34});

  const auto large = random_normal<Half>(Shape<Column, Channel>{Size<Column>{150}, Size<Channel>{600}}, 1);
  const auto input = random_normal(Shape<Row, Channel>{rows(7), large.shape()}, 2);
  CHECK(mismatch(nn::Linear<Channel, Column>(large)(input), table(dot<Channel>(input, cast<float>(large))), 1e-4) ==
        "");
}

TEST_CASE("a layer checks its run-time sizes") {
  using Layer = nn::Linear<Row, Column>;
  CHECK_THROWS_WITH_AS(Layer(ones(grid(2, 3)))(line({1, 2, 3})),
                       "Linear: the sizes of Row differ: 3 in the input and 2 in the weight", ShapeError);
  CHECK_THROWS_AS(Layer(ones(grid(2, 3)), ones(Shape<Column>{Size<Column>{2}})), ShapeError);
  CHECK_THROWS_WITH_AS(Layer()(line({1})), "Linear: the layer has no weight", Error);
  CHECK(to_vector(Layer(ones(grid(0, 2)), full(Shape<>{}, 5))(zeros(rows(0)))) == Floats{5, 5});
}

TEST_CASE("one or two rows times many columns") {
  const auto w = sample(Shape<Column, Channel>{Size<Column>{5}, Size<Channel>{301}}, 2);
  for (const int count : {1, 2}) {
    const auto x = sample(grid(count, 5), 1);
    const auto expected = reference::dot(table(x), table(w), {"Column"});
    CHECK(mismatch(dot<Column>(x, w), expected) == "");
    CHECK(mismatch(nn::Linear<Column, Channel>(w)(x), expected) == "");
  }
}

// It is null unless the library was built with AddressSanitizer.
extern "C" [[gnu::weak]] void __asan_init();  // NOLINT(bugprone-reserved-identifier,readability-identifier-naming)

TEST_CASE("deep products agree with sums over a period" * doctest::test_suite("large")) {
  const auto check_product = [](std::int64_t rows, std::int64_t periods, std::int64_t columns, bool is_layer) {
    // Small integers make every sum exact, and both matrices repeat after 7 steps of the depth.
    const auto left = [](std::int64_t i, std::int64_t k) { return static_cast<float>((i * 5 + k % 7 * 3) % 11 - 4); };
    const auto right = [](std::int64_t k, std::int64_t j) { return static_cast<float>((j * 2 + k % 7) % 13 - 5); };
    const std::int64_t depth = 7 * periods;
    auto a = zeros(Shape<Row, Channel>{Size<Row>{rows}, Size<Channel>{depth}});
    auto b = zeros(Shape<Channel, Column>{a.shape(), Size<Column>{columns}});
    float* next = a.data();
    for (std::int64_t i = 0; i < rows * depth; ++i) *next++ = left(i / depth, i % depth);
    next = b.data();
    for (std::int64_t i = 0; i < depth * columns; ++i) *next++ = right(i / columns, i % columns);
    float sums[11][13] = {};
    for (int i = 0; i < 11 * 13 * 7; ++i) sums[i % 11][i % 13] += left(i % 11, i % 7) * right(i % 7, i % 13);

    const auto c = is_layer ? nn::Linear<Channel, Column>(b)(a) : dot<Channel>(a, b);
    const float* found = c.data();
    std::int64_t wrong = 0;
    for (std::int64_t i = 0; i < rows * columns; ++i)
      wrong += found[i] != static_cast<float>(periods) * sums[i / columns % 11][i % columns % 13];
    CHECK(wrong == 0);
  };
  check_product(101, 77, 70, true);
  check_product(2, 77, 515, false);
  // This one is packed whole, which would take a sanitized library minutes.
  if (!__asan_init) check_product(1400, 215, 770, false);
}

TEST_CASE("small and thin products do not depend on the number of threads" * doctest::test_suite("threads")) {
  const auto pixels = random_normal(grid(70'001, 3), 1);
  const auto planes = random_normal(grid(5, 50'001), 2);
  const auto mixing = random_normal(Shape<Column, Channel>{pixels.shape(), Size<Channel>{2}}, 3);
  const auto wide = random_normal(Shape<Channel, Column>{Size<Channel>{260}, Size<Column>{777}}, 4);
  const auto vector = random_normal(Shape<Channel>{wide.shape()}, 5);
  const auto products = [&] {
    return std::vector{to_vector(dot<Column>(pixels, pixels)), to_vector(dot<Row>(pixels, pixels)),
                       to_vector(dot<Row>(planes, planes)), to_vector(dot<Column>(pixels, mixing)),
                       to_vector(dot<Channel>(vector, wide))};
  };
  const auto shared = products();
  const ThreadLimit limit(1);
  CHECK((products() == shared));
}

TEST_SUITE_END();
