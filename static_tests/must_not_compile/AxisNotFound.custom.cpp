// The result of an error goes through each way to state a signature, and through an operation of one's own.
// shows: Width
#include <axial/custom.hpp>

#include "axes.hpp"

template <class X>
Reduced<X, Time> pool(const X& x) {
  require_exactly<Batch, Time, Hidden>(x);
  return mean<Time>(require_axes<Time>(x));
}

template <class X>
Replaced<X, Hidden, Vocab> widen(const X& x) {
  using Rule = rules::Replace<custom::ShapeOf<X>, Hidden, Vocab>;
  if constexpr (is_error_v<Rule>)
    return custom::reject<Rule>("widen", x);
  else
    return custom::allocate<Rule>("widen", x);
}

void read(AnyOrder<const float, Host, Batch, Vocab> x);
void write(const AnyOrderOverload<float, Host, Batch, Time, Hidden>& x);

void example(const Data<Batch, Time, Hidden>& x) {
#ifndef FIXED
  auto y = softmax<Width>(x);  // mistake
#else
  auto y = softmax<Hidden>(x);
#endif
  read(widen(pool(y)));
  write(y);
  custom::allocate<Shape<Batch>>("example", x, y, y.shape());
}
