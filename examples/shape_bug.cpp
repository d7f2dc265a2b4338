// This program has a shape bug, and does not compile: `./dev demo` shows the message.
#include <axial/axial.hpp>

using namespace axial;

struct Depth : Static<16> {};

int main() {
  const auto x = zeros(Shape<Batch, Time, Depth>{Size<Batch>{2}, Lengths<Time>{5, 3}});
  const auto y = attention<Time, Depth>(x, x, x);
}
