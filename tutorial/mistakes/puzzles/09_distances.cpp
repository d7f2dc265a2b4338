// The square of a difference has the mixed product twice.
#include "../../puzzle.hpp"

Data<Row, Column> distances(const Data<Row, Channel>& a, const Data<Column, Channel>& b) {
  return dot<Channel>(a, a) - dot<Channel>(a, b) + dot<Channel>(b, b);
}
