// A backward pass by hand, which must agree with grad. Its first adjoint has a shape bug, and three are still zeros.
#include <axial/grad.hpp>

#include "../expect.hpp"

using namespace axial;

struct Word : Static<3> {};
struct Hidden : Static<2> {};
struct Out : Static<2> {};

template <class Space>
struct Model {
  BOOST_HANA_DEFINE_STRUCT(Model, (Tensor<float, Space, Word, Hidden>, table), (Tensor<float, Space, Hidden, Out>, w),
                           (Tensor<float, Space, Out>, bias));
};

const auto loss = [](const auto& model, const auto& ids) {
  const auto y = dot<Hidden>(gather(model.table, ids), model.w) + model.bias;
  return sum<AllAxes>(y * y) / 2;
};

int main() {
  const Model<Host> model{{1, 0, 1, 2, 5, 5}, {1, 2, 0, -1}, {1, 3}};
  // Word 2 stands only in the padding.
  const Shape<Batch, Time> shape{Size<Batch>{2}, Lengths<Time>{3, 1}};
  const auto ids = from_values<Index<Word>>(shape, {0, 1, 0, 1, 2, 2});

  const Data<Batch, Time, Hidden> x = gather(model.table, ids);
  const Data<Batch, Time, Out> y = dot<Hidden>(x, model.w) + model.bias;

  // The backward pass. The slope of y * y / 2 is y, so that is the adjoint of y.
  const Data<Batch, Time, Out>& d_y = y;
  const Data<Out> d_bias = sum<Batch>(d_y);
  const Data<Hidden, Out> d_w = zeros_like(model.w);           // Write this,
  const Data<Batch, Time, Hidden> d_x = zeros_like(x);         // this,
  const Data<Word, Hidden> d_table = zeros_like(model.table);  // and this.

  const Model<Host> gradient = grad(loss, model, ids);
  return expect_same("d_bias", d_bias, gradient.bias) || expect_same("d_w", d_w, gradient.w) ||
         expect_same("d_table", d_table, gradient.table);
}
