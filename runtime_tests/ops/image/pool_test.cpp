#include "support/reference.hpp"

TEST_SUITE_BEGIN("pool");

namespace {

struct Seven : Static<7> {};

template <class A, int Kernel, int Stride, int Pad>
using RoundedUp = Windowed<A, Kernel, Stride, CeilPadding<Pad, Pad>>;

static_assert(static_size_v<RoundedUp<Seven, 2, 2, 1>> == 4 && static_size_v<RoundedUp<Seven, 2, 2, 0>> == 4);
static_assert(static_size_v<RoundedUp<Hidden, 3, 2, 1>> == 4 && static_size_v<RoundedUp<Hidden, 1, 3, 0>> == 2);
static_assert(is_error_v<rules::Pool<Shape<Row>, Windowed<Row, 2, 2, CeilPadding<0, -1>>>>);
static_assert(is_error_v<rules::ConvTranspose<Shape<Row>, Shape<Depth>, Sliding<Row, Depth, 2, CeilPadding<1, 1>>>>);

}  // namespace

TEST_CASE("rounding up adds no window that starts after the sequence") {
  const Floats values{1, 2, 3, 4, 5, 6, 7};
  CHECK(to_vector(max_pool<RoundedUp<Row, 2, 2, 1>>(line(values))) == Floats{1, 3, 5, 7});
  CHECK(to_vector(max_pool<RoundedUp<Seven, 2, 2, 1>>(from_values(Shape<Seven>{}, values))) == Floats{1, 3, 5, 7});
  CHECK(lengths<RoundedUp<Time, 3, 2, 0>>(max_pool<RoundedUp<Time, 3, 2, 0>>(zeros(batch_of({0, 1, 2, 3, 4})))) ==
        Ints{0, 0, 1, 1, 2});
}

TEST_CASE("a mean counts the padding, but not what rounding up adds to it") {
  const auto sixes = full(Shape<Hidden>{}, 6);
  CHECK(to_vector(avg_pool<RoundedUp<Hidden, 3, 2, 1>>(sixes, PoolCount::window)) == Floats{4, 6, 6, 3});
  CHECK(to_vector(avg_pool<RoundedUp<Hidden, 3, 2, 1>>(sixes)) == Floats{6, 6, 6, 6});
}

TEST_CASE("a convolution that rounds up has zeros past the end") {
  CHECK(to_vector(conv<Sliding<Row, Depth, 2, CeilPadding<0, 0>>>(line<float>({1, 2, 3, 4}), ones(Shape<Depth>{}))) ==
        Floats{6, 7});
}

TEST_SUITE_END();
