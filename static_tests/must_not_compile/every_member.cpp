// A wrong axis in each call with a declared result type: nvcc skips those after an error in an operation. Each line has
// an axis of its own, since an error is reported only once.
// shows: Wrong
#include <axial/nn.hpp>

#include "axes.hpp"
#include "wrong_axes.hpp"

void example(const Data<Batch, Time, Hidden>& x) {
  (void)(x.at(Index<Batch>{0}, Index<Wrong<56>>{0}, Index<Hidden>{0}));          // mistake
  (void)(Shape<Batch, Time>{x.shape(), Size<Wrong<57>>{1}});                     // mistake
  (void)nn::Linear<WrongFeature<2>, Vocab>(Data<Vocab, Hidden>());               // mistake
  (void)nn::QuantizedLinear<WrongFeature<3>, Vocab>(Data<Vocab, Hidden>(), {});  // mistake
}
