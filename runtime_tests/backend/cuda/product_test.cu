#include "support/cuda/compare.cuh"

TEST_SUITE_BEGIN("product");

namespace {

template <class T>
void check_layer(const Ints& sequence_lengths, int inputs, nn::Activation activation) {
  const auto apply = [&](const auto& x, const auto& weight, const auto& bias) {
    return nn::Linear<Channel, Column, T, space_t<decltype(x)>>(weight, bias)(x, activation);
  };
  const Shape<Column, Channel> shape{Size<Column>{13}, Size<Channel>{inputs}};
  CHECK_SAME(apply, frames<T>(sequence_lengths, inputs), sample<T>(shape, 2), sample<T>(Shape<Column>{shape}, 3));
}

const Ints few{9, 0, 4};
const Ints many{9, 1, 4, 7, 0, 9, 9, 3, 5, 2, 8};

}  // namespace

TEST_CASE("products of matrices in each storage order") {
  for (const int depth : {0, 1, 19}) {
    for (const int height : {0, 1, 6}) {
      const auto left = sample(Shape<Row, Channel>{rows(height), Size<Channel>{depth}}, 1);
      const auto right =
          sample(Shape<Channel, Column>{Size<Column>{height == 1 && depth == 1 ? 1 : 7}, Size<Channel>{depth}}, 2);
      const auto product = OF_AB(dot<Channel>(a, b));
      CHECK_SAME(product, left, right);
      CHECK_SAME(product, copy_move_axis<Row, 1>(left), copy_move_axis<Column, 0>(right));
      CHECK_SAME(product, cast<Half>(left), cast<Half>(right));
      CHECK_SAME(product, cast<double>(left), cast<double>(right));
    }
  }
}

TEST_CASE("ragged rows, columns and depth") {
  for (const Ints& sequence_lengths : {few, many, Ints(40, 3), Ints{0, 0}}) {
    for (const int channels : {5, 8}) {
      const auto x = frames(sequence_lengths, channels);
      const auto y = frames(sequence_lengths, channels, 2);
      const auto weight = sample(Shape<Channel, Column>{x.shape(), Size<Column>{6}}, 3);
      CHECK_SAME(OF_AB(dot<Channel>(a, b)), x, weight);
      CHECK_SAME(OF_AB(dot<Channel>(b, a)), x, weight);
      CHECK_SAME(OF_AB(dot<Channel>(transpose<Time, Channel, Batch>(a), b)), x, weight);
      CHECK_SAME(OF_AB(dot<Channel>(a, rename<Time, Key>(b))), x, y);
      CHECK_SAME(OF_AB(dot<Time>(a, rename<Channel, Column>(b))), x, y);
      CHECK_SAME(OF_AB(dot<Batch, Time>(a, rename<Channel, Column>(b))), x, y);
      CHECK_SAME(OF_AB(dot<Batch>(a, rename<Time, Key>(b))), x, y);
      CHECK_SAME(OF_AB(dot<Channel>(a, b)), x, y);
    }
  }
}

TEST_CASE("batches of heads, aligned or not") {
  Ints uneven;
  for (int i = 0; i < 60; ++i) uneven.push_back(i * i % 7 == 1 ? 3 : 2);
  for (const int channels : {3, 8}) {
    const Shape<Batch, Time, Heads, Channel> shape{batch_of(uneven), Size<Time>{3}, Size<Channel>{channels}};
    CHECK_SAME(OF_AB(dot<Channel>(a, rename<Time, Key>(b))), sample(shape, 1), sample(shape, 2));
    const auto heads_first = shape.copy_move_axis<Heads, 1>();
    CHECK_SAME(OF_AB(dot<Time>(a, rename<Channel, Column>(b))), sample(heads_first, 1), sample(heads_first, 2));
  }
}

TEST_CASE("views with strides that cuBLAS cannot take") {
  const auto x = sample(Shape<Row, Channel, Heads>{rows(6), Size<Channel>{10}}, 1);
  const auto y = sample(Shape<Heads, Column, Channel>{x.shape(), Size<Column>{4}}, 2);
  CHECK_SAME(OF_AB(dot<Channel>(a, b)), x, y);
  CHECK_SAME(OF_AB(dot<Channel, Heads>(a, b)), x, y);
  CHECK_SAME(OF_AB(dot<Channel>(wrap<space_t<decltype(a)>>(a.data() + 119, a.shape(), {-20, -2, -1}), b)), x, y);
  CHECK_SAME(OF_AB(dot<Channel>(wrap<space_t<decltype(a)>>(a.data(), a.shape(), {0, 1, 0}), b)), x, y);
}

TEST_CASE("integer products wrap around") {
  const Shape<Channel, Column> shape{Size<Channel>{30}, Size<Column>{9}};
  CHECK_SAME(OF_AB(dot<Channel>(a, b)), counted<std::int32_t>(Shape<Row, Channel>{rows(5), shape}) * 100000,
             counted<std::int32_t>(shape));
}

TEST_CASE("a layer adds its bias and applies each activation") {
  using nn::Activation;
  for (const Activation activation : {Activation::none, Activation::relu, Activation::gelu, Activation::gelu_tanh,
                                      Activation::silu, Activation::sigmoid, Activation::tanh}) {
    for (const Ints& sequence_lengths : {few, many, Ints{4, 4}}) check_layer<float>(sequence_lengths, 12, activation);
  }
  check_layer<float>(many, 0, Activation::relu);
  check_layer<float>({0, 0}, 5, Activation::relu);
  check_layer<double>(many, 7, Activation::gelu);
  check_layer<Half>(many, 16, Activation::gelu);
  check_layer<BFloat16>(few, 7, Activation::tanh);
}

TEST_CASE("a layer on a few rows, on padded ones and on packed ones") {
  using nn::Activation;
  for (const Ints& sequence_lengths : {Ints{1}, Ints{2, 1}, Ints{3}, Ints{30, 28}, Ints{40, 1, 0, 9}}) {
    for (const Activation activation : {Activation::none, Activation::relu, Activation::gelu_tanh, Activation::silu}) {
      check_layer<BFloat16>(sequence_lengths, 16, activation);
      check_layer<float>(sequence_lengths, 260, activation);
    }
  }
}

TEST_CASE("rows under a ragged parent") {
  const Shape<Batch, Time, Letter, Channel> shape{batch_of({3, 2}), Lengths<Letter>{0, 19, 4, 7, 1, 9},
                                                  Size<Channel>{4}};
  CHECK_SAME(OF_AB(dot<Channel>(a, b)), sample(shape, 1), sample(Shape<Channel, Column>{shape, Size<Column>{6}}, 3));
}

TEST_CASE("rows and depth under a ragged parent that is stored inside its child") {
  for (const Ints& words : {Ints{3, 0, 2}, Ints{0, 3, 1}}) {
    const Shape<Letter, Time, Batch, Channel> shape{batch_of(words), Lengths<Letter>{0, 19, 4, 2, 5, 3, 7, 1, 9},
                                                    Size<Channel>{4}};
    const auto x = sample(shape, 1);
    CHECK_SAME(OF_AB(dot<Channel>(a, b)), x, sample(Shape<Channel, Column>{shape, Size<Column>{6}}, 3));
    CHECK_SAME(OF_AB(dot<Batch, Time, Letter>(a, rename<Channel, Column>(b))), x, copy_move_axis<Batch, 0>(x));
  }
}

TEST_CASE("a few very long sums") {
  const Size<Channel> depth{1 << 18};
  const auto left = ones<Half, Cuda>(Shape<Row, Channel>{rows(2), depth});
  const auto right = full<Half, Cuda>(Shape<Channel, Column>{Size<Column>{3}, depth}, 0.125);
  CHECK(numbers_of(to_vector(dot<Channel>(left, right))) == reference::Values(6, 1 << 15));
}

TEST_CASE("a float layer takes a 16-bit weight in either order, without a bias") {
  const auto apply = OF_AB(nn::Linear<Channel, Column, float, space_t<decltype(a)>>(b)(a));
  const Shape<Channel, Column> shape{Size<Channel>{10}, Size<Column>{7}};
  CHECK_SAME(apply, frames(many, 10), sample<Half>(shape, 2));
  CHECK_SAME(apply, copy_move_axis<Channel, 0>(frames(few, 10)),
             sample<BFloat16>(shape.copy_move_axis<Column, 0>(), 3));
}

TEST_CASE("16-bit products are summed in float") {
  const Shape<Row, Channel> shape{rows(2), Size<Channel>{4096}};
  const auto ones_and_ones = dot<Channel>(ones<Half, Cuda>(shape), rename<Row, Column>(ones<Half, Cuda>(shape)));
  CHECK(numbers_of(to_vector(ones_and_ones)) == reference::Values(4, 4096));
}

TEST_SUITE_END();
