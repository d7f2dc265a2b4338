// Ids know their vocabulary, even beside another of the same size.
// shows: Vocab Feature<1000>
#include <axial/axial.hpp>

#include "axes.hpp"

void example([[maybe_unused]] const Data<Feature<1000>, Hidden>& places,
             [[maybe_unused]] const Data<Vocab, Hidden>& words, const Labels<Vocab, Batch, Time>& ids) {
#ifndef FIXED
  gather(places, ids);  // mistake
#else
  gather(words, ids);
#endif
}
