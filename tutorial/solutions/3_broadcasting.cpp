#include <axial/axial.hpp>

#include "../expect.hpp"

using namespace axial;

struct Example : Dynamic {};

int main() {
  const auto predictions = from_values(Shape<Batch>{Size<Batch>{3}}, {1, 2, 3});
  const auto targets = from_values(Shape<Example>{Size<Example>{3}}, {1, 0, 4});
  const auto differences = predictions - rename<Example, Batch>(targets);
  return expect(differences, "float[Batch=3]\n[0, 2, -1]");
}
