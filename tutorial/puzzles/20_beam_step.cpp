// A step of a beam search. Each hypothesis has the words of its history, and a total score. Extending it by a word adds
// that word's score. Give the histories of the best extensions, best first, and as many as there were. No two totals
// are equal.
//
// The histories [[0], [1]], the totals [-1, -5] and the scores [[-3, -2], [-1, -4]] give [[0, 1], [0, 0]].
#include "../puzzle.hpp"  // It declares the axes.

Labels<Vocab, Batch, Beam, Time> beam_step(const Labels<Vocab, Batch, Beam, Time>& history,
                                           const Data<Batch, Beam>& totals, const Data<Batch, Beam, Vocab>& scores) {
  not_written(history, totals, scores);  // Replace this line.
}
