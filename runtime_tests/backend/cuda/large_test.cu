// Tensors of more than 2^31 elements, and grids of more than 65,535 blocks. Only their ends are set and compared, and
// the emulator runs only the blocks there.
#include "support/cuda/compare.cuh"

#ifdef AXIAL_EMULATED
#include "emulator.hpp"
#endif

TEST_SUITE_BEGIN("large");

namespace {

struct Long : Static<1024> {};

constexpr std::int64_t row_count = (std::int64_t{1} << 21) + 64;

struct OnlyEnds {
#ifdef AXIAL_EMULATED
  OnlyEnds() { emulator::settings().end_blocks = 64; }
  ~OnlyEnds() { emulator::settings().end_blocks = ~0U; }
#endif
};

template <class X>
auto end_of(X&& x) {
  return slice<Row>(std::forward<X>(x), size<Row>(x) - 2, size<Row>(x));
}

/// How the end of `function` of `count` rows differs from `function` of the last two, which are `end`.
template <class Function, class X>
std::string difference_at_end(Function function, const X& end, std::int64_t count) {
  auto x = zeros<element_t<X>, Cuda>(shape_t<X>{rows(count)});
  assign(end_of(x), to<Cuda>(end));
  return first_difference(numbers_of(to_vector(end_of(function(x)))), numbers_of(to_vector(function(end))),
                          tolerance_of<element_t<X>>);
}

}  // namespace

TEST_CASE_FIXTURE(OnlyEnds, "offsets are right past 2^31 elements") {
  const auto end = sample<Half>(Shape<Row, Long>{rows(2)}, 1);
  CHECK(difference_at_end(OF_A(softmax<Long>(a)), end * 4, row_count) == "");
  CHECK(difference_at_end(OF_A(a + a), end, row_count) == "");
  CHECK(difference_at_end(OF_A(max<Long>(a)), end, row_count) == "");
  CHECK(difference_at_end(OF_A(dense(select(copy_move_axis<Long, 0>(a), Index<Long>{1023}))), end, row_count) == "");
  CHECK(difference_at_end(OF_A(gather(a, iota<Long, space_t<decltype(a)>>(Shape<Long>{}))), end, row_count) == "");
}

TEST_CASE_FIXTURE(OnlyEnds, "each of 65,536 sequences gets its own blocks") {
  const auto end = sample(Shape<Row, Feature<32>, Hidden, Depth>{rows(2)}, 1);
  CHECK(difference_at_end(OF_A(copy_move_axis<Feature<32>, -1>(a)), end, 65536) == "");
  using Other = Prime<Hidden>;
  CHECK(difference_at_end(OF_A(attention<Other, Depth>(a, rename<Hidden, Other>(a), rename<Hidden, Other>(a))), end,
                          65536) == "");
}

TEST_SUITE_END();
