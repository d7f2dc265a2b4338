#include "support/reference.hpp"

TEST_SUITE_BEGIN("quantize");

TEST_CASE("quantising rounds to even and saturates; numerics are checked outside the padding") {
  CHECK(to_vector(quantize(line({1, 3, -1000, 1000, junk}), 2, 128)) == std::vector<std::uint8_t>{128, 130, 0, 255, 0});
  CHECK(item(dequantize(full<int>(Shape<>{}, 7), 0.5, 1)) == 3);
  CHECK_THROWS_AS(quantize(line({}), 1, 256), Error);
  CHECK(table(check_numerics(three_and_two())) == table(three_and_two()));
  CHECK(message_of<Error>([] {
          check_numerics(line({junk, inf, -inf, 1}), "logits");
        }) == "check_numerics: logits [Row=4] holds 1 NaN and 2 infinite entries");
}

TEST_SUITE_END();
