// The weighted sum of each sequence's frames. The weights are the softmax, within the sequence, of each frame's product
// with the query. An empty sequence gives zeros.
//
// The frames [[1, 0], [3, 0]] and the query [0, 5] have equal weights, and give [2, 0].
#include "../puzzle.hpp"  // It declares the axes.

Data<Batch, Channel> attention_pool(const Data<Batch, Time, Channel>& x, const Data<Channel>& query) {
  not_written(x, query);  // Replace this line.
}
