// The parts of 16-bit arithmetic, of rounding up and of weights of 0 that the device has its own code for.
#include "support/cuda/emulated.cuh"

TEST_SUITE_BEGIN("numerics");

TEST_CASE("16-bit statistics, and sums before a bias, are not rounded") {
  const auto x = to<Cuda>(from_values<Half>(grid(3, 1), {60000, 60000, 59968}));
  CHECK(to_vector(variance<Row>(x))[0] == Half(2048.0 / 9));
  const auto weight = ones<Half, Cuda>(Shape<Heads, Column, Depth>{x.shape()});
  const auto offset = full<Half, Cuda>(Shape<Depth>{}, -60000);
  std::vector<Half> sums;
  const emulator::Record record =
      record_of([&] { sums = to_vector(conv<Column, Sliding<Row, Heads>>(x, weight, offset)); });
  CHECK(numbers_of(sums) == reference::Values{60000, 60000, 60000, 59968, 59968, 59968});
  // TF32 keeps the tensor cores, and holds each Half.
  CHECK(record.rounded == 1);
  CHECK(!detail::kernels::cuda::preferences().allows_tf32);
}

TEST_CASE("rope leaves the position 0 as it is") {
  CHECK(to_vector(rope<Row, Column>(to<Cuda>(from_values(grid(1, 2), {1, inf})))) == Floats{1, inf});
}

TEST_CASE("on tensor cores, a bias hides keys and values of NaN") {
  for (const int count : {9, 200}) {
    const auto q = frames<Half>({34}, 8);
    auto k = rename<Time, Key>(frames<Half>({count}, 8, 2));
    auto v = k;
    auto added = zeros<Half>(Shape<Key>{Size<Key>{count}});
    assign(select(k, Index<Key>{2}), junk);
    assign(select(v, Index<Key>{2}), junk);
    assign(select(added, Index<Key>{2}), -inf);
    assign(select(v, Index<Key>{0}), inf);
    assign(select(added, Index<Key>{0}), -60000);
    const auto attend = [](const auto& a, const auto& b, const auto& c, const auto& d) {
      return attention<Key, Channel>(a, b, c, bias(d));
    };
    CHECK_NOTHROW(check_numerics(attend(q, k, v, added)));
    const emulator::Record record = record_of([&] { CHECK_SAME(attend, q, k, v, added); });
    CHECK(record.mma + record.wgmma > 0);
  }
}

TEST_SUITE_END();
