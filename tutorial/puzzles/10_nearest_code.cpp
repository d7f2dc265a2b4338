// For each frame, the id of the nearest code. Of codes that are equally near, take the first.
//
// With the codes [[0], [4], [9]], the frames [[5], [1]] give [1, 0].
#include "../puzzle.hpp"  // It declares the axes.

Labels<Vocab, Batch, Time> nearest_code(const Data<Batch, Time, Channel>& x, const Data<Vocab, Channel>& codes) {
  not_written(x, codes);  // Replace this line.
}
