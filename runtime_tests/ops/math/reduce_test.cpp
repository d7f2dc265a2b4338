#include <algorithm>
#include <cmath>
#include <numeric>

#include "support/reference.hpp"

TEST_SUITE_BEGIN("reduce");

namespace {

using reference::Values;

double largest(const Values& values) { return *std::max_element(values.begin(), values.end()); }
double smallest(const Values& values) { return *std::min_element(values.begin(), values.end()); }
double product(const Values& values) { return std::accumulate(values.begin(), values.end(), 1.0, std::multiplies<>()); }

double log_sum_exp(const Values& values) {
  return std::log(
      std::accumulate(values.begin(), values.end(), 0.0, [](double total, double x) { return total + std::exp(x); }));
}

template <class... Axes, class X>
void check_reductions(const X& x, double tolerance = 1e-5) {
  const reference::Table entries = table(x);
  const auto expect = [&](const auto& found, double (*function)(const Values&), double of_nothing) {
    const reference::Table expected = reference::reduce(entries, {detail::name_of<Axes>()...}, function);
    return reference::difference(table(found), expected, tolerance, &of_nothing);
  };
  CHECK(expect(sum<Axes...>(x), reference::sum, 0) == "");
  CHECK(expect(mean<Axes...>(x), reference::mean, 0) == "");
  CHECK(expect(prod<Axes...>(x), product, 1) == "");
  CHECK(expect(max<Axes...>(x), largest, -inf) == "");
  CHECK(expect(min<Axes...>(x), smallest, inf) == "");
  CHECK(expect(variance<Axes...>(x), reference::variance, 0) == "");
  CHECK(expect(logsumexp<Axes...>(x), log_sum_exp, -inf) == "");
}

}  // namespace

TEST_CASE("reductions match the reference over each axis, with NaN in the padding") {
  for (const int channels : {0, 1, 5, 70}) {
    const auto x = sample(Shape<Batch, Time, Channel>{batch_of({6, 0, 2}), Size<Channel>{channels}}, 1);
    check_reductions<Channel>(x);
    check_reductions<Time>(x);
    check_reductions<Batch>(x);
    check_reductions<Time, Batch, Channel>(x);
  }
}

TEST_CASE("reductions take views, other floats and several ragged axes") {
  const Shape<Target, Batch, Time> shape{batch_of({3, 1, 2}), Lengths<Target>{1, 40, 0}};
  check_reductions<Batch>(transpose<Time, Batch, Target>(sample<double>(shape, 1)), 1e-12);
  check_reductions<Target>(sample<Half>(shape, 2), 2e-3);
  check_reductions<Time>(sample(Shape<Letter, Batch, Time>{batch_of({2, 1}), Lengths<Letter>{1, 3, 2, 3}}, 3));
}

TEST_CASE("the mean is over all valid entries together") {
  const auto x = from_values(batch_of({2, 3}), {1, 3, junk, 2, 4, 6});
  CHECK(to_vector(mean<Time>(x)) == Floats{2, 4});
  CHECK(item(mean<AllAxes>(x)) == 3.2F);
  CHECK(to_vector(mean<BatchRole>(x)) == Floats{1.5, 3.5, 6});
  const auto difference = from_values(Shape<Row, Feature<1>>{rows(2)}, {1, 2}) - line({1, 2});
  CHECK(item(mean<AllAxes>(difference * difference)) == 0);
}

TEST_CASE("reducing a parent keeps the longest length") {
  const auto x = ones(Shape<Batch, Time>{Size<Batch>{2}, Size<Time>{4}, Lengths<Time>{3, 1}});
  CHECK(to_string(sum<Batch>(x).shape()) == "[Time=4{3}]");
  CHECK(to_vector(x / sum<Batch>(x)) == Floats{0.5, 1, 1, 0, 0.5, 0, 0, 0});
}

TEST_CASE("reductions of nothing") {
  const auto empty = zeros(batch_of({0, 0}));
  CHECK(to_vector(sum<Time>(empty)) == Floats{0, 0});
  CHECK(to_vector(sum<Column>(zeros(grid(0, 3)))).empty());
  CHECK(to_vector(any<Time>(empty > 0)) == std::vector{false, false});
  CHECK(to_vector(all<Time>(empty > 0)) == std::vector{true, true});
  CHECK(item(max<Row>(zeros<int>(rows(0)))) == INT32_MIN);
  CHECK_THROWS_WITH_AS(argmax<Time>(zeros(batch_of({1, 0}))),
                       "argmax: a sequence along Time has length 0, and needs at least 1", ShapeError);
  CHECK_THROWS_AS(argmin<Row>(zeros(rows(0))), ShapeError);
  CHECK(to_vector(argmax<Column>(zeros(grid(0, 0)))).empty());
}

TEST_CASE("a valid NaN propagates from any place") {
  for (const int place : {0, 7, 40, 99}) {
    auto x = ones(grid(100, 100));
    x(Index<Row>{place}, Index<Column>{place}) = junk;
    CHECK(std::isnan(max<Column>(x)(Index<Row>{place})));
    CHECK(std::isnan(min<Row>(x)(Index<Column>{place})));
    CHECK(std::isnan(item(logsumexp<Row, Column>(x))));
    CHECK(std::isnan(item(variance<Row, Column>(x))));
    CHECK(argmax<Column>(x)(Index<Row>{place}).value == place);
    CHECK(argmin<Row>(x)(Index<Column>{place}).value == place);
  }
  CHECK(item(logsumexp<Row>(line({1, inf}))) == inf);
  CHECK(item(logsumexp<Row>(line({-inf, -inf}))) == -inf);
  CHECK(item(logsumexp<Row>(line({1000, 1000}))) == doctest::Approx(1000.693147));
}

TEST_CASE("integers and bools reduce exactly") {
  const auto x = from_values<std::int64_t>(batch_of({2, 1}), {1LL << 60, 1, -3, 99});
  CHECK(to_vector(sum<Time>(x)) == Ints{(1LL << 60) + 1, -3});
  CHECK(to_vector(prod<Batch>(x)) == Ints{-3 * (1LL << 60), 1});
  CHECK(to_vector(max<Time>(x)) == Ints{1LL << 60, -3});
  CHECK(to_vector(min<Time>(x)) == Ints{1, -3});
  CHECK(to_vector(any<Time>(x > 1)) == std::vector{true, false});
  CHECK(to_vector(all<Time>(x < 1)) == std::vector{false, true});
  CHECK(to_vector(cast<std::int64_t>(argmin<Time>(x))) == Ints{1, 0});
}

TEST_CASE("argmax finds the first largest valid entry") {
  const auto x = from_values(batch_of({3, 1, 2}), {1, 5, 5, -inf, inf, inf, 2, 3, inf});
  CHECK(to_vector(cast<std::int64_t>(argmax<Time>(x))) == Ints{1, 0, 1});
  CHECK(to_vector(cast<std::int64_t>(argmax<Batch>(x))) == Ints{2, 0, 0});
  const auto long_row = random_normal(rows(5000), 1);
  const Floats values = to_vector(long_row);
  CHECK(item(argmax<Row>(long_row)).value == std::max_element(values.begin(), values.end()) - values.begin());
  CHECK(item(argmin<Row>(long_row)).value == std::min_element(values.begin(), values.end()) - values.begin());
}

TEST_CASE("the variance survives a large offset") {
  CHECK(item(variance<Row>(line({1e7F, 1e7F + 1, 1e7F + 1}))) == doctest::Approx(2.0 / 9));
}

TEST_SUITE_END();
