// Hidden holds two heads, one after the other. Scale each by its gain, and join them again as they were.
// There are two bugs, and the compiler can see only the first.
#include <axial/axial.hpp>

#include "../expect.hpp"

using namespace axial;

struct Hidden : Static<6> {};
struct Heads : Static<2> {};
struct Depth : Static<6> {};

int main() {
  const auto x = from_values(Shape<Hidden>{}, {1, 2, 3, 4, 5, 6});
  const auto gains = from_values(Shape<Heads>{}, {1, 10});
  const auto scaled = split<Hidden, Heads, Depth>(x) * gains;
  const auto y = merge_as<Hidden, Depth, Heads>(scaled);
  return expect(y, "float[Hidden:6]\n[1, 2, 3, 40, 50, 60]");
}
