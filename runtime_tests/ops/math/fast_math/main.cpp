// A user's program that is compiled with -ffast-math. The compiler may assume anything of NaN and infinities in this
// file, so it has them only as text.
#include <axial/axial.hpp>
#include <cstdio>
#include <cstdlib>
#include <string>

using namespace axial;

namespace {

struct Row : Dynamic {};

int failures = 0;

template <class T = float>
Tensor<T, Host, Row> numbers(const char* text) {
  std::vector<double> values;
  for (char* end = nullptr; *text != 0; text = end) values.push_back(std::strtod(text, &end));
  return cast<T>(from_values<double>(Shape<Row>{Size<Row>{values.size()}}, values));
}

template <class X>
std::string text_of(const X& x) {
  std::string text;
  for (const double value : to_vector(cast<double>(x))) {
    char digits[32];
    std::snprintf(digits, sizeof digits, "%.6g", value);
    const std::string word = digits;
    text += (text.empty() ? "" : " ") + (word == "-nan" || word == "-0" ? word.substr(1) : word);
  }
  return text;
}

template <class Action>
std::string error_of(Action action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

void expect(int line, const std::string& found, const std::string& expected) {
  if (found == expected) return;
  std::printf("line %d: %s\n  should be %s\n", line, found.c_str(), expected.c_str());
  ++failures;
}

#define EXPECT(x, expected) expect(__LINE__, text_of(x), expected)
#define EXPECT_ERROR(action, expected) expect(__LINE__, error_of([&] { action; }), expected)

template <class T>
void check_numerics_counts() {
  EXPECT_ERROR(check_numerics(numbers<T>("1 nan -inf nan"), "x"),
               "check_numerics: x [Row=4] holds 2 NaN and 1 infinite entries");
  EXPECT_ERROR(check_numerics(numbers<T>("1 nan")),
               "check_numerics: the tensor [Row=2] holds 1 NaN and 0 infinite entries");
  EXPECT_ERROR(check_numerics(numbers<T>("1 -60000")), "no error");
}

template <class T>
void comparisons_see_nan() {
  const auto x = numbers<T>("nan inf -inf 2");
  const auto ones = numbers<T>("1 1 1 1");
  EXPECT(x == x, "0 1 1 1");
  EXPECT(x != ones, "1 1 1 1");
  EXPECT(eval(lazy(x) < 1 || lazy(x) >= 1), "0 1 1 1");
  EXPECT(maximum(x, ones), "nan inf 1 2");
  EXPECT(maximum(ones, x), "nan inf 1 2");
  EXPECT(clip(x, 0, 1), "nan 1 0 1");
  EXPECT(relu(x), "nan inf 0 2");
  EXPECT(isnan(x), "1 0 0 0");
  EXPECT(isfinite(x), "0 0 0 1");
  EXPECT(sign(x), "nan 1 -1 1");
  EXPECT(softplus(x), "nan inf 0 2.12693");
  EXPECT(floor(x), "nan inf -inf 2");
  EXPECT(round(numbers<T>("nan -inf 2.5 -3.7")), "nan -inf 2 -4");
  EXPECT(cast<int>(x), "0 2.14748e+09 -2.14748e+09 2");
  EXPECT(cast<std::uint8_t>(x), "0 255 0 2");
  EXPECT(cast<bool>(x), "1 1 1 1");
  EXPECT(logsumexp<Row>(numbers<T>("-inf -inf")), "-inf");
  EXPECT(logsumexp<Row>(numbers<T>("inf 1")), "inf");
  EXPECT(unique<Row>(numbers<T>("nan 1 -nan inf"), UniqueOrder::sorted).values, "1 inf nan");
}

void functions_keep_their_limits() {
  const auto x = numbers("nan inf -inf 0 80");
  EXPECT(exp(x), "nan inf 0 1 5.54062e+34");
  EXPECT(log(x), "nan inf nan -inf 4.38203");
  EXPECT(rsqrt(x), "nan 0 nan inf 0.111803");
  EXPECT(sqrt(x), "nan inf nan 0 8.94427");
  EXPECT(erf(x), "nan 1 -1 0 1");
  EXPECT(sqrt(numbers<double>("nan inf -inf 0")), "nan inf nan 0");
  EXPECT(tanh(x), "nan 1 -1 0 1");
  EXPECT(sigmoid(x), "nan 1 0 0.5 1");
  EXPECT(expm1(numbers("nan inf -inf 1e-10")), "nan inf -1 1e-10");
  EXPECT(log1p(numbers("nan inf -inf -1 1e-10")), "nan inf nan -inf 1e-10");
  EXPECT(1 / x, "nan 0 0 inf 0.0125");
  // A user's function has the user's flags, but the rest of its chain does not.
  EXPECT(eval(maximum(map_elements([](float a) { return 2 * a; }, lazy(numbers("1 1 1 1 50"))), x)), "nan inf 2 2 100");
}

void what_is_left_out_stays_out() {
  EXPECT((max_pool<Windowed<Row, 2, 1, Padding<2, 0>>>(numbers("-3 -inf nan"))), "-inf -3 -3 nan");
  EXPECT(resize(numbers("1 -inf"), Bilinear{Grid::align_corners}, Size<Row>{3}), "1 -inf -inf");

  EXPECT(soft_cross_entropy<Row>(numbers("0 0 -inf"), numbers("1 0 0")), "0.693147");
}

void arguments_may_not_be_nan() {
  const double nan = std::strtod("nan", nullptr);
  const auto x = numbers("1");
  EXPECT_ERROR(huber_loss(x, x, nan), "huber_loss: delta must be positive, but is nan");
  EXPECT_ERROR(resize_by<Row>(x, Nearest{}, nan), "resize: the factor for Row must not be negative, but is nan");
}

}  // namespace

int main() {
  check_numerics_counts<float>();
  check_numerics_counts<double>();
  check_numerics_counts<Half>();
  comparisons_see_nan<float>();
  comparisons_see_nan<double>();
  EXPECT(numbers<Half>("nan inf -1e9 1e-7 2049"), "nan inf -inf 1.19209e-07 2048");
  EXPECT(numbers<BFloat16>("nan inf -inf 257"), "nan inf -inf 256");
  EXPECT(unique<Row>(numbers<Half>("nan 1 -nan inf"), UniqueOrder::sorted).values, "1 inf nan");
  functions_keep_their_limits();
  what_is_left_out_stays_out();
  arguments_may_not_be_nan();
  return failures == 0 ? 0 : 1;
}
