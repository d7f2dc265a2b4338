#ifndef AXIAL_VERSION_MAJOR  // Unless the header is pasted above.
#include "../axial_shape.hpp"
#endif

#include <iostream>

using namespace axial;

struct Height : Dynamic {};
struct Width : Dynamic {};
struct Colour : Static<3> {};

int main() {
  const Shape<Batch, Height, Width, Colour> frames{Size<Batch>{3}, Size<Height>{480}, Size<Width>{640}};
  const Shape<Batch, Colour, Height, Width> for_convolution = copy_move_axis<Colour, 1>(frames);
  const std::string wanted = "[Batch=3, Colour:3, Height=480, Width=640]";
  std::cout << for_convolution << '\n';
  if (to_string(for_convolution) == wanted) return 0;
  std::cout << "but it should be\n" << wanted << '\n';
  return 1;
}
