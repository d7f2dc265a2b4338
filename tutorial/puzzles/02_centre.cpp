// Subtract from each entry the mean of its column, so that each column sums to 0.
//
// [[1, 10], [3, 30]] gives [[-1, -10], [1, 10]].
#include "../puzzle.hpp"  // It declares the axes.

Data<Row, Column> centre(const Data<Row, Column>& x) {
  not_written(x);  // Replace this line.
}
