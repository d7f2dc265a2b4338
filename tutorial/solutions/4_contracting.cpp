#include <axial/axial.hpp>

#include "../expect.hpp"

using namespace axial;

struct Input : Static<2> {};
struct Hidden : Static<2> {};

int main() {
  const auto x = from_values(Shape<Input>{}, {1, 10});
  const auto weight = from_values(Shape<Hidden, Input>{}, {1, 2, 3, 4});
  const auto y = dot<Input>(x, weight);
  return expect(y, "float[Hidden:2]\n[21, 43]");
}
