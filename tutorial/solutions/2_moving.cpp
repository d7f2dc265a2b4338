#include <axial/shape.hpp>

#include "../expect.hpp"

using namespace axial;

struct Height : Dynamic {};
struct Width : Dynamic {};
struct Colour : Static<3> {};

int main() {
  const Shape<Batch, Height, Width, Colour> frames{Size<Batch>{3}, Size<Height>{480}, Size<Width>{640}};
  const Shape<Batch, Colour, Height, Width> for_convolution = copy_move_axis<Colour, 1>(frames);
  return expect(for_convolution, "[Batch=3, Colour:3, Height=480, Width=640]");
}
