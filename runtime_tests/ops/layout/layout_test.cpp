#include "support/reference.hpp"

TEST_SUITE_BEGIN("layout");

namespace {

Data<Time, Hidden, Batch, Heads> mixed() { return sample(Shape<Time, Hidden, Batch, Heads>{batch_of({4, 0, 2})}, 1); }

template <class... Axes>
void check_copy(const Data<Axes...>& copy) {
  CHECK(reference::difference(table(copy), table(mixed()), 0) == "");
}

}  // namespace

TEST_CASE("each layout copy gives its order, and keeps every entry") {
  const auto x = mixed();
  check_copy<Batch, Time, Hidden, Heads>(copy_move_axis<Batch, 0>(x));
  check_copy<Hidden, Batch, Heads, Time>(x.copy_move_axis<Time, -1>());
  check_copy<Batch, Time, Hidden, Heads>(copy_as_batch_major(x));
  check_copy<Batch, Time, Hidden, Heads>(x.copy_as_batch_major());
  check_copy<Time, Hidden, Batch, Heads>(copy_as_time_major(transpose<Hidden, Batch, Time, Heads>(x)));
  check_copy<Time, Hidden, Batch, Heads>(transpose<Hidden, Batch, Time, Heads>(x).copy_as_time_major());
  check_copy<Time, Batch, Heads, Hidden>(copy_with_feature_last(x));
  check_copy<Time, Batch, Heads, Hidden>(x.copy_with_feature_last());
  check_copy<Batch, Hidden, Time, Heads>(copy_as_batch_feature_major(x));
  check_copy<Batch, Hidden, Time, Heads>(x.copy_as_batch_feature_major());
  check_copy<Time, Batch, Hidden, Heads>(copy_as_bt_or_tb_major(x));
  check_copy<Time, Batch, Hidden, Heads>(x.copy_as_bt_or_tb_major());
  check_copy<Batch, Time, Heads, Hidden>(copy_as_batch_spatial_major(x));
  check_copy<Batch, Time, Heads, Hidden>(x.copy_as_batch_spatial_major());
  check_copy<Time, Hidden, Heads, Batch>(copy_with_batch_dim_axis<-1>(x));
  check_copy<Time, Hidden, Heads, Batch>(x.copy_with_batch_dim_axis<-1>());
  check_copy<Hidden, Time, Batch, Heads>(copy_with_time_dim_axis<1>(x));
  check_copy<Hidden, Time, Batch, Heads>(x.copy_with_time_dim_axis<1>());
  check_copy<Hidden, Time, Batch, Heads>(copy_with_feature_dim_axis<0>(x));
  check_copy<Hidden, Time, Batch, Heads>(x.copy_with_feature_dim_axis<0>());
}

TEST_CASE_TEMPLATE("transpositions are right at every edge of a tile", T, float, double, Half, std::uint8_t) {
  for (const int height : {0, 1, 2, 3, 4, 5, 8, 17, 66, 131}) {
    for (const int width : {1, 2, 3, 4, 7, 8, 9, 33, 65, 200}) {
      const auto x = cast<T>(random_uniform(Shape<Heads, Row, Column>{grid(height, width)}, 1, 0, 255));
      const auto y = copy_move_axis<Column, 0>(x);
      const auto z = copy_move_axis<Row, -1>(x);
      const auto w = copy_move_axis<Row, 0>(x);
      int wrong = 0;
      for (int i = 0; i < 2 * height * width; ++i) {
        const int h = i / width / height, r = i / width % height, c = i % width;
        wrong += y.data()[(c * 2 + h) * height + r] != x.data()[i] ||
                 z.data()[(h * width + c) * height + r] != x.data()[i] ||
                 w.data()[(r * 2 + h) * width + c] != x.data()[i];
      }
      CHECK_MESSAGE(wrong == 0, height, "x", width);
    }
  }
}

TEST_CASE("large transpositions are right, also with strides that are powers of two") {
  for (const auto& [height, width] :
       {std::pair{1024, 1024}, {700, 1501}, {64, 16384}, {33001, 67}, {1283, 2051}, {2048, 1040}}) {
    const auto x = cast<int>(iota<Row>(rows(std::int64_t{height} * width)));
    const auto y = copy_move_axis<Column, 0>(wrap(x.data(), grid(height, width)));
    int wrong = 0;
    for (int i = 0; i < height * width; ++i) wrong += y.data()[i] != i % height * width + i / height;
    CHECK(wrong == 0);
  }
}

TEST_CASE_TEMPLATE("large transpositions are right for each element size", T, std::int64_t, Half, std::uint8_t) {
  constexpr int height = 1031;
  constexpr int width = 8203 / sizeof(T);
  auto x = zeros<T>(grid(height, width));
  for (int i = 0; i < height * width; ++i) x.data()[i] = T(i % 251);
  const auto y = copy_move_axis<Column, 0>(x);
  int wrong = 0;
  for (int i = 0; i < height * width; ++i) wrong += y.data()[i] != x.data()[i % height * width + i / height];
  CHECK(wrong == 0);
}

TEST_CASE("copy_compatible_to adds stand-ins, or repeats the data") {
  const auto x = from_values(Shape<Batch>{Size<Batch>{2}}, {10, 20});
  const Shape<Batch, Beam> target{x.shape(), Size<Beam>{2}};
  const Data<Batch, Broadcast<Beam>> compatible = copy_compatible_to(x, target);
  CHECK(to_vector(compatible) == Floats{10, 20});
  CHECK(to_vector(copy_compatible_to(x, target, unbroadcast)) == Floats{10, 10, 20, 20});
  CHECK(to_vector(compatible.copy_compatible_to(zeros(target), unbroadcast)) == Floats{10, 10, 20, 20});
  const auto ragged = copy_compatible_to(x, batch_of({1, 2}), unbroadcast);
  CHECK(to_vector(ragged) == Floats{10, 0, 20, 20});
  const auto outer = copy_compatible_to(x, Shape<Batch, Row>{x.shape(), rows(3)}) * line({1, 2, 3});
  CHECK(to_vector(outer) == Floats{10, 20, 30, 20, 40, 60});
}

TEST_CASE("rename checks sizes, and keeps lengths if it can") {
  const auto x = from_values(batch_of({2, 1}), {1, 2, 3, junk});
  CHECK(lengths<Target>(rename<Time, Target>(x)) == Ints{2, 1});
  CHECK(rename<Time, Target>(x).data() == x.data());
  CHECK_THROWS_WITH_AS((rename<Time, Row>(x)),
                       "rename: Row cannot hold the lengths of Time, and sequence 1 is not full: 1 of 2", ShapeError);
  CHECK(to_vector(rename<Time, Heads>(fill_padding(x, 9))) == Floats{1, 2, 3, 9});
  CHECK_THROWS_WITH_AS((rename<Row, Depth>(line({1, 2}))), "rename: Row has size 2, but Depth has size 3", ShapeError);
  const auto shared = zeros(Shape<Row, Time>{rows(2), Size<Time>{3}, Lengths<Time>{2}});
  CHECK(lengths<Time>(rename<Row, Batch>(shared)) == Ints{2, 2});
}

TEST_CASE("split puts the first part outermost, and infers one size") {
  const auto x = from_values(Shape<Time, Feature<4>>{Size<Time>{2}}, {0, 1, 2, 3, 4, 5, 6, 7});
  CHECK(to_vector(select(split<Feature<4>, Heads, Row>(x), Index<Heads>{0})) == Floats{0, 1, 4, 5});
  const auto turned = split<Feature<4>, Row, Column>(transpose<Feature<4>, Time>(x), Size<Column>{2});
  CHECK(to_vector(turned) == Floats{0, 4, 1, 5, 2, 6, 3, 7});
  CHECK_THROWS_WITH_AS((split<Row, Heads, Column>(line({1, 2, 3}))),
                       "split: Row has size 3, but its parts need a multiple of 2", ShapeError);
  CHECK_THROWS_AS((split<Feature<4>, Row, Column>(x, Size<Row>{2}, Size<Column>{3})), ShapeError);
  CHECK_THROWS_AS((split<Feature<4>, Row, Column>(x, Size<Row>{-1})), ShapeError);
  CHECK_THROWS_AS((split<Row, Beam, Column>(zeros(rows(0)), Size<Beam>{0})), ShapeError);
  CHECK(size<Column>(split<Row, Heads, Column>(zeros(rows(0)))) == 0);
}

TEST_CASE("splitting a ragged axis needs every length to divide, and merging undoes it") {
  const auto x = sample(batch_of({4, 2}), 1);
  const auto pairs = split<Time, Target, Heads>(x);
  CHECK(lengths<Target>(pairs) == Ints{2, 1});
  CHECK(reference::difference(table(merge_as<Time, Target, Heads>(pairs)), table(x), 0) == "");
  CHECK_THROWS_WITH_AS((split<Time, Target, Heads>(zeros(batch_of({4, 3})))),
                       "split: the length 3 of Time is no multiple of 2", ShapeError);
  CHECK_THROWS_AS((split<Time, Heads, Target>(x)), ShapeError);
  CHECK_THROWS_AS((merge_as<Row, Target, Heads>(pairs)), ShapeError);
}

TEST_CASE("merge copies only if it must") {
  auto x = from_values(Shape<Heads, Depth>{}, {0, 1, 2, 3, 4, 5});
  const float* buffer = x.data();
  CHECK(merge<Heads, Depth>(x).data() == buffer);
  CHECK(merge<Heads, Depth>(transpose<Depth, Heads>(x)).data() == buffer);
  CHECK(to_vector(merge<Depth, Heads>(x)) == Floats{0, 3, 1, 4, 2, 5});
  CHECK(to_vector(merge<Depth, Heads>(transpose<Depth, Heads>(x))) == Floats{0, 3, 1, 4, 2, 5});
  CHECK(to_vector(merge<AllAxes>(slice<Depth, 1, 3>(x))) == Floats{1, 2, 4, 5});
  const Data<Hidden> whole = merge_as<Hidden, Heads, Depth>(std::move(x));
  CHECK(whole.data() == buffer);
  CHECK_THROWS_AS((merge_as<Hidden, Row, Column>(zeros(grid(2, 2)))), ShapeError);
  CHECK(to_vector(merge<Column, Row>(zeros(grid(0, 2)))).empty());

  const auto ragged = from_values(Shape<Heads, Batch, Time>{batch_of({2, 1})}, {1, 2, 3, junk, 4, 5, 6, junk});
  const Data<Batch, Merged<Time, Heads>> merged = merge<Time, Heads>(ragged);
  CHECK(to_vector(merged) == Floats{1, 4, 2, 5, 3, 6, 0, 0});
  CHECK(lengths<Merged<Time, Heads>>(merged) == Ints{4, 2});
}

TEST_CASE("a part of a concatenation is sliced only where it is") {
  using Both = Concat<Heads, Depth>;
  const auto x = from_values(Shape<Both>{}, {1, 2, 3, 4, 5});
  CHECK(to_vector(slice_as<Both, Depth>(x, 2, 5)) == Floats{3, 4, 5});
  CHECK(to_vector(slice_as<Both, Feature<3>>(x, 0, 3)) == Floats{1, 2, 3});
  CHECK_THROWS_WITH_AS((slice_as<Both, Depth>(x, 0, 3)),
                       "slice_as: Concat<Heads, Depth> holds Depth from 2 on, but the slice starts at 0 and steps by 1",
                       IndexError);
}

TEST_CASE("a packed axis is split into its own parts only where its sequences are") {
  using P = Packed<Batch, Time>;
  const auto uneven = copy_time_flattened(from_values(batch_of({3, 1}), {1, 2, 3, 4, junk, junk}));
  CHECK_THROWS_WITH_AS((split<P, Batch, Time>(uneven, Size<Batch>{2})),
                       "split: sequence 0 in Packed<Batch, Time> has length 3, but the parts give it 2. Use "
                       "copy_time_unflattened, or split into axes of other names",
                       ShapeError);
  CHECK_THROWS_AS((split<P, Row, Time>(uneven, Size<Row>{2})), ShapeError);
  CHECK(to_vector(select<Row>(split<P, Row, Column>(uneven, Size<Row>{2}), 1)) == Floats{3, 4});
  const auto even = copy_time_flattened(from_values(batch_of({2, 2}), {1, 2, 3, 4}));
  CHECK(to_vector(select<Batch>(split<P, Batch, Time>(even, Size<Batch>{2}), 1)) == Floats{3, 4});
}

TEST_CASE("a merge into a packed axis gives it its sequences") {
  const auto packed = merge_as<Packed<Row, Column>, Row, Column>(from_values(grid(2, 3), {1, 2, 3, 4, 5, 6}));
  CHECK(to_string(copy_time_unflattened(packed).shape()) == "[Row=2, Column=3]");
}

TEST_SUITE_END();
