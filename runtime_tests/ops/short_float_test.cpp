// 16-bit floats are storage: all arithmetic between an operand and the result is in `float` or wider.
#include "support/reference.hpp"

TEST_SUITE_BEGIN("short_float");

namespace short_floats {

struct Result {
  const char* name;
  reference::Values values;
};

/// The results of the operations that take several steps of arithmetic, for operands of `T` with 6 rows and 8 columns.
template <class T>
std::vector<Result> results_of(const Data<Row, Column>& first, const Data<Row, Column>& second) {
  const auto given = [](const auto& values) { return cast<T>(values); };
  const auto x = given(first);
  const auto y = given(second);
  const auto ones_per_column = given(ones(Shape<Column>{first.shape()}));
  const auto taps = given(from_values(Shape<Depth>{}, {2, -3, 2}));
  const auto kernels =
      given(from_values(Shape<Depth>{}, {0.5, -0.75, 0.5}) + zeros(Shape<Depth, Column>{first.shape()}));
  const auto offset = given(-max<AllAxes>(first));
  const auto quarter = given(full(Shape<>{}, 0.25));
  const auto labels = argmin<Column>(second);
  using Window = Sliding<Row, Depth, 1, SamePadding>;

  std::vector<Result> results;
  const auto add = [&](const char* name, const auto& result) {
    results.push_back({name, {}});
    for (const T value : to_vector(result)) results.back().values.push_back(value);
  };
#define RESULT(...) add(#__VA_ARGS__, __VA_ARGS__)
  RESULT(variance<Row>(x));
  RESULT(logsumexp<Row>(x));
  RESULT(cumsum<Row>(x));
  RESULT(layer_norm<Row>(x, 1e-9));
  RESULT(batch_norm<Column>(x, ones_per_column, quarter, 1e-9));
  RESULT(sum_to(x, grid(2, 4)));
  RESULT(scatter_add(Shape<Column>{x.shape()}, labels, max<Column>(x)));
  RESULT(dropout(x, 0.1, 1));
  RESULT(mse(x, y));
  RESULT(huber_loss(x, y, 1e5));
  RESULT(hinge_loss(x, labels, 0.3));
  RESULT(cross_entropy(x, labels, 0.1));
  RESULT(smoothing_cross_entropy(x, labels, 0.1));
  RESULT(rope<Row, Column>(x, RopePairs::halves, 70001));
  RESULT(conv<Window>(x, taps, offset));
  RESULT(conv<Column, Window>(x, kernels, offset));
  RESULT(conv_transpose<Column, Window>(x, kernels));
  RESULT(avg_pool<Windowed<Row, 3, 1, SamePadding>>(x));
  RESULT(resize(x, Bilinear{}, Size<Row>{5}, Size<Column>{11}));
  RESULT(dense_image_warp<Row, Column>(x, quarter, quarter));
  RESULT(gaussian_blur_2d<Row, Column>(x));
#undef RESULT
  return results;
}

/// Checks that each result in `T` is that in `float`, rounded once. The operands are near the largest
/// `Half`, a few steps apart, and among the smallest `Half`s.
template <class T>
void check_against_float() {
  for (const std::pair<double, double>& range :
       {std::pair{-6e4, 6e4}, {3e4, 6e4}, {-300, 300}, {256, 262}, {0, 1e-6}}) {
    const auto operand = [&](std::uint64_t seed) {
      return cast<float>(cast<T>(random_uniform(grid(6, 8), seed, range.first, range.second)));
    };
    const std::vector<Result> found = results_of<T>(operand(1), operand(2));
    const std::vector<Result> expected = results_of<float>(operand(1), operand(2));
    for (std::size_t row = 0; row < found.size(); ++row) {
      REQUIRE(found[row].values.size() == expected[row].values.size());
      int wrong = 0;
      for (std::size_t i = 0; i < found[row].values.size(); ++i) {
        // Another order of the sums may tip a result that lies halfway between two numbers of `T`.
        const double value = expected[row].values[i];
        const double slack = 1e-6 * std::fabs(value);
        wrong += T(value - slack) <= found[row].values[i] && found[row].values[i] <= T(value + slack) ? 0 : 1;
      }
      CHECK_MESSAGE(wrong == 0, (found[row].name + (" from " + std::to_string(range.first))));
    }
  }
}

}  // namespace short_floats

TEST_CASE("composed operations give the result in float, rounded once") {
  short_floats::check_against_float<Half>();
  short_floats::check_against_float<BFloat16>();
}

TEST_CASE("batch statistics are not rounded to the element type") {
  const auto normalized = [](auto zero, float a, float b) {
    using T = decltype(zero);
    const Shape<Column> channel{Size<Column>{1}};
    return to_vector(
        cast<float>(batch_norm<Column>(from_values<T>(grid(2, 1), {a, b}), ones<T>(channel), zeros<T>(Shape<>{}), 0)));
  };
  CHECK(normalized(Half{}, -300, 300) == Floats{-1, 1});
  CHECK(normalized(BFloat16{}, 256, 258) == Floats{-1, 1});
  CHECK(normalized(0.0F, 16777216.0F, 16777218.0F) == Floats{-1, 1});
  CHECK(message_of<Error>([] {
          batch_norm<Column>(zeros(grid(2, 1)), ones(Shape<Column>{grid(2, 1)}), zeros(Shape<>{}), -1);
        }) == "batch_norm: epsilon must not be negative, but is -1.000000");
}

TEST_CASE("counts, positions and scales may lie outside the range of Half") {
  const auto x = full<Half>(grid(70000, 1), 3);
  CHECK(to_vector(mean<Row>(x))[0] == 3);
  CHECK(item(mse(x, ones_like(x))) == 4);
  CHECK(to_vector(quantize<int>(full<Half>(Shape<>{}, 3), 1e-6))[0] == 3000000);
  CHECK(to_vector(dequantize<Half>(full<int>(Shape<>{}, 300000000), 1e-8))[0] == 3);
  const auto waves = to_vector(get_positional_encoding<Heads, Half>(full<int>(Shape<>{}, 70001)));
  CHECK(float{waves[0]} == doctest::Approx(std::sin(70001.0)).epsilon(1e-3));
  CHECK(float{waves[1]} == doctest::Approx(std::cos(70001.0)).epsilon(1e-3));
}

TEST_SUITE_END();
