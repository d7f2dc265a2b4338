#include "../../puzzle.hpp"

Data<Row, Column> distances(const Data<Row, Channel>& a, const Data<Column, Channel>& b) {
  return dot<Channel>(a, a) - 2 * dot<Channel>(a, b) + dot<Channel>(b, b);
}
