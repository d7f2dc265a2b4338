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

/// Doubles of every size, and many where the functions bend. They must be within 2.5 epsilons of the result.
template <class Operation>
void check_doubles(Operation operation, long double (*function)(long double)) {
  std::vector<double> values{709.78, 709.79, -745.1, -745.2, 0x1.921fb54442d18p+15, 0x1.6c6cbc45dc8dep+5};
  for (std::uint64_t i = 1; i < 1500; ++i) values.push_back(detail::kernels::bit_cast<double>(i * 0x9E3779B97F4A7C15U));
  for (int i = -1500; i <= 1500; ++i) values.insert(values.end(), {i / 211.0, i / 2.03});
  const std::vector<double> found = to_vector(operation(line<double>(values)));
  for (std::size_t i = 0; i < values.size(); ++i) {
    const long double exact = function(values[i]);
    const bool right = std::isnan(exact) ? std::isnan(found[i])
                                         : found[i] == static_cast<double>(exact) ||
                                               std::abs(found[i] - exact) <= 0x2.8p-52L * std::abs(exact) + 0x1p-1074L;
    if (!right) FAIL("f(", values[i], ") is ", found[i], ", not ", exact, ": off by ", found[i] - exact);
  }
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
TEST_CASE("round") { check([](const auto& x) { return round(x); }, std::nearbyint, 0, 0); }
TEST_CASE("lgamma") { check([](const auto& x) { return lgamma(x); }, std::lgamma); }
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

TEST_CASE("doubles keep their precision") {
  check_doubles([](const auto& x) { return exp(x); }, std::exp);
  check_doubles([](const auto& x) { return log(x); }, std::log);
  check_doubles([](const auto& x) { return expm1(x); }, std::expm1);
  check_doubles([](const auto& x) { return log1p(x); }, std::log1p);
  check_doubles([](const auto& x) { return sin(x); }, std::sin);
  check_doubles([](const auto& x) { return cos(x); }, std::cos);
  check_doubles([](const auto& x) { return tanh(x); }, std::tanh);
  check_doubles([](const auto& x) { return erf(x); }, std::erf);
}

TEST_CASE("pow is the same for one exponent as for a tensor of them") {
  static double exponent = 0;
  // The product has no signalling NaN, for which `powf` and the reference differ.
  const Data<Row> x = arguments() * 1;
  for (const float each : {2.0F, 3.0F, 0.5F, -0.5F, -1.0F, -2.0F, 0.0F, -5.0F, 1.7F}) {
    CAPTURE(each);
    exponent = each;
    const Data<Row> found = pow(x, each);
    check_floats(
        x, found, [](double base) { return std::pow(base, exponent); }, 3e-7, 2e-45);
    // The exponents of the neighbours must not matter.
    Data<Row> exponents = full(x, each);
    for (std::int64_t i = 0; i < size<Row>(x); i += 5) exponents.data()[i] = 0.3F;
    const Data<Row> mixed = pow(x, exponents);
    std::int64_t differing = 0;
    for (const auto i : indices<Row>(x))
      differing += exponents(i) == each && mixed(i) != found(i) && !std::isnan(found(i));
    CHECK(differing == 0);
  }
}

TEST_CASE("odd functions keep the sign of zero") {
  const auto zero = line({-0.0F});
  CHECK(std::signbit(to_vector(tanh(zero))[0]));
  CHECK(std::signbit(to_vector(sin(zero))[0]));
  CHECK(std::signbit(to_vector(round(zero - 0.5))[0]));
  CHECK(std::signbit(to_vector(erf(zero))[0]));
  CHECK(std::signbit(to_vector(sqrt(zero))[0]));
  CHECK(std::signbit(to_vector(expm1(zero))[0]));
  CHECK(std::signbit(to_vector(log1p(zero))[0]));
  CHECK(std::signbit(to_vector(floor(zero))[0]));
  CHECK(std::signbit(to_vector(ceil(zero - 0.5))[0]));
}

TEST_CASE("normal floats are the normal doubles, rounded") {
  // The value at 672 is so close to a tie between two floats that the vector loop leaves it to libm.
  const Shape<Row> shape{Size<Row>{2001}};
  CHECK((to_vector(random_normal(shape, 321)) == to_vector(cast<float>(random_normal<double>(shape, 321)))));
}

TEST_SUITE_END();
