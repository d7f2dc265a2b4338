// Names the axes of memory that belongs to Eigen and to a std::vector, without a copy.
#include <Eigen/Core>
#include <axial/axial.hpp>
#include <iostream>

using namespace axial;

struct Colour : Static<3> {};

int main() {
  Eigen::MatrixXf pixels(2, 3);
  pixels << 1, 2, 3, 4, 5, 6;
  std::vector<float> gains{10, 100, 1000};

  const Shape<Batch, Colour> shape{Size<Batch>{pixels.rows()}, Size<Colour>{pixels.cols()}};
  auto x = wrap(pixels.data(), shape, {pixels.rowStride(), pixels.colStride()});
  x *= wrap(gains.data(), Shape<Colour>{Size<Colour>{gains.size()}});  // writes into pixels

  const Data<Batch> totals = sum<Colour>(x);
  const Eigen::Map<const Eigen::VectorXf> column(totals.data(), size<Batch>(totals));

  std::cout << pixels(1, 2) << ' ' << column.transpose() << '\n';
}
