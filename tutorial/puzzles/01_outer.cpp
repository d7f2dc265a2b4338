// Multiply each entry of a by each entry of b.
//
// a = [1, 2] and b = [3, 4, 5] give [[3, 4, 5], [6, 8, 10]].
#include "../puzzle.hpp"  // It declares the axes.

Data<Row, Column> outer(const Data<Row>& a, const Data<Column>& b) {
  not_written(a, b);  // Replace this line.
}
