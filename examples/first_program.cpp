#include <axial/axial.hpp>
#include <iostream>
using namespace axial;

struct Hidden : Static<256>, FeatureRole {};

int main() {
  Shape<Batch, Time, Feature<512>> shape{Size<Batch>{2}, Lengths<Time>{5, 3}};
  Data<Batch, Time, Feature<512>> x = random_normal(shape, /*seed=*/1);
  Data<Feature<512>, Hidden> w = random_normal(Shape<Feature<512>, Hidden>{}, 2);
  Data<Hidden> bias = zeros(Shape<Hidden>{});

  Data<Time, Batch, Feature<512>> time_major = copy_move_axis<Time, 0>(x);
  auto h = relu(dot<Feature<512>>(time_major, w) + bias);
  Data<Batch, Hidden> pooled = mean<Time>(h);  // over 5 and 3 frames
  std::cout << h.shape() << " -> " << pooled.shape() << '\n';
  // x + bias;
}
