#include <cmath>

#include "support/reference.hpp"

TEST_SUITE_BEGIN("normalize");

namespace {

using reference::join;

template <class A, class X>
void check_normalizations(const X& x, double tolerance = 1e-5) {
  using T = element_t<X>;
  const std::string axis = detail::name_of<A>();
  const reference::Table entries = table(x);
  const auto gain = sample<T>(Shape<A>{x.shape()}, 7);
  const auto shift = sample<T>(Shape<Channel>{x.shape()}, 8);
  const auto squares = join(entries, entries, std::multiplies<>());
  const auto scaled = [&](const reference::Table& a) { return join(a, table(gain), std::multiplies<>()); };

  const auto weights = reference::softmax(entries, axis);
  CHECK(mismatch(softmax<A>(x), weights, tolerance) == "");
  CHECK(mismatch(log_softmax<A>(x), reference::apply(weights, [](double p) { return std::log(p); }), tolerance) == "");
  const auto standard = reference::layer_norm(entries, axis, 0.01);
  CHECK(mismatch(layer_norm<A>(x, 0.01), standard, tolerance) == "");
  CHECK(mismatch(layer_norm<A>(x, gain, shift, 0.01), join(scaled(standard), table(shift), std::plus<>()), tolerance) ==
        "");
  const auto rms = join(entries, reference::reduce(squares, {axis}, reference::mean),
                        [](double value, double square) { return value / std::sqrt(square + 0.01); });
  CHECK(mismatch(rms_norm<A>(x, 0.01), rms, tolerance) == "");
  CHECK(mismatch(rms_norm<A>(x, gain, 0.01), scaled(rms), tolerance) == "");
  const auto unit = join(entries, reference::reduce(squares, {axis}, reference::sum),
                         [](double value, double square) { return value / std::sqrt(square); });
  CHECK(mismatch(l2_normalize<A>(x), unit, tolerance) == "");
}

}  // namespace

TEST_CASE("normalisations match the reference along each axis, with NaN in the padding") {
  for (const int channels : {0, 1, 8, 41}) {
    const auto x = sample(Shape<Batch, Time, Channel>{batch_of({5, 0, 2}), Size<Channel>{channels}}, 1);
    check_normalizations<Channel>(x);
    check_normalizations<Time>(x);
    check_normalizations<Batch>(x);
  }
  check_normalizations<Channel>(sample(Shape<Channel>{Size<Channel>{1100}}, 2));
}

TEST_CASE("normalisations take views and other floats") {
  const Shape<Channel, Time, Batch> shape{batch_of({19, 3}), Size<Channel>{5}};
  check_normalizations<Time>(transpose<Batch, Time, Channel>(sample<double>(shape, 1)), 1e-12);
  check_normalizations<Channel>(sample<BFloat16>(shape, 2), 1e-2);
}

TEST_CASE("a softmax of nothing is zeros") {
  CHECK(to_vector(softmax<Time>(zeros(batch_of({0, 2})))) == Floats{0, 0, 0.5, 0.5});
  CHECK(to_vector(softmax<Time>(zeros(batch_of({0, 0})))).empty());
  CHECK(to_vector(softmax<Column>(zeros(grid(0, 3)))).empty());
  CHECK(to_vector(softmax<Row>(line({-inf, -inf}))) == Floats{0, 0});
  CHECK(to_vector(log_softmax<Row>(line({-inf, -inf}))) == Floats{-inf, -inf});
  const auto scores =
      zeros(Shape<Batch, Time, Key>{Size<Batch>{1}, Size<Time>{3}, Size<Key>{3}, Lengths<Time>{2}, Lengths<Key>{2}});
  CHECK(to_vector(softmax<Key>(scores)) == Floats{0.5, 0.5, 0, 0.5, 0.5, 0, 0, 0, 0});
}

TEST_CASE("a softmax takes extreme scores, and keeps NaN") {
  CHECK(to_vector(softmax<Row>(line({3e38F, -3e38F, -inf, 3e38F}))) == Floats{0.5, 0, 0, 0.5});
  CHECK(to_vector(log_softmax<Row>(line({0, -1000}))) == Floats{0, -1000});
  for (const float other : {1.0F, -inf}) {
    for (const int place : {0, 9, 20}) {
      auto x = full(rows(21), other);
      x(Index<Row>{place}) = junk;
      CHECK(mismatch(softmax<Row>(x), table(full(rows(21), junk))) == "");
    }
  }
}

TEST_CASE("norms use only valid entries, and survive a large offset") {
  const auto x = from_values(Shape<Batch, Time>{Size<Batch>{1}, Size<Time>{3}, Lengths<Time>{2}}, {1, 3, junk});
  CHECK(to_vector(layer_norm<Time>(x, ones(Shape<>{}), zeros(Shape<>{}), 0)) == Floats{-1, 1, 0});
  const auto offset = sample(rows(100), 1) + 1e6;
  CHECK(mismatch(layer_norm<Row>(offset, 0), reference::layer_norm(table(offset), "Row", 0)) == "");
  CHECK(to_vector(l2_normalize<Row>(line({0, 0}))) == Floats{0, 0});
  CHECK_THROWS_AS(layer_norm<Row>(offset, ones(rows(99)), zeros(rows(100))), ShapeError);
  CHECK_THROWS_AS(rms_norm<Row>(offset, -1), Error);
}

TEST_CASE("lines of every length around a vector's, also in place and far from zero") {
  for (int count = 1; count < 70; count += count < 20 ? 1 : 7) {
    const auto x = sample(grid(2, count), 1);
    CHECK(mismatch(softmax<Column>(x * 1), reference::softmax(table(x), "Column")) == "");
    for (const float offset : {0.0F, 2.0F, -1e4F}) {
      const auto far = x + offset;
      CHECK(mismatch(layer_norm<Column>(far * 1), reference::layer_norm(table(far), "Column", 1e-5)) == "");
    }
  }
}

TEST_SUITE_END();
