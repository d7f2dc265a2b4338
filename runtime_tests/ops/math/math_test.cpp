// The elementary functions against libm in double precision.
#include <cmath>
#include <cstring>

#include "support/reference.hpp"

TEST_SUITE_BEGIN("math");

namespace {

/// Floats of every size, many where the functions bend, and the special ones.
Data<Row> arguments() {
  Floats values{0, -0.0F, inf, -inf, junk, 1, -1, 88.72F, 88.73F, -87.4F, -103.9F, -104.1F, 1e-45F, 3.4e38F, -3.4e38F};
  for (std::uint64_t bits = 0; bits < 1ULL << 32; bits += 200'003) {
    values.push_back(detail::kernels::bit_cast<float>(static_cast<std::uint32_t>(bits)));
  }
  for (int i = -12'000; i <= 12'000; ++i) values.push_back(static_cast<float>(i) / 997);
  return line(values);
}

/// The error may be `relative` of the result, or `absolute`.
void check_floats(const Data<Row>& x, const Data<Row>& found, double (*function)(double), double relative,
                  double absolute) {
  for (const auto i : indices<Row>(x)) {
    const double exact = function(x(i));
    const bool overflows = std::abs(exact) > std::numeric_limits<float>::max();
    const bool right = std::isnan(exact) ? std::isnan(found(i))
                       : overflows       ? found(i) == std::copysign(inf, exact)
                                         : std::abs(found(i) - exact) <= std::max(relative * std::abs(exact), absolute);
    if (!right) FAIL("f(", x(i), ") is ", found(i), ", not ", exact, ": off by ", found(i) - exact);
  }
}

template <class Operation>
void check(Operation operation, double (*function)(double), double relative = 3e-7, double absolute = 2e-45) {
  static const Data<Row> x = arguments();
  check_floats(x, operation(x), function, relative, absolute);
  const auto wide = line<double>({-3.5, -0.25, 0, 1e-3, 0.7, 20, inf, -inf, junk});
  CHECK(mismatch(operation(wide), reference::apply(table(wide), function), 1e-14) == "");
}

double logistic(double x) { return 1 / (1 + std::exp(-x)); }

}  // namespace

// clang-format off
TEST_CASE("abs") { check([](const auto& x) { return abs(x); }, std::fabs, 0); }
TEST_CASE("exp") { check([](const auto& x) { return exp(x); }, std::exp); }
TEST_CASE("log") { check([](const auto& x) { return log(x); }, std::log); }
TEST_CASE("expm1") { check([](const auto& x) { return expm1(x); }, std::expm1); }
TEST_CASE("log1p") { check([](const auto& x) { return log1p(x); }, std::log1p); }
TEST_CASE("floor") { check([](const auto& x) { return floor(x); }, std::floor, 0, 0); }
TEST_CASE("ceil") { check([](const auto& x) { return ceil(x); }, std::ceil, 0, 0); }
TEST_CASE("sqrt") { check([](const auto& x) { return sqrt(x); }, std::sqrt); }
TEST_CASE("rsqrt") { check([](const auto& x) { return rsqrt(x); }, [](double x) { return 1 / std::sqrt(x); }); }
TEST_CASE("sin") { check([](const auto& x) { return sin(x); }, std::sin); }
TEST_CASE("cos") { check([](const auto& x) { return cos(x); }, std::cos); }
TEST_CASE("tanh") { check([](const auto& x) { return tanh(x); }, std::tanh); }
TEST_CASE("erf") { check([](const auto& x) { return erf(x); }, std::erf); }
TEST_CASE("relu") { check([](const auto& x) { return relu(x); }, [](double x) { return x < 0 ? 0 : x; }, 0); }
// These two are 0 where exp(-x) overflows, as their formulas are with libm.
TEST_CASE("sigmoid") { check([](const auto& x) { return sigmoid(x); }, logistic, 3e-7, 1e-38); }
TEST_CASE("silu") { check([](const auto& x) { return silu(x); }, [](double x) { return x * logistic(x); }, 3e-7, 1e-36); }
// clang-format on

TEST_CASE("softplus") {
  check([](const auto& x) { return softplus(x); }, [](double x) { return x > 50 ? x : std::log1p(std::exp(x)); });
}

TEST_CASE("gelu") {
  check([](const auto& x) { return gelu(x); }, [](double x) { return x / 2 * (1 + std::erf(x / std::sqrt(2.0))); },
        3e-7, 1e-7);
}

TEST_CASE("gelu_tanh") {
  const auto formula = [](double x) {
    return x / 2 * (1 + std::tanh(std::sqrt(2 / M_PI) * (x + 0.044715 * x * x * x)));
  };
  check([](const auto& x) { return gelu_tanh(x); }, formula, 3e-7, 1e-7);
}

TEST_CASE("odd functions keep the sign of zero") {
  const auto zero = line({-0.0F});
  CHECK(std::signbit(to_vector(tanh(zero))[0]));
  CHECK(std::signbit(to_vector(erf(zero))[0]));
  CHECK(std::signbit(to_vector(sqrt(zero))[0]));
  CHECK(std::signbit(to_vector(expm1(zero))[0]));
  CHECK(std::signbit(to_vector(log1p(zero))[0]));
  CHECK(std::signbit(to_vector(floor(zero))[0]));
  CHECK(std::signbit(to_vector(ceil(zero - 0.5))[0]));
}

TEST_SUITE_END();
