// Hidden holds two heads of three entries, one head after the other. Take the softmax within each head.
//
// [0, 0, 0, 9, 9, 9] gives a third everywhere.
#include "../puzzle.hpp"  // It declares the axes.

Data<Batch, Time, Hidden> head_shares(const Data<Batch, Time, Hidden>& x) {
  not_written(x);  // Replace this line.
}
