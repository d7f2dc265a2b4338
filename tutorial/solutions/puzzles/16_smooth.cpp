#include "../../puzzle.hpp"

Data<Batch, Time> smooth(const Data<Batch, Time>& x, const Data<Taps>& weights) {
  using Around = Sliding<Time, Taps, 1, SamePadding>;
  return rename<Around::Out, Time>(dot<Taps>(windowed_nd<Around>(x), weights));
}
