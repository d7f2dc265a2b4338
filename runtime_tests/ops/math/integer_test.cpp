#include <sstream>

#include "support/reference.hpp"

TEST_SUITE_BEGIN("integers");

namespace {

using Int32s = std::vector<int>;

/// As a logger or a formatter is.
struct Collector {
  template <class X>
  int operator<<(const X& /*x*/) {
    return 1;
  }
  template <class X>
  int operator%(const X& /*x*/) {
    return 2;
  }
};

}  // namespace

TEST_CASE("a remainder has the sign of the dividend, and only a valid divisor of 0 throws") {
  CHECK(to_vector(line<int>({7, -7, 7, -7, INT32_MIN}) % line<int>({3, 3, -3, -3, -1})) == Int32s{1, -1, 1, -1, 0});
  auto divisors = from_values<int>(batch_of({2, 1}), {5, 4, 7, 0});
  CHECK(to_vector(12 % divisors) == Int32s{2, 0, 5, 0});
  CHECK(message_of<Error>([&] { divisors %= divisors - 7; }) == "operator%=: integer division by zero");
  CHECK(to_vector(divisors) == Int32s{5, 4, 7, 0});
}

TEST_CASE("a negative or wide shift moves all bits out") {
  const auto counts = line<int>({0, 2, 31, 32, -1});
  CHECK(to_vector(-5 << counts) == Int32s{-5, -20, INT32_MIN, 0, 0});
  CHECK(to_vector(-5 >> counts) == Int32s{-5, -2, -1, -1, -1});
  CHECK(to_vector(5 >> counts) == Int32s{5, 1, 0, 0, 0});
}

TEST_CASE("bit operations take integers and bools, also in place") {
  auto x = line<int>({12, -1});
  CHECK(to_vector(~x) == Int32s{-13, 0});
  CHECK(to_vector(x &= 10) == Int32s{8, 10});
  CHECK(to_vector(x |= 3) == Int32s{11, 11});
  CHECK(to_vector(x ^= line<int>({1, 8})) == Int32s{10, 3});
  CHECK(to_vector(x <<= 2) == Int32s{40, 12});
  CHECK(to_vector(line<int>({40, 12}) >>= 3) == Int32s{5, 1});
  auto flags = ~line<bool>({true, false, false});
  CHECK(to_vector(flags &= line<bool>({true, true, false})) == std::vector{false, true, false});
}

TEST_CASE("a signed byte keeps its sign, and wraps around also beside wider elements") {
  using Bytes = std::vector<std::int8_t>;
  const auto x = line<std::int8_t>({-128, -3, 100, 127});
  CHECK(to_vector(x / -1) == Bytes{-128, 3, -100, -127});
  CHECK(to_vector(eval(cast<float>(lazy(x) + x))) == Floats{0, -6, -56, -2});
  CHECK(to_vector(eval(cast<int>(cast<std::uint8_t>(lazy(x))))) == Int32s{128, 253, 100, 127});
  CHECK(to_vector(map_elements([](std::int8_t a) { return a * 2; }, x)) == Int32s{-256, -6, 200, 254});
  CHECK(to_vector(quantize<std::int8_t>(line({-3, -1000, 1000}), 2, -1)) == Bytes{-3, -128, 127});
  CHECK(to_vector(dequantize(x, 0.5, -128)) == Floats{0, 62.5, 114, 127.5});
  CHECK(message_of<Error>([&] { return x + 128; }) == "operator+: the value 128 does not fit the element type int8_t");
  CHECK((std::ostringstream() << x).str() == "int8_t[Row=4]\n[-128, -3, 100, 127]");
}

TEST_CASE("streams and formatters keep their operators") {
  const auto x = line<int>({1, 2});
  CHECK((std::ostringstream() << x << (x << 1)).str() == "int32_t[Row=2]\n[1, 2]int32_t[Row=2]\n[2, 4]");
  CHECK((Collector() << x) + Collector() % x == 3);
}

TEST_SUITE_END();
