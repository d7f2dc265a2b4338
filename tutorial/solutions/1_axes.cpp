#include <axial/shape.hpp>

#include "../expect.hpp"

using namespace axial;

struct Height : Static<28> {};
struct Width : Static<28> {};

int main() {
  const Shape<Batch, Height, Width> pictures{Size<Batch>{64}};
  return expect(pictures, "[Batch=64, Height:28, Width:28]");
}
