// Self-attention: x is the queries, the keys and the values, with the scale of puzzle 18. A position sees itself and
// those before it, but only those that are `visible`. One that sees nothing gets zeros.
//
// If only the first position is visible, all positions get its frame.
#include "../puzzle.hpp"  // It declares the axes.

Data<Batch, Time, Depth> masked_attention(const Data<Batch, Time, Depth>& x, const Flags<Batch, Time>& visible) {
  not_written(x, visible);  // Replace this line.
}
