// The root of the mean square of each sequence. That of an empty sequence is 0.
//
// The sequences [1, 7] and [-2] give [5, 2].
#include "../puzzle.hpp"  // It declares the axes.

Data<Batch> loudness(const Data<Batch, Time>& x) {
  not_written(x);  // Replace this line.
}
