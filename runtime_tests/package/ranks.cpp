#include <axial/distributed.hpp>
#include <iostream>
using namespace axial;

struct Ranks : Dynamic {};

int main(int argc, char** argv) {
  dist::World world(argc, argv);
  dist::Mesh<Ranks> mesh(world);

  Shape<Batch, Time> shape{Size<Batch>{3}, Lengths<Time>{3, 1, 2}};
  Data<Batch, Time> all = from_values(shape, {1, 2, 3, 4, 0, 0, 5, 6, 0});
  Data<dist::Shard<Batch, Ranks>, Time> own = shard<Batch>(mesh, all);

  auto sums = sum<Time>(own);                         // for this rank's sequences
  auto average = dist::mean<Batch, Time>(mesh, own);  // over the six frames of all ranks
  if (mesh.rank() == 0) std::cout << sums.shape() << ' ' << item(average) << '\n';
  // mean<Batch, Time>(own);
}
