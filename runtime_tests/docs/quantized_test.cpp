// The examples of docs/quantized.md.
#include "manual.hpp"

namespace manual::quantized {

struct Width : Static<64> {};
struct Word : Static<100> {};

TEST_CASE("the manual's quantised layer is also an embedding") {
  const auto weight = ones(Shape<Word, Width>{});
  const auto ids =
      from_values<Index<Word>>(Shape<Batch, Time>{Size<Batch>{2}, Lengths<Time>{3, 2}}, {7, 0, 99, 3, 3, 0});

  const nn::QuantizedLinear<Width, Word> words(weight, nn::WeightFormat::q4_0);
  Data<Batch, Time, Width> x = words.rows(ids);  // [Batch=2, Time=3{3,2}, Width:64]
  Data<Batch, Time, Word> logits = words(x);     // [Batch=2, Time=3{3,2}, Word:100]

  CHECK(shape_text(x) == "[Batch=2, Time=3{3,2}, Width:64]");
  CHECK(shape_text(logits) == "[Batch=2, Time=3{3,2}, Word:100]");
  CHECK(to_vector(logits).at(0) == doctest::Approx(64));
}

}  // namespace manual::quantized
