// A model whose tensors are fixed to the host cannot be moved into the space that records.
// shows: Scaler
#include <axial/grad.hpp>

#include "axes.hpp"

#ifndef FIXED
struct Scaler {
  BOOST_HANA_DEFINE_STRUCT(Scaler, (Data<Depth>, gain));
};
const Scaler model{};
#else
template <class Space>
struct Scaler {
  BOOST_HANA_DEFINE_STRUCT(Scaler, (Tensor<float, Space, Depth>, gain));
};
const Scaler<Host> model{};
#endif

void example() {
  grad([](const auto& own) { return sum<Depth>(own.gain); }, model);  // mistake
}
