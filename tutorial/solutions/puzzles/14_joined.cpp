#include "../../puzzle.hpp"

Data<Batch, Time> joined(const Data<Batch, Time>& question, float separator, const Data<Batch, Source>& answer) {
  return concat<Time>(pad<Time>(question, 0, 1, separator), rename<Source, Time>(answer));
}
