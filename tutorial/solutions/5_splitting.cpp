#include <axial/axial.hpp>

#include "../expect.hpp"

using namespace axial;

struct Hidden : Static<6> {};
struct Heads : Static<2> {};
struct Depth : Static<3> {};

int main() {
  const auto x = from_values(Shape<Hidden>{}, {1, 2, 3, 4, 5, 6});
  const auto gains = from_values(Shape<Heads>{}, {1, 10});
  const auto scaled = split<Hidden, Heads, Depth>(x) * gains;
  const auto y = merge_as<Hidden, Heads, Depth>(scaled);
  return expect(y, "float[Hidden:6]\n[1, 2, 3, 40, 50, 60]");
}
