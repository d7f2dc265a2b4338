// Counts past 2^31, on two ranks.
#include "ranks.hpp"

namespace {

using Bytes = Tensor<std::uint8_t, Host, Row>;

constexpr std::int64_t beyond_int = (std::int64_t{1} << 31) + 5;
/// Around each point where a call may be cut.
constexpr std::int64_t probes[] = {
    0, (1 << 30) - 1, 1 << 30, (1 << 30) + 3, beyond_int - 6, beyond_int - 5, beyond_int - 1};

/// Ones, but for a number of its own at each probe.
Bytes marked_bytes(int factor) {
  Bytes bytes = ones<std::uint8_t>(rows(beyond_int));
  int number = 2;
  for (const std::int64_t probe : probes) bytes.data()[probe] = static_cast<std::uint8_t>(factor * number++);
  return bytes;
}

void check_bytes(const Bytes& bytes, int factor, int elsewhere) {
  REQUIRE(size<Row>(bytes) == beyond_int);
  int number = 2;
  for (const std::int64_t probe : probes) CHECK(bytes.data()[probe] == factor * number++);
  for (std::int64_t i = 1; i < beyond_int - 6; i += 1 << 20) CHECK(bytes.data()[i] == elsewhere);
}

}  // namespace

TEST_CASE("collectives take more than 2^31 elements" * doctest::test_suite("large")) {
  REQUIRE(world().size() == 2);
  Bytes bytes = broadcast(mesh(), marked_bytes(world().rank() + 1), 1);
  check_bytes(bytes, 2, 1);
  bytes = all_reduce(mesh(), std::move(bytes));
  check_bytes(bytes, 4, 2);
  const auto part = reduce_scatter<Row>(mesh(), std::exchange(bytes, {}));
  check_bytes(all_gather<Row>(mesh(), part), 8, 4);
}
