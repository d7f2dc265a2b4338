// Ids know their vocabulary, even beside another of the same size.
// shows: Vocab Feature<1000>
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Feature<1000>, Hidden>& table, const Labels<Vocab, Batch, Time>& ids) {
#ifndef FIXED
  gather(table, ids);  // mistake
#else
  gather(rename<Feature<1000>, Vocab>(table), ids);
#endif
}
