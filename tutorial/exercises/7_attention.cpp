// Each position should attend to itself and those before it. The queries are zeros, so it then gets their mean.
#include <axial/axial.hpp>

#include "../expect.hpp"

using namespace axial;

struct Depth : Static<1> {};

int main() {
  const auto x = from_values(Shape<Time, Depth>{Size<Time>{3}}, {2, 4, 9});
  const auto queries = zeros_like(x);
  const auto y = attention<Time, Depth>(queries, x, x, causal<Time>);
  return expect(squeeze<Depth>(y), "float[Time=3]\n[2, 3, 5]");
}
