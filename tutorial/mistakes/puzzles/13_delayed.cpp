// The slice cuts at the padded size, so only the full sequences lose their last entry.
#include "../../puzzle.hpp"

Data<Batch, Time> delayed(const Data<Batch, Time>& x, float start) {
  return slice<Time>(pad<Time>(x, 1, 0, start), 0, size<Time>(x));
}
