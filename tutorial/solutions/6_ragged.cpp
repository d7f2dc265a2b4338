#include <axial/axial.hpp>

#include "../expect.hpp"

using namespace axial;

int main() {
  const auto losses = from_values(Shape<Batch, Time>{Size<Batch>{2}, Lengths<Time>{3, 1}}, {1, 2, 3, 6, 99, 99});
  const auto tokens = copy_time_flattened(losses);
  return expect(item(mean<AllAxes>(tokens)), "3");
}
