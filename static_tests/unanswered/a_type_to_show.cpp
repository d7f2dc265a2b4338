// This mistake is made on purpose. `Show` is never defined, so the compiler names its argument.
#include <axial/axial.hpp>

#include "axes.hpp"

template <class... Types>
struct Show;

void example(const Data<Batch, Time, Hidden>& x) {
  auto y = split<Hidden, Heads, Depth>(mean<Time>(x));
#ifndef FIXED
  Show<decltype(y)> shown;
#else
  static_assert(std::is_same_v<decltype(y), Data<Batch, Heads, Depth>>);
#endif
}
