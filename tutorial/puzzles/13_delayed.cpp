// The input of a decoder: move each sequence one step later, with `start` in its first place. Its last entry drops out,
// so its length stays.
//
// With a start of 9, the sequences [1, 2, 3] and [4] give [9, 1, 2] and [9].
#include "../puzzle.hpp"  // It declares the axes.

Data<Batch, Time> delayed(const Data<Batch, Time>& x, float start) {
  not_written(x, start);  // Replace this line.
}
