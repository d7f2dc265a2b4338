#include <axial/io.hpp>
#include <axial/nn.hpp>
#include <iostream>

using namespace axial;

int main() {
  const nn::Linear<Feature<2>, Feature<1>> layer(from_values(Shape<Feature<1>, Feature<2>>{}, {3, 4}));
  std::cout << item(sum<AllAxes>(layer(ones(Shape<Feature<2>>{})) * 6));
  try {
    SafeTensors("missing.safetensors").names();
  } catch (const FormatError&) {
    std::cout << " and no file\n";
  }
}
