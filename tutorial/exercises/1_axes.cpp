// These pictures are square, so their author made one axis serve for both sides. Give each side its own.
#include <axial/shape.hpp>

#include "../expect.hpp"

using namespace axial;

struct Height : Static<28> {};
using Width = Height;

int main() {
  const Shape<Batch, Height, Width> pictures{Size<Batch>{64}};
  return expect(pictures, "[Batch=64, Height:28, Width:28]");
}
