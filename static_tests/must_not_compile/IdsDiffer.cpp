// The chosen words do not say which hypothesis they extend.
// shows: Beam Vocab
#include <axial/axial.hpp>

#include "axes.hpp"

void example(const Data<Batch, Beam, Vocab>& scores, const Data<Batch, Beam, Hidden>& state) {
#ifndef FIXED
  select_src_beams(state, beam_search(scores, 4).labels);  // mistake
#else
  select_src_beams(state, beam_search(scores, 4).src_beams);
#endif
}
