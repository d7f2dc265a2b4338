// What backward passes leave in the cache of blocks.
#include <doctest/doctest.h>

#include <axial/grad.hpp>

#include "../support/axes.hpp"

TEST_CASE("batches of many sizes leave the cache with about the blocks of the largest") {
  const auto cached_after = [](std::int64_t rows) {
    grad([](const auto& x) { return sum<Row>(tanh(tanh(tanh(tanh(x))))); }, ones(Shape<Row>{Size<Row>{rows}}));
    return cached_bytes();
  };
  set_cache_limit(0);
  set_cache_limit(std::size_t{256} << 20);
  const std::size_t largest = cached_after(100'000);
  REQUIRE(largest > 4 * 400'000);
  for (const std::int64_t rows : {80'000, 60'000, 50'000, 40'000, 100'000}) CHECK(cached_after(rows) < 2 * largest);

  cached_after(100'000);
  const std::size_t blocks = detail::kernels::cpu::blocks_obtained();
  cached_after(100'000);
  CHECK(detail::kernels::cpu::blocks_obtained() == blocks);
}
