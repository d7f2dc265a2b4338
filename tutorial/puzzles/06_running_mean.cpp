// Replace each entry by the mean of its sequence up to and including it.
//
// [2, 4, 9] gives [2, 3, 5].
#include "../puzzle.hpp"  // It declares the axes.

Data<Batch, Time> running_mean(const Data<Batch, Time>& x) {
  not_written(x);  // Replace this line.
}
