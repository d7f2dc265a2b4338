// Join each question, the separator and the answer into one sequence, without a gap.
//
// The question [1, 2], the separator 9 and the answer [3] give [1, 2, 9, 3].
#include "../puzzle.hpp"  // It declares the axes.

Data<Batch, Time> joined(const Data<Batch, Time>& question, float separator, const Data<Batch, Source>& answer) {
  not_written(question, separator, answer);  // Replace this line.
}
