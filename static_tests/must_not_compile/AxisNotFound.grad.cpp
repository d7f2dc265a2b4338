// A mistake in a function that is differentiated gives its one error, and the gradient adds none.
// shows: Vocab
#include <axial/grad.hpp>

#include "axes.hpp"

template <class Space>
using Head = nn::Linear<Hidden, Depth, float, Space>;

struct Loss {
  template <class Model, class X>
  auto operator()(const Model& head, const X& x) const {
#ifndef FIXED
    return sum<Vocab>(head(x));  // mistake
#else
    return sum<Depth>(head(x));
#endif
  }
};

void example(Head<Host>& head, optim::Sgd<Head<Host>>& optimizer, const Data<Hidden>& x) {
  optimizer.step(head, grad(Loss{}, head, x));
}
