// The squared distance from each point of a to each point of b. A point's coordinates lie along Channel.
//
// a = [[0, 0], [1, 1]] and b = [[3, 4]] give [[25], [13]].
#include "../puzzle.hpp"  // It declares the axes.

Data<Row, Column> distances(const Data<Row, Channel>& a, const Data<Column, Channel>& b) {
  not_written(a, b);  // Replace this line.
}
