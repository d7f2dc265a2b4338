// The code of signatures.md, and the end of own_operation.md.
#include <axial/custom.hpp>

#include "manual.hpp"

namespace manual::signatures {

Data<Batch, Hidden> pool(const AnyOrder<const float, Host, Batch, Time, Hidden>& x) { return mean<Time>(x); }

void centre(const AnyOrder<float, Host, Batch, Time>& x) { x -= mean<Time>(x); }

float total(const AnyOrderOverload<const float, Host, Batch, Time>& x) { return item(sum<Batch>(last<Time>(x))); }
float total(const AnyOrderOverload<const float, Host, Row, Column>& x) { return item(sum<Row, Column>(x)); }

template <class X>
Replaced<X, Hidden, Out> project(const X& x, const Data<Hidden, Out>& weight) {
  require_axes<Hidden>(x);
  return dot<Hidden>(x, weight);
}

template <class X>
Reduced<X, Time> peak(const X& given) {
  const auto& x = require_exactly<Batch, Time>(given);
  return max<Time>(abs(x));
}

template <class X>
auto spread(const X& x) {
  const custom::OneNode<X> node("spread");
  return max<Time>(x) - min<Time>(x);
}

TEST_CASE_FIXTURE(Start, "the examples of signatures.md give what their comments show") {
  auto pooled = pool(x.copy_as_time_major());                 // [Batch=2, Hidden:6]
  auto scores = project(pooled, ones(Shape<Hidden, Out>{}));  // [Batch=2, Out:5]
  CHECK(shape_text(pooled) == "[Batch=2, Hidden:6]");
  CHECK(shape_text(scores) == "[Batch=2, Out:5]");
  CHECK(total(seq) == 8);
  CHECK(total(matrix) == 21);
  CHECK(value_text(peak(seq)) == "[3, 5]");
  CHECK(value_text(spread(seq)) == "[2, 1]");
  centre(seq);
  CHECK(value_text(seq) == "[[-1, 0, 1], [-0.5, 0.5, 0]]");
}

}  // namespace manual::signatures
