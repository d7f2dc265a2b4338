// An axis is a type. A size alone is none.
#include <axial/axial.hpp>

#include "axes.hpp"

void example() {
#ifndef FIXED
  const Data<2, 3> x;
#else
  struct Row : Static<2> {};
  struct Column : Static<3> {};
  const Data<Row, Column> x;
#endif
}
