// A function with a shape bug, for ./dev draw examples/draw/pool.cpp. It does not compile by itself.
#include <axial/axial.hpp>

using namespace axial;

struct Hidden : Static<6> {};

Data<Batch, Hidden> pool(const Data<Batch, Time, Hidden>& x, const Data<Hidden>& query) {
  const auto weights = softmax<Time>(dot<Hidden>(x, query));
  return tanh(dot<Hidden>(weights, x));
}
