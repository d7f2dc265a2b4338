#ifndef AXIAL_VERSION_MAJOR  // Unless the header is pasted above.
#include "../axial_shape.hpp"
#endif

#include <iostream>

using namespace axial;

struct Height : Static<28> {};
struct Width : Static<28> {};

int main() {
  const Shape<Batch, Height, Width> pictures{Size<Batch>{64}};
  const std::string wanted = "[Batch=64, Height:28, Width:28]";
  std::cout << pictures << '\n';
  if (to_string(pictures) == wanted) return 0;
  std::cout << "but it should be\n" << wanted << '\n';
  return 1;
}
