#include <algorithm>
#include <cmath>
#include <numeric>

#include "support/reference.hpp"

TEST_SUITE_BEGIN("sort");

TEST_CASE("a sort is stable in both orders, with NaN as the largest and the two zeros equal") {
  const auto x = line({1, junk, 0, -inf, -0.0F, -junk, 1});
  CHECK(to_vector(cast<std::int64_t>(argsort<Row>(x))) == Ints{3, 2, 4, 0, 6, 1, 5});
  CHECK(to_vector(cast<std::int64_t>(argsort<Row>(x, EntryOrder::descending))) == Ints{1, 5, 0, 6, 2, 4, 3});
  const Floats values = to_vector(sort<Row>(x));
  CHECK(Floats(values.begin(), values.begin() + 5) == Floats{-inf, 0, 0, 1, 1});
  CHECK(std::signbit(values[2]));
  CHECK(std::isnan(values[5]));
  CHECK(to_vector(sort<Row>(line({}))).empty());
  CHECK(to_vector(sort<Row>(line<bool>({true, false}))) == std::vector{false, true});
}

TEST_CASE("each sequence is sorted by itself, also along a packed axis") {
  const auto x = from_values(batch_of({3, 0, 2}), {5, 1, 3, junk, junk, junk, 4, 0, -9});
  CHECK(to_vector(sort<Time>(x)) == Floats{1, 3, 5, 0, 0, 0, 0, 4, 0});
  using Frames = Packed<Batch, Time>;
  const auto packed = copy_time_flattened(x);
  CHECK(to_vector(sort<Frames>(packed, EntryOrder::descending)) == Floats{5, 3, 1, 4, 0});
  CHECK(to_vector(gather(packed, argsort<Frames>(packed))) == Floats{1, 3, 5, 0, 4});
  CHECK(to_vector(sort<Frames>(slice<Frames>(packed, 2, 5))) == Floats{3, 0, 4});
}

TEST_CASE("a long line with many ties is sorted as by std::stable_sort") {
  const auto x = round(sample(rows(50000), 1) * 20);
  Ints expected(50000);
  std::iota(expected.begin(), expected.end(), 0);
  std::stable_sort(expected.begin(), expected.end(), [&](auto a, auto b) { return x.data()[a] < x.data()[b]; });
  CHECK((to_vector(cast<std::int64_t>(argsort<Row>(x))) == expected));
}

TEST_SUITE_END();
