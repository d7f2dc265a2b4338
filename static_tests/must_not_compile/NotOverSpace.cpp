// A model whose tensors are fixed to the host cannot be moved into the space that records.
// shows: Scaler
#include <axial/grad.hpp>

#include "axes.hpp"

#ifndef FIXED
struct Scaler {
  BOOST_HANA_DEFINE_STRUCT(Scaler, (Data<Depth>, gain));
};
using Model = Scaler;
#else
template <class Space>
struct Scaler {
  using Gain = Tensor<float, Space, Depth>;
  BOOST_HANA_DEFINE_STRUCT(Scaler, (Gain, gain));
};
using Model = Scaler<Host>;
#endif

void example(const Model& model) {
  grad([](const auto& own) { return sum<Depth>(own.gain); }, model);  // mistake
}
