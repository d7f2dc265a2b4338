// A new hypothesis need not extend the old one in the same place.
#include "../../puzzle.hpp"

Labels<Vocab, Batch, Beam, Time> beam_step(const Labels<Vocab, Batch, Beam, Time>& history,
                                           const Data<Batch, Beam>& totals, const Data<Batch, Beam, Vocab>& scores) {
  const auto best = beam_search<Vocab>(scores + totals, size<Beam>(totals));
  const Shape<Batch, Beam, Time> one_word{best.labels.shape(), Size<Time>{1}};
  return concat<Time>(history, copy_compatible_to(best.labels, one_word, unbroadcast));
}
