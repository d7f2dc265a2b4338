// The examples of docs/concepts.md.
#include "manual.hpp"

namespace manual::concepts {

TEST_CASE("in concepts.md, padding reaches no result") {
  Shape<Batch, Time> batch{Size<Batch>{2}, Lengths<Time>{3, 2}};
  Data<Batch, Time> seq = from_values(batch, {1, 2, 3, 4, 5, 99});  // [[1, 2, 3], [4, 5, 0]]
  Data<Batch> means = mean<Time>(seq);                              // [2, 4.5]
  Data<Time> second = select(seq, Index<Batch>{1});                 // [Time=2]: [4, 5]

  CHECK(value_text(seq) == "[[1, 2, 3], [4, 5, 0]]");
  CHECK(value_text(means) == "[2, 4.5]");
  CHECK(shape_text(second) == "[Time=2]");
  CHECK(value_text(second) == "[4, 5]");
}

}  // namespace manual::concepts
