// The bias broadcasts over the weight too, but is then multiplied by x.
#include "../../puzzle.hpp"

Data<Batch, Time, Out> project(const Data<Batch, Time, Channel>& x, const Data<Out, Channel>& weight,
                               const Data<Out>& bias) {
  return dot<Channel>(x, weight + bias);
}
