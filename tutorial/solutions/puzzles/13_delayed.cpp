#include "../../puzzle.hpp"

Data<Batch, Time> delayed(const Data<Batch, Time>& x, float start) {
  return with_lengths<Time>(pad<Time>(x, 1, 0, start), lengths<Time>(x));
}
