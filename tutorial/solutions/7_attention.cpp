#include <axial/axial.hpp>

#include "../expect.hpp"

using namespace axial;

struct Depth : Static<1> {};

int main() {
  const auto x = from_values(Shape<Time, Depth>{Size<Time>{3}}, {2, 4, 9});
  const auto queries = zeros_like(x);
  const auto keys = rename<Time, Prime<Time>>(x);
  const auto y = attention<Prime<Time>, Depth>(queries, keys, keys, causal<Time>);
  return expect(squeeze<Depth>(y), "float[Time=3]\n[2, 3, 5]");
}
