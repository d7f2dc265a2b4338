#include <sstream>

#include "support/reference.hpp"

TEST_SUITE_BEGIN("shape");

TEST_CASE("a shape is built from its parts in any order") {
  const Shape<Batch, Time, Hidden> shape{Lengths<Time>{5, 3U}, Size<Batch>{std::size_t{2}}};
  CHECK(size<Batch>(shape) == 2);
  CHECK(size<Time>(shape) == 5);
  CHECK(size<Hidden>(shape) == 6);
  CHECK(lengths<Time>(shape) == Ints{5, 3});
  CHECK(lengths<Batch>(shape) == Ints{2});
  CHECK(lengths<Time>(Shape<Time, Row, Batch>{rows(4), shape}) == Ints{5, 3});
  CHECK(lengths<Time>(Shape<Batch, Time>{shape, Lengths<Time>{std::vector<int>{1, 0}}}) == Ints{1, 0});
}

TEST_CASE("a size pads further, and alone makes every sequence full") {
  CHECK(size<Time>(Shape<Batch, Time>{Size<Batch>{2}, Size<Time>{7}, Lengths<Time>{5, 3}}) == 7);
  const Shape<Batch, Time> full{Size<Batch>{2}, Size<Time>{4}};
  CHECK(lengths<Time>(full) == Ints{4, 4});
  CHECK(full == batch_of({4, 4}));
  CHECK(full != batch_of({4, 3}));
  CHECK(lengths<Time>(batch_of({})).empty());
}

TEST_CASE("lengths over two parents are row-major in their declared order") {
  const Shape<Hyp, Beam, Batch> shape{Size<Batch>{2}, Size<Beam>{3}, Lengths<Hyp>{1, 2, 3, 4, 5, 6}};
  CHECK(indices<Hyp>(shape, Index<Beam>{0}, Index<Batch>{1}).size() == 4);
  CHECK(lengths<Hyp>(Shape<Beam, Hyp>{shape}) == Ints{4, 5, 6});
  CHECK(lengths<Hyp>(Shape<Batch, Hyp>{shape}) == Ints{3, 6});
  CHECK(lengths<Hyp>(Shape<Batch, Beam, Hyp>{Shape<Batch, Hyp>{shape}, Size<Beam>{2}}) == Ints{3, 3, 6, 6});
  CHECK_THROWS_AS(indices<Hyp>(shape, Index<Beam>{3}, Index<Batch>{1}), IndexError);
}

TEST_CASE("lengths in the padding of a ragged parent do not count") {
  const Shape<Batch, Time, Letter> a{batch_of({2, 1}), Lengths<Letter>{1, 2, 3, 4}};
  const Shape<Batch, Time, Letter> b{batch_of({2, 1}), Size<Letter>{4}, Lengths<Letter>{1, 2, 3, 0}};
  CHECK(a == b);
  CHECK_NOTHROW(Shape<Batch, Time, Letter>{a, b});
  CHECK(lengths<Letter>(Shape<Time, Letter>{a}) == Ints{3, 2});
}

TEST_CASE("impossible shapes throw, with the axis and the values") {
  using BT = Shape<Batch, Time>;
  CHECK_THROWS_WITH_AS(rows(-1), "Shape: the size of Row is negative: -1", ShapeError);
  CHECK_THROWS_WITH_AS(batch_of({2, -3}), "Shape: a length of Time is negative: -3", ShapeError);
  CHECK_THROWS_WITH_AS((BT{Size<Batch>{3}, Lengths<Time>{1, 2}}),
                       "Shape: Time needs 3 lengths, one for each entry of its parents, but got 2", ShapeError);
  CHECK_THROWS_WITH_AS((BT{Size<Batch>{1}, Size<Time>{2}, Lengths<Time>{3}}),
                       "Shape: the length 3 of Time exceeds its padded size 2", ShapeError);
  CHECK_THROWS_WITH_AS(Shape<Hidden>{Size<Hidden>{5}}, "Shape: Hidden has the static size 6, but would need 5",
                       ShapeError);
  CHECK_THROWS_WITH_AS((Shape<Row>{rows(2), Size<Row>{3}}), "Shape: the sizes of Row differ: 2 and 3", ShapeError);
  CHECK_THROWS_AS(grid(1LL << 32, 1LL << 31), ShapeError);
  CHECK_THROWS_AS(zeros(rows(1LL << 62)), ShapeError);
  CHECK_THROWS_AS(zeros(Shape<Feature<(1 << 30)>, Feature<(1 << 29)>, Feature<(1 << 28)>>{}), ShapeError);
}

TEST_CASE("a shape that was moved from keeps its lengths") {
  Shape<Batch, Time> shape = batch_of({3, 1});
  const Shape<Batch, Time> taken = std::move(shape);
  CHECK(lengths<Time>(taken) == Ints{3, 1});
  CHECK(lengths<Time>(shape) == Ints{3, 1});  // NOLINT(bugprone-use-after-move)
}

TEST_CASE("a packed axis agrees with its parts, however they meet") {
  using P = Packed<Batch, Time>;
  using Q = Packed<Batch, Target>;
  const Shape<P> packed{Lengths<P>{3, 1}};
  CHECK_THROWS_WITH_AS((Shape<P, Batch>{packed, Size<Batch>{5}}),
                       "Shape: the number of sequences in Packed<Batch, Time> is 2, but Batch has size 5", ShapeError);
  CHECK_THROWS_WITH_AS((Shape<P, Time>{packed, Size<Time>{2}}),
                       "Shape: sequence 0 in Packed<Batch, Time> has length 3, but Time has size 2", ShapeError);
  CHECK_THROWS_AS((Shape<P, Batch, Time>{packed, batch_of({1, 3})}), ShapeError);
  CHECK_THROWS_AS((Shape<P, Q>{packed, Lengths<Q>{1, 1, 1}}), ShapeError);
  CHECK(size<Time>(Shape<P, Batch, Time, Q>{packed, batch_of({3, 1}), Lengths<Q>{0, 7}}) == 3);

  const auto x = ones(Shape<P, Batch>{packed, Size<Batch>{2}});
  CHECK(to_vector(sum<P>(slice<P>(x, 1, 4))) == Floats{3, 3});
  CHECK_THROWS_AS(slice<Batch>(x, 0, 1), ShapeError);
  CHECK_THROWS_AS(concat<Batch>(x, x), ShapeError);
  CHECK_THROWS_AS(tile<Batch>(x, 2), ShapeError);
  CHECK_THROWS_AS(pad<Batch>(x, 0, 1), ShapeError);
  CHECK_THROWS_AS(stack<Batch>(ones(packed)), ShapeError);
  CHECK_THROWS_AS((rename<Row, Batch>(ones(Shape<P, Row>{packed, rows(3)}))), ShapeError);
  CHECK_THROWS_AS(dot<Depth>(ones(Shape<P, Depth>{packed}), ones(Shape<Batch, Depth>{Size<Batch>{3}})), ShapeError);
}

TEST_CASE("a packed axis keeps its sequences under a primed or another packed name") {
  using P = Packed<Batch, Time>;
  const auto queries = ones(Shape<P, Depth>{Lengths<P>{3, 1}});
  const auto keys = rename<P, Prime<P>>(queries);
  const auto others = rename<P, Prime<P>>(ones(Shape<P, Depth>{Lengths<P>{1, 3}}));
  CHECK(lengths<P>(rename<Prime<P>, P>(keys)) == Ints{3, 1});
  CHECK(lengths<Packed<Batch, Target>>(rename<P, Packed<Batch, Target>>(queries)) == Ints{3, 1});
  CHECK_THROWS_AS(keys + others, ShapeError);
  CHECK(message_of<ShapeError>([&] { attention<Prime<P>, Depth>(queries, others, others, within_sequences); }) ==
        "attention: the lengths in Prime<Packed<Batch, Time>> differ: 3 and 1 for sequence 0");
}

TEST_CASE("layout copies take bare shapes") {
  const Shape<Batch, Time, Hidden> shape{batch_of({5, 3})};
  CHECK(to_string(copy_move_axis<Batch, -1>(shape)) == "[Time=5{5,3}, Hidden:6, Batch=2]");
  CHECK(shape.copy_move_axis<Time, 0>() == copy_as_time_major(shape));
  const Shape<Time> time{Size<Time>{5}};
  CHECK(to_string(copy_compatible_to(time, shape)) == "[Broadcast<Batch>:1, Time=5, Broadcast<Hidden>:1]");
  CHECK(time.copy_compatible_to(shape, unbroadcast) == shape);
  CHECK_THROWS_WITH_AS(copy_compatible_to(Shape<Time>{Size<Time>{4}}, shape),
                       "copy_compatible_to: the sizes of Time differ: 4 and 5", ShapeError);
  CHECK_THROWS_AS(copy_compatible_to(batch_of({3, 5}), shape), ShapeError);
}

TEST_CASE("names are printed without their scopes") {
  struct Local : Static<2> {};
  std::ostringstream out;
  out << Shape<Merged<Local, Prime<Feature<3>>>, Sliced<Hidden, 1, 3>>{} << Shape<>{} << Index<Row>{4};
  CHECK(out.str() == "[Merged<Local, Prime<Feature<3>>>:6, Sliced<Hidden, 1, 3>:2][]4");
}

TEST_SUITE_END();
