// Joining padded arrays leaves the padding in the middle.
#include "../../puzzle.hpp"

Data<Batch, Time> joined(const Data<Batch, Time>& question, float separator, const Data<Batch, Source>& answer) {
  return concat<Time>(fill_padding(question, 0), pad<Time>(rename<Source, Time>(answer), 1, 0, separator));
}
