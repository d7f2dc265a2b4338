// After a step of the search, each new hypothesis must go on from the state of the one that it extends.
#include <axial/axial.hpp>

#include "../expect.hpp"

using namespace axial;

struct Word : Static<2> {};

int main() {
  const auto scores = from_values(Shape<Beam, Word>{Size<Beam>{2}}, {-7, -9, -1, -2});
  const auto state = from_values(Shape<Beam>{Size<Beam>{2}}, {10, 20});
  const auto best = beam_search<Word>(scores, 2);
  const auto next = select_src_beams(state, best.labels);
  return expect(next, "float[Beam=2]\n[20, 20]");
}
