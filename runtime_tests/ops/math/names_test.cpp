// Names that the standard library and users have too.
#include <algorithm>
#include <axial/nn.hpp>
#include <cmath>

#include "support/reference.hpp"

TEST_SUITE_BEGIN("names");

namespace beside_std {

using namespace std;

TEST_CASE("the standard's functions are found beside Axial's") {
  CHECK(floor(2.5) + ceil(2.5F) + log1p(0) + expm1(0.0L) == 5);
  CHECK(isnan(junk));
  CHECK(!isfinite(inf));
  const auto x = line({-1.5, 0, junk, inf});
  CHECK(to_vector(isnan(x)) == vector{false, false, true, false});
  CHECK(to_vector(isfinite(floor(x))) == vector{true, true, false, false});
  CHECK(to_vector(sign(line<int>({-7, 0, 7}))) == vector{-1, 0, 1});
  vector<Index<Row>> ids = to_vector(argsort<Row>(-x, EntryOrder::descending));
  sort(ids.begin(), ids.end());
  sort(ids.data(), ids.data() + 2, greater<>());
  CHECK(ids[0].value == 1);
}

}  // namespace beside_std

namespace own_functions {

template <class X>
int softplus(const X& /*x*/) {
  return 1;
}

template <class X>
int sign(X&& /*x*/) {
  return 1;
}

template <class X>
int log1p(const X& /*x*/, float /*floor*/ = 0) {
  return 1;
}

template <class A, class X>
int sort(const X& /*x*/) {
  return 1;
}

template <class A, class X>
int argsort(const X& /*x*/, bool /*descending*/ = false) {
  return 1;
}

template <class A, class X>
int sample(const X& /*logits*/, double /*temperature*/ = 1) {
  return 1;
}

template <class A, class X, class W, class Ids>
int grouped_dot(const X& /*x*/, const W& /*w*/, const Ids& /*ids*/) {
  return 1;
}

template <class X>
int sliding_window(X /*size*/) {
  return 1;
}

TEST_CASE("a user's own generic function wins over Axial's") {
  auto x = line({1});
  CHECK(softplus(x) + softplus(std::as_const(x)) + softplus(line({1})) + softplus(lazy(x)) == 4);
  CHECK(sign(x) + sign(std::as_const(x)) + sign(line({1})) == 3);
  CHECK(log1p(x) == 1);
  CHECK(sort<Row>(x) + sort<Row>(line({1})) + argsort<Row>(x) == 3);
  CHECK(sample<Row>(x) + sample<Row>(x, 0.5F) + grouped_dot<Row>(x, x, x) == 3);
  using axial::sliding_window, own_functions::sliding_window;
  CHECK(sliding_window(4) == 1);
}

}  // namespace own_functions

TEST_SUITE_END();
