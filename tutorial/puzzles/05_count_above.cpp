// Count the entries of each sequence that are greater than that sequence's own limit.
//
// The sequences [1, 5, 3] and [-4] with the limits [2, -1] give [2, 0].
#include "../puzzle.hpp"  // It declares the axes.

Data<Batch> count_above(const Data<Batch, Time>& x, const Data<Batch>& limit) {
  not_written(x, limit);  // Replace this line.
}
