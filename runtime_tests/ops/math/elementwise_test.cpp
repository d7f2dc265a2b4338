#include <cmath>

#include "support/reference.hpp"

TEST_SUITE_BEGIN("elementwise");

using reference::join;
using Bools = std::vector<bool>;

TEST_CASE("arithmetic broadcasts by name, in any layout") {
  for (const int channels : {0, 1, 3, 37, 600}) {
    const auto x = sample(Shape<Batch, Time, Channel>{batch_of({3, 0, 1}), Size<Channel>{channels}}, 1);
    const auto turned = sample(Shape<Channel, Time, Batch>{x.shape()}, 2);
    const auto gain = sample(Shape<Channel>{x.shape()}, 3);
    const auto per_frame = sample(Shape<Time, Batch>{x.shape()}, 4);
    CHECK(mismatch(x + turned, join(table(x), table(turned), std::plus<>())) == "");
    CHECK(mismatch(gain - turned, join(table(gain), table(turned), std::minus<>())) == "");
    CHECK(mismatch(x * per_frame, join(table(x), table(per_frame), std::multiplies<>())) == "");
    CHECK(mismatch(x / gain, join(table(x), table(gain), std::divides<>())) == "");
    CHECK(mismatch(2 - -x * 0.5, reference::apply(table(x), [](double value) { return 2 + value / 2; })) == "");
  }
  const auto large = sample(grid(70, 80), 5);
  const auto across = sample(Shape<Column, Row>{large.shape()}, 6);
  CHECK(mismatch(large + across, join(table(large), table(across), std::plus<>())) == "");
  CHECK(item(full(Shape<>{}, 3) * 2) == 6);
}

TEST_CASE("operands must agree on sizes and lengths") {
  CHECK_THROWS_WITH_AS(line({1, 2}) + line({1}), "operator+: the sizes of Row differ: 2 and 1", ShapeError);
  CHECK_THROWS_WITH_AS(zeros(batch_of({3, 2})) + zeros(batch_of({2, 3})),
                       "operator+: the lengths of Time differ: 3 and 2 for sequence 0", ShapeError);
  CHECK_THROWS_AS(zeros(batch_of({3, 3})) + zeros(batch_of({3, 2})), ShapeError);

  const auto x = ones(Shape<Batch, Time>{Size<Batch>{2}, Size<Time>{3}, Lengths<Time>{2, 1}});
  const auto shared = from_values(Shape<Time>{Size<Time>{3}, Lengths<Time>{2}}, {10, 20, junk});
  CHECK(to_vector(shared + x) == Floats{11, 21, 0, 11, 0, 0});
  CHECK_THROWS_AS(with_lengths<Time>(shared, {1}) + x, ShapeError);
}

TEST_CASE("comparisons and logic give bools") {
  const auto a = line({1, 2, 3, junk});
  const auto b = line({2, 2, 2, 2});
  CHECK(to_vector(a == b) == Bools{false, true, false, false});
  CHECK(to_vector(a != b) == Bools{true, false, true, true});
  CHECK(to_vector(a < b) == Bools{true, false, false, false});
  CHECK(to_vector(a <= 2) == Bools{true, true, false, false});
  CHECK(to_vector(2 > a) == Bools{true, false, false, false});
  CHECK(to_vector(a >= b) == Bools{false, true, true, false});

  const auto p = line<bool>({false, false, true, true, true, false, true, false, true});
  const auto q = line<bool>({false, true, false, true, false, false, true, true, true});
  CHECK(mismatch(p && q, join(table(p), table(q), std::logical_and<>())) == "");
  CHECK(mismatch(p & q, join(table(p), table(q), std::logical_and<>())) == "");
  CHECK(mismatch(p || q, join(table(p), table(q), std::logical_or<>())) == "");
  CHECK(mismatch(p | q, join(table(p), table(q), std::logical_or<>())) == "");
  CHECK(mismatch(p ^ q, join(table(p), table(q), std::not_equal_to<>())) == "");
  CHECK(mismatch(p < q, join(table(p), table(q), std::less<>())) == "");
  CHECK(mismatch(p >= q, join(table(p), table(q), std::greater_equal<>())) == "");
  CHECK(mismatch(!p, reference::apply(table(p), std::logical_not<>())) == "");
  CHECK(to_vector(iota<Row>(rows(3)) == Index<Row>{1}) == Bools{false, true, false});
}

TEST_CASE("where selects, and minimum, maximum and clip keep NaN") {
  const auto x = line({-2, 0.5, 3, junk});
  CHECK(to_vector(where(x > 0, x, -1)) == Floats{-1, 0.5, 3, -1});
  CHECK(to_vector(where(x > 0, 1, 0)) == Floats{0, 1, 1, 0});
  CHECK(to_vector(where(x > 0, line<std::int64_t>({1, 2, 3, 4}), 0)) == Ints{0, 2, 3, 0});
  CHECK(mismatch(minimum(x, 1), table(line({-2, 0.5, 1, junk}))) == "");
  CHECK(mismatch(minimum(1, x), table(line({-2, 0.5, 1, junk}))) == "");
  CHECK(mismatch(maximum(x, 1), table(line({1, 1, 3, junk}))) == "");
  CHECK(mismatch(maximum(1, cast<double>(x)), table(line({1, 1, 3, junk}))) == "");
  CHECK(mismatch(clip(x, -1, full(Shape<>{}, 1)), table(line({-1, 0.5, 1, junk}))) == "");
  CHECK(mismatch(pow(x, 2), table(line({4, 0.25, 9, junk}))) == "");
  CHECK(mismatch(pow(4, x), table(line({0.0625, 2, 64, junk}))) == "");
}

TEST_CASE("integers wrap around, and padding is not divided by") {
  constexpr int lowest = std::numeric_limits<int>::min();
  CHECK(to_vector(line<int>({lowest, 7, -7}) / line<int>({-1, 2, 2})) == std::vector{lowest, 3, -3});
  CHECK(to_vector(line<int>({lowest, 5}) - 1) == std::vector{std::numeric_limits<int>::max(), 4});
  CHECK(to_vector(abs(line<int>({-3, 0, 3})) + relu(line<int>({-1, 1, 0}))) == std::vector{3, 1, 3});
  CHECK(to_vector(line<std::uint8_t>({200, 3}) * 2) == std::vector<std::uint8_t>{144, 6});
  CHECK(to_vector(line<std::int64_t>({1LL << 60}) + 1) == Ints{(1LL << 60) + 1});
  CHECK(to_vector(12 / from_values<std::int64_t>(batch_of({2, 1}), {3, 4, 6, 0})) == Ints{4, 3, 2, 0});
}

TEST_CASE("cast truncates and saturates") {
  CHECK(to_vector(cast<int>(line({-1.9F, 2.9F, 3e9F, -inf, junk}))) == std::vector{-1, 2, INT32_MAX, INT32_MIN, 0});
  CHECK(to_vector(cast<std::uint8_t>(line({-5, 254.5, 300}))) == std::vector<std::uint8_t>{0, 254, 255});
  CHECK(to_vector(cast<bool>(line({0, -0.5, junk}))) == Bools{false, true, true});
  CHECK(to_vector(cast<float>(line<bool>({true, false}))) == Floats{1, 0});
  CHECK(to_vector(cast<Index<Vocab>>(line<int>({4})))[0].value == 4);
  CHECK(to_vector(cast<float>(cast<Half>(line({2049, 2051, 65519, 65520, 3e-8F})))) ==
        Floats{2048, 2052, 65504, inf, 0x1p-24F});
  CHECK(to_vector(cast<float>(cast<BFloat16>(line({257, 259, 258.5})))) == Floats{256, 260, 258});
  CHECK(to_vector(eval(cast<float>(cast<Half>(lazy(line({2049}))) + 1))) == Floats{2049});
}

TEST_CASE_TEMPLATE("every 16-bit float converts exactly, and halfway values go to even", T, Half, BFloat16) {
  constexpr int fraction_bits = std::is_same_v<T, Half> ? 10 : 7;
  constexpr int top_exponent = 0x7FFF >> fraction_bits;
  auto all = zeros<T>(rows(65536));
  for (int bits = 0; bits < 65536; ++bits) all.data()[bits].bits = static_cast<std::uint16_t>(bits);
  const auto wide = cast<float>(all);
  const auto back = cast<T>(wide);
  const auto halfway = cast<T>(slice<Row>(wide, 0, 65535) / 2 + slice<Row>(wide, 1, 65536) / 2);
  int wrong = 0;
  for (int bits = 0; bits < 65535; ++bits) {
    const int exponent = (bits & 0x7FFF) >> fraction_bits;
    const int fraction = bits & ((1 << fraction_bits) - 1);
    const double finite = std::ldexp(fraction + (exponent > 0 ? 1 << fraction_bits : 0),
                                     std::max(exponent, 1) - top_exponent / 2 - fraction_bits);
    const double expected = (bits >= 0x8000 ? -1 : 1) * (exponent < top_exponent ? finite : fraction == 0 ? inf : junk);
    wrong +=
        !reference::is_close(wide.data()[bits], expected, 0) || !reference::is_close(all.data()[bits], expected, 0);
    wrong += !reference::is_close(back.data()[bits], expected, 0) || !reference::is_close(T(expected), expected, 0);
    if (std::isfinite(wide.data()[bits + 1]) && std::isfinite(expected))
      wrong += halfway.data()[bits].bits != bits + bits % 2;
  }
  CHECK(wrong == 0);
}

TEST_CASE("16-bit floats are computed as floats") {
  const auto x = sample<Half>(Shape<Batch, Time, Hidden>{batch_of({9, 2})}, 1);
  const auto gain = sample<Half>(Shape<Hidden>{}, 2);
  CHECK(mismatch(x * gain, join(table(x), table(gain), std::multiplies<>()), 1e-3) == "");
  CHECK(item(eval(lazy(full<Half>(Shape<>{}, 60000)) * 1e5 / 2e5)) == 30000);
}

TEST_CASE("assignment and in-place operators write by name") {
  auto x = from_values(batch_of({2, 1}), {1, 2, 3, 7});
  x += from_values(Shape<Batch>{x.shape()}, {10, 20});
  x -= 1;
  x *= transpose<Time, Batch>(full(x.shape(), 4));
  x /= lazy(ones(x.shape())) * 2;
  CHECK(to_vector(x) == Floats{20, 22, 44, 0});
  assign(select(x, Index<Time>{0}), 5);
  assign(select(x, Index<Batch>{0}), lazy(select(x, Index<Batch>{0})) + 1);
  CHECK(to_vector(x) == Floats{6, 23, 5, 0});
  assign(x, from_values(Shape<Time>{Size<Time>{2}}, {8, 9}));
  CHECK(Floats(x.data(), x.data() + 4) == Floats{8, 9, 8, 7});
  CHECK_THROWS_AS(assign(x, zeros(batch_of({2, 2}))), ShapeError);
}

TEST_CASE("writes are right when the source overlaps the target") {
  auto x = cast<float>(iota<Row>(rows(1000)));
  slice<Row>(x, 1, 1000) += slice<Row>(x, 0, 999);
  assign(slice<Row>(x, 2, 1000), slice<Row>(x, 1, 999));
  for (const int i : {2, 9, 500, 999}) CHECK(x(Index<Row>{i}) == static_cast<float>(2 * i - 3));

  auto small = cast<float>(iota<Row>(rows(17)));
  slice<Row>(small, 1, 17) += slice<Row>(small, 0, 16);
  CHECK(to_vector(slice<Row>(small, 8, 11)) == Floats{15, 17, 19});
  CHECK(item(sum<Row>(slice<Row>(small, 0, 16) + slice<Row>(small, 1, 17))) == 225 + 256);

  auto square = from_values(grid(2, 2), {1, 2, 3, 4});
  square += wrap(square.data(), grid(2, 2), {1, 2});
  CHECK(to_vector(square) == Floats{2, 5, 5, 8});
  square -= select(square, Index<Row>{0});
  CHECK(to_vector(square) == Floats{0, 0, 3, 3});
}

TEST_CASE("an expression gives what its operations give one by one") {
  const auto x = sample(Shape<Batch, Time, Channel>{batch_of({4, 1}), Size<Channel>{45}}, 1);
  const auto gain = sample(Shape<Channel>{x.shape()}, 2);
  const auto shift = sample(Shape<Time, Batch>{x.shape()}, 3);
  CHECK(mismatch(eval(relu(lazy(x) * gain + shift)), table(relu(x * gain + shift))) == "");
  const auto chain = where(lazy(gain) > 0 && !(lazy(x) < shift), tanh(lazy(gain) - 1), sin(lazy(shift)) / x);
  CHECK(mismatch(eval(chain), table(where(gain > 0 && !(x < shift), tanh(gain - 1), sin(shift) / x))) == "");
  CHECK_THROWS_AS(eval(lazy(line({1})) + line({1, 2})), ShapeError);
}

TEST_CASE("an expression owns its operands, and reads them at eval") {
  const auto make = [] {
    const auto local = line({1, 2});
    const float factor = 3;
    return lazy(local) * factor + line({10, 20});
  };
  const auto expression = make();
  CHECK(to_vector(eval(expression)) == Floats{13, 26});
  auto x = line({1, 2});
  const auto twice = lazy(x) * 2;
  x += 1;
  CHECK(to_vector(eval(twice)) == Floats{4, 6});
}

TEST_CASE("a chain may mix elements of all sizes") {
  const auto ids = cast<std::int64_t>(iota<Row>(Shape<Row>{Size<Row>{43}}));
  const auto x = cast<float>(ids);
  const auto bytes = cast<std::uint8_t>(ids);
  const auto is_small = x < 20;
  const auto power = pow(floor(sqrt(lazy(x))), 3) + pow(lazy(x), 2);
  const auto quotient = cast<int>(lazy(bytes) * 7) / (cast<int>(lazy(ids)) - 50);
  const auto found =
      to_vector(eval(where(lazy(is_small) || lazy(x) > 40, cast<double>(power), cast<double>(quotient))));
  // A register holds more of these than there are copies of a repeated value.
  const auto flags = to_vector(eval((lazy(bytes) > full<std::uint8_t>(Shape<>{}, 9)) != lazy(is_small)));
  const auto mapped = to_vector(map_elements([](std::uint8_t a, bool b) { return b != (a > 9); }, bytes, is_small));
  CHECK((mapped == flags));
  for (int i = 0; i < 43; ++i) {
    const int root = static_cast<int>(std::sqrt(i));
    CHECK(found[i] == (i < 20 || i > 40 ? root * root * root + i * i : i * 7 % 256 / (i - 50)));
    CHECK(flags[i] == ((i > 9) != (i < 20)));
  }
}

TEST_CASE("a 16-bit float inside a chain is rounded as a stored one is") {
  const auto x = line({65519, 65520, -1e30F, 3.4e38F, 2049, 2051, 257, 259, 0x1p-25F, 0x3p-25F, 6.1e-5F, -inf, junk});
  CHECK(mismatch(eval(cast<float>(cast<Half>(lazy(x)))), table(cast<float>(cast<Half>(x))), 0) == "");
  CHECK(mismatch(eval(cast<float>(cast<BFloat16>(lazy(x)))), table(cast<float>(cast<BFloat16>(x))), 0) == "");
}

TEST_CASE("the end of a row is computed once, also in place") {
  for (const int count : {7, 8, 9, 21, 45, 4099}) {
    auto x = sample(grid(3, count), 1);
    const auto twice = reference::apply(table(x), [](double value) { return 2 * value; });
    const auto gain = full(Shape<Column>{x.shape()}, 2);
    auto y = x;
    CHECK(mismatch(2 * x, twice) == "");
    CHECK(mismatch(x * gain, twice) == "");
    CHECK(mismatch(x += x, twice) == "");
    CHECK(mismatch(y *= gain, twice) == "");
  }
}

TEST_SUITE_END();
