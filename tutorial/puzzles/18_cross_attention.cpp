// Each query takes a weighted sum of its sequence's values. The weights are the softmax of its products with the keys,
// divided by the root of the size of Depth. Without keys it gets zeros. Do it without attention().
//
// Queries of zeros get the mean of the values.
#include "../puzzle.hpp"  // It declares the axes.

Data<Batch, Time, Channel> cross_attention(const Data<Batch, Time, Depth>& queries,
                                           const Data<Batch, Source, Depth>& keys,
                                           const Data<Batch, Source, Channel>& values) {
  not_written(queries, keys, values);  // Replace this line.
}
