// Each concept refuses an argument. The compiler quotes its sentence below a headline of its own.
// shows: Batch Hidden
#include <axial/custom.hpp>

#include "axes.hpp"

template <WithAxes<Time> X>
Reduced<X, Time> pool(const X& x) {
  return mean<Time>(x);
}
auto score(const WithExactly<Hidden, Batch> auto& x) { return sum<Hidden>(x); }
auto twice(const TensorOrView auto& x) { return x + x; }

void example(const Data<Batch, Time, Hidden>& x, const Data<Batch, Hidden>& y) {
#ifndef FIXED
  pool(y);           // mistake
  score(x);          // mistake
  twice(y.shape());  // mistake
#else
  twice(score(pool(x)) + score(y));
#endif
}

template <WithAxes<Height> X>
Reduced<X, Height> shrink(const X& x);
template <WithAxes<Width> X>
Reduced<X, Width> shrink(const X& x);
int shrink(const TensorOrView auto& x);

static_assert(std::is_same_v<decltype(shrink(std::declval<Data<Batch, Width>>())), Data<Batch>>);
static_assert(std::is_same_v<decltype(shrink(std::declval<Data<Batch>>())), int>);
static_assert(WithExactly<const AnyOrder<float, Cuda, Batch, Time>&, Time, Batch> && !WithAxes<int>);
static_assert(TensorOrView<Invalid> && WithAxes<Invalid, Time> && WithExactly<Invalid, Time>);
