// Keep the entries that are greater than the mean of their own sequence, in their order.
//
// The sequences [1, 5, 6] and [2, 2] give [5, 6] and [].
#include "../puzzle.hpp"  // It declares the axes.

Data<Batch, Time> above_average(const Data<Batch, Time>& x) {
  not_written(x);  // Replace this line.
}
