#include "support/cuda/compare.cuh"

TEST_SUITE_BEGIN("copy");

namespace {

struct Colour : Static<3> {};
struct Side : Static<40> {};

template <class T>
void check_transposes() {
  for (const auto& sizes : std::vector<std::pair<int, int>>{
           {0, 9}, {5, 7}, {64, 128}, {131, 67}, {1100, 3}, {3, 1100}, {15, 300}, {272, 16}, {23, 31}, {600, 1}}) {
    CAPTURE(sizes.first);
    CHECK_SAME(OF_A(copy_move_axis<Column, 0>(a)), counted<T>(grid(sizes.first, sizes.second)));
  }
}

}  // namespace

TEST_CASE("copies that keep the inner axis") {
  const auto x = sample(Shape<Batch, Time, Heads, Feature<8>>{batch_of({70, 0, 33})}, 1);
  CHECK_SAME(OF_A(dense(a)), x);
  CHECK_SAME(OF_A(copy_as_time_major(a)), x);
  CHECK_SAME(OF_A(copy_move_axis<Heads, 1>(a)), x);
  for (const int channels : {0, 1, 12, 13}) CHECK_SAME(OF_A(copy_as_time_major(a)), frames({5, 0, 60}, channels));
  CHECK_SAME(OF_A(dense(a)), full(Shape<>{}, 3));
}

TEST_CASE("copies that move the inner axis, for each size of element") {
  check_transposes<float>();
  check_transposes<double>();
  check_transposes<Half>();
  check_transposes<std::uint8_t>();
  CHECK_SAME(OF_A(copy_move_axis<Colour, 1>(a)), sample(Shape<Row, Side, Column, Colour>{grid(2, 28)}, 1));
  CHECK_SAME(OF_A(copy_move_axis<Colour, -1>(a)), sample(Shape<Row, Colour, Side, Feature<30>>{rows(2)}, 2));
}

TEST_CASE("tiles skip padding, along a ragged axis and along its parent") {
  const auto x = frames({70, 0, 33, 64, 1, 9, 70, 2}, 11);
  CHECK_SAME(OF_A(copy_move_axis<Time, -1>(a)), x);
  CHECK_SAME(OF_A(fill_padding(transpose<Channel, Time, Batch>(a), 7)), x);
  CHECK_SAME(OF_A(fill_padding(transpose<Batch, Channel, Time>(a), 7)), x);
  CHECK_SAME(OF_A(fill_padding(a, 7)), x);
  CHECK_SAME(OF_A(copy_as_time_major(a)), sample(batch_of(Ints(lengths<Time>(x))), 2));
}

TEST_CASE("views are copied whatever their strides and alignment") {
  const auto x = sample(grid(70, 100), 1);
  CHECK_SAME(OF_A(dense(slice<Column>(a, 4, 64))), x);
  CHECK_SAME(OF_A(dense(slice<Column>(a, 1, 98))), x);
  CHECK_SAME(OF_A(dense(transpose<Column, Row>(slice<Column>(a, 3, 90)))), x);
  CHECK_SAME(OF_A(dense(select(a, Index<Column>{9}))), x);
  CHECK_SAME(OF_A(dense(wrap<space_t<decltype(a)>>(a.data() + 6999, grid(100, 70), {-1, -100}))), x);
  CHECK_SAME(OF_A(merge<Column, Row>(a)), x);
  CHECK_SAME(OF_AB(copy_compatible_to(b, a, unbroadcast)), x, sample(rows(70), 2));
  CHECK_SAME(OF_AB(copy_compatible_to(b, a)), x, sample(rows(70), 2));
}

TEST_CASE("lengths under two parents, and under a ragged parent") {
  const Shape<Batch, Time, Letter> words{batch_of({3, 2}), Lengths<Letter>{0, 9, 4, 7, 1, 9}};
  CHECK_SAME(OF_A(fill_padding(transpose<Letter, Batch, Time>(a), 5)), sample(words, 1));
  CHECK_SAME(OF_A(copy_move_axis<Batch, 1>(a)), sample(words, 1));
}

TEST_CASE("random values are those of the host, up to rounding") {
  const auto normal = OF_A(random_normal<element_t<decltype(a)>, space_t<decltype(a)>>(a.shape(), 4));
  const auto uniform = OF_A(random_uniform<element_t<decltype(a)>, space_t<decltype(a)>>(a.shape(), 4, -1, 3));
  const Shape<Batch, Time> shape = batch_of({1001, 2, 0});
  CHECK_SAME(normal, zeros(shape));
  CHECK_SAME(normal, zeros<double>(shape));
  CHECK_SAME(normal, zeros<BFloat16>(shape));
  CHECK_SAME(uniform, zeros<Half>(shape));
  CHECK(to_vector(random_uniform<float, Cuda>(shape, 4)) == to_vector(random_uniform(shape, 4)));
  CHECK_SAME(OF_A(dropout(a, 0.3, 7)), frames({90, 0, 4}, 6));
}

TEST_CASE("elements of 16 bits and a few channels are transposed in registers") {
  for (const Ints& sequence_lengths : {Ints{80, 13, 0}, Ints{21}})
    CHECK_SAME(OF_A(copy_move_axis<Channel, 1>(a)), frames<Half>(sequence_lengths, 72));
  for (const int pixels : {400, 37}) {
    const auto x = sample(Shape<Row, Column, Depth>{grid(2, pixels)}, 1);
    CHECK_SAME(OF_A(copy_move_axis<Depth, 1>(a)), x);
    CHECK_SAME(OF_A(copy_move_axis<Depth, 2>(a)), copy_move_axis<Depth, 1>(x));
  }
}

TEST_CASE("tensors are created on the device as on the host") {
  const Shape<Batch, Time> shape = batch_of({3, 1});
  CHECK(to_vector(full<std::int64_t, Cuda>(shape, 7)) == Ints{7, 7, 7, 7, 0, 0});
  CHECK(to_vector(from_values<float, Cuda>(shape, {1, 2, 3, 4, junk, junk})) == Floats{1, 2, 3, 4, 0, 0});
  CHECK(item(Tensor<float, Cuda>()) == 0);
  const auto x = sample(shape, 1);
  CHECK_SAME(OF_A(ones_like(a)), x);
  CHECK_SAME(OF_A(iota<Time>(a)), x);
  CHECK_SAME(OF_A(sequence_mask<Time>(a)), x);
  CHECK_SAME(OF_A(lengths_from_mask<Time>(sequence_mask<Time>(a))), x);
  CHECK_SAME(OF_A(with_lengths<Time>(a, lengths_tensor<Time>(with_lengths<Time>(a, {2, 0})))), x);
  CHECK_SAME(OF_A(select(a, Index<Time>{1}, 7)), x);
}

TEST_CASE("gathers take rows and single elements, and read no padded id") {
  const auto ids = poisoned(from_values<Index<Vocab>>(batch_of({3, 1}), {4, 0, 8, 2, 0, 0}), -(1LL << 40));
  CHECK_SAME(OF_AB(gather(a, b)), sample(Shape<Vocab, Feature<48>>{Size<Vocab>{9}}, 1), ids);
  for (const int channels : {0, 1, 8, 13}) {
    const Shape<Vocab, Channel> shape{Size<Vocab>{9}, Size<Channel>{channels}};
    CHECK_SAME(OF_AB(gather(a, b)), sample(shape, 2), ids);
    CHECK_SAME(OF_AB(gather(a, b)), sample<Half>(shape.copy_move_axis<Vocab, 1>(), 3), ids);
  }
  const auto x = frames({5, 1, 3}, 8);
  CHECK_SAME(OF_A(last<Time>(a)), x);
  CHECK_SAME(OF_AB(gather(a, b)), x, from_values<Index<Batch>>(Shape<Batch>{Size<Batch>{4}}, {2, 2, 0, 1}));
}

TEST_CASE("a valid id outside its sequence throws") {
  const auto x = to<Cuda>(frames({5, 1}, 8));
  const auto look_up = [&](int first, int second) {
    return message_of<IndexError>([&] {
      gather(x, from_values<Index<Time>, Cuda>(Shape<Batch>{x.shape()}, {first, second}));
    });
  };
  CHECK(look_up(4, 1) == "gather: the id 1 is outside Time of length 1");
  CHECK(look_up(-1, 0) == "gather: the id -1 is outside Time of length 5");
  CHECK(look_up(4, 0) == "nothing was thrown");
}

TEST_CASE("packing and unpacking") {
  for (const Ints& sequence_lengths : {Ints{5, 0, 3}, Ints{0, 0}}) {
    const auto x = frames(sequence_lengths, 12);
    CHECK_SAME(OF_A(copy_time_flattened(a)), x);
    CHECK_SAME(OF_A(copy_time_flattened(transpose<Channel, Time, Batch>(a))), x);
    CHECK_SAME(OF_A(copy_time_unflattened(a)), copy_time_flattened(x));
  }
}

TEST_SUITE_END();
