// Replace each entry by the weighted sum of the one before it, itself and the one after it. Outside its sequence there
// are zeros.
//
// [1, 2, 3] and the weights [100, 10, 1] give [12, 123, 230].
#include "../puzzle.hpp"  // It declares the axes.

Data<Batch, Time> smooth(const Data<Batch, Time>& x, const Data<Taps>& weights) {
  not_written(x, weights);  // Replace this line.
}
