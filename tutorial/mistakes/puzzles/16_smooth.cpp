// This window keeps the lengths too, but it ends at the entry.
#include "../../puzzle.hpp"

Data<Batch, Time> smooth(const Data<Batch, Time>& x, const Data<Taps>& weights) {
  using Before = Sliding<Time, Taps, 1, Padding<2, 0>>;
  return rename<Before::Out, Time>(dot<Taps>(windowed_nd<Before>(x), weights));
}
