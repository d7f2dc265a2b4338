// This layer should map Input to Hidden. The weight is square, so sizes would not show that it sums over the wrong
// axis.
#include <axial/axial.hpp>

#include "../expect.hpp"

using namespace axial;

struct Input : Static<2> {};
struct Hidden : Static<2> {};

int main() {
  const auto x = from_values(Shape<Input>{}, {1, 10});
  const auto weight = from_values(Shape<Hidden, Input>{}, {1, 2, 3, 4});
  const auto y = dot<Hidden>(x, weight);
  return expect(y, "float[Hidden:2]\n[21, 43]");
}
