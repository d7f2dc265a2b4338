#include "support/reference.hpp"

TEST_SUITE_BEGIN("join");

TEST_CASE("ragged sequences are concatenated without a gap, in any storage order") {
  const auto a = from_values(batch_of({2, 1}), {1, 2, 3, junk});
  const auto b = from_values(Shape<Time, Batch>{batch_of({0, 2})}, {junk, 4, junk, 5});
  const Data<Batch, Time> joined = concat<Time>(a, b, a);
  CHECK(lengths<Time>(joined) == Ints{4, 4});
  CHECK(to_vector(joined) == Floats{1, 2, 1, 2, 0, 0, 3, 4, 5, 3, 0, 0});
  const Data<Batch, Concat<Feature<1>, Time>> prefixed =
      concat<Feature<1>, Time>(full(Shape<Batch, Feature<1>>{a.shape()}, 9), a);
  CHECK(to_vector(prefixed) == Floats{9, 1, 2, 9, 3, 0});
  CHECK(message_of<ShapeError>([&] { concat<Time>(a, zeros(batch_of({1}))); }) ==
        "concat: the sizes of Batch differ: 2 and 1");
}

TEST_CASE("concatenating a parent concatenates the lengths, and other axes must agree") {
  const auto a = from_values(batch_of({2, 1}), {1, 2, 3, junk});
  const auto joined = concat<Batch>(a, zeros(batch_of({})), from_values(batch_of({3}), {4, 5, 6}));
  CHECK(lengths<Time>(joined) == Ints{2, 1, 3});
  CHECK(to_vector(joined) == Floats{1, 2, 0, 3, 0, 0, 4, 5, 6});
  const auto packed = concat<Packed<Batch, Time>>(copy_time_flattened(a), copy_time_flattened(joined));
  CHECK(lengths<Time>(copy_time_unflattened(packed)) == Ints{2, 1, 2, 1, 3});
  const auto wide = [](const Ints& sequence_lengths) {
    return zeros(Shape<Batch, Time, Heads>{batch_of(sequence_lengths)});
  };
  CHECK(to_string(concat<Heads>(wide({2, 1}), wide({2, 1})).shape()) ==
        "[Batch=2, Time=2{2,1}, Concat<Heads, Heads>:4]");
  CHECK_THROWS_AS(concat<Heads>(wide({2, 1}), wide({1, 2})), ShapeError);
}

TEST_CASE("lengths under a ragged axis follow its entries") {
  const auto a = from_values(Shape<Batch, Time, Letter>{batch_of({1, 2}), Lengths<Letter>{2, 0, 1, 0}},
                             {1, 2, junk, junk, 3, junk, junk, junk});
  const auto b =
      from_values(Shape<Batch, Time, Letter>{batch_of({1, 1}), Lengths<Letter>{1, 3}}, {4, junk, junk, 5, 6, 7});
  const auto joined = concat<Time>(a, b);
  CHECK(lengths<Letter>(joined) == Ints{2, 1, 0, 1, 0, 3});
  CHECK(to_vector(sum<Letter>(joined)) == Floats{3, 4, 0, 3, 0, 18});
  CHECK(to_vector(sum<Letter>(reverse<Time>(joined))) == Floats{4, 3, 0, 18, 0, 3});
}

TEST_CASE("nested lengths are joined in any storage order, and must hold for each sequence that shares them") {
  const Shape<Time, Letter, Batch> shape{batch_of({1, 2}), Lengths<Letter>{2, 0, 1, 3}};
  const auto joined = concat<Time>(std::vector(3, ones(shape)));
  CHECK(lengths<Letter>(joined) == Ints{2, 2, 2, 0, 0, 0, 1, 3, 1, 3, 1, 3});
  CHECK(to_vector(sum<Time, Letter>(joined)) == Floats{6, 12});

  struct Sound : Ragged<Time> {};
  const auto sounds = [](const Ints& counts) {
    return ones(Shape<Batch, Time, Sound>{batch_of(counts), Lengths<Sound>{1, 2}});
  };
  CHECK(lengths<Sound>(concat<Time>(sounds({2, 2}), sounds({1, 2}))) == Ints{1, 2, 1, 2});
  CHECK(message_of<ShapeError>([&] {
          concat<Time>(sounds({1, 2}), sounds({2, 2}));
        }) == "concat: Sound cannot hold lengths that differ: 2 and 1 at position 1 of Time");
}

TEST_CASE("each part of a packed axis has all its sequences") {
  using P = Packed<Batch, Time>;
  const Shape<P> shape{Lengths<P>{0, 3, 0, 0, 1, 2}};
  const auto x = from_values(shape, {1, 2, 3, 4, 5, 6});
  const auto parts = split_into<P>(x, {2, 0, 3, 1});
  CHECK(to_string(parts[0].shape()) == "[Packed<Batch, Time>=2{0,2,0,0,0,0}]");
  CHECK(lengths<P>(parts[1]) == Ints(6, 0));
  CHECK(lengths<P>(parts[2]) == Ints{0, 1, 0, 0, 1, 1});
  CHECK(lengths<P>(slice<P>(parts[2], 0, 3, 2)) == Ints{0, 1, 0, 0, 0, 1});
  CHECK(to_vector(sum<Time>(copy_time_unflattened(parts[2]))) == Floats{0, 3, 0, 0, 4, 5});
  CHECK(lengths<P>(concat<P>(parts[3], parts[0])) == Ints{0, 0, 0, 0, 0, 1, 0, 2, 0, 0, 0, 0});
  CHECK(to_vector(parts[0] + slice<P>(x, 1, 3)) == Floats{3, 5});
  CHECK(parts[3].shape() == Shape<P>{Lengths<P>{0, 0, 0, 0, 0, 1}});
  CHECK(message_of<ShapeError>([&] { parts[0] + slice<P>(x, 2, 4); }) ==
        "operator+: the lengths in Packed<Batch, Time> differ: 2 and 1 for sequence 1");
}

TEST_CASE("stacking along a parent creates the lengths, and unstacking sheds the padding") {
  const auto sequence = [](const Floats& values) {
    return from_values(Shape<Time>{Size<Time>{values.size()}}, values);
  };
  const Data<Batch, Time> batch = stack<Batch>({sequence({1, 2}), sequence({}), sequence({3})});
  CHECK(to_string(batch.shape()) == "[Batch=3, Time=2{2,0,1}]");
  CHECK(to_vector(batch) == Floats{1, 2, 0, 0, 3, 0});
  CHECK(to_vector(unstack<Batch>(batch)[2]) == Floats{3});
  CHECK(table(stack<Batch>(unstack<Batch>(batch))) == table(batch));
  CHECK(to_vector(stack<Heads>(full(Shape<>{}, 1), full(Shape<>{}, 2))) == Floats{1, 2});
  CHECK(stack<Row>(std::vector<Data<Column>>{}).shape() == grid(0, 0));
  CHECK_THROWS_AS(stack<Row>(sequence({1, 2}), sequence({3})), ShapeError);
  CHECK_THROWS_AS(stack<Heads>(std::vector{batch}), ShapeError);
  CHECK_THROWS_AS(unstack<Time>(batch), IndexError);
}

TEST_CASE("an axis is split into views") {
  auto x = from_values(batch_of({4, 1}), {1, 2, 3, 4, 5, junk, junk, junk});
  CHECK(lengths<Time>(split_into<Time>(x, 2)[1]) == Ints{2, 0});
  CHECK(table(concat<Time>(split_into<Time>(x, {1, 0, 3}))) == table(x));
  CHECK(message_of<ShapeError>([&] { split_into<Time>(x, 3); }) == "split_into: Time of size 4 has no 3 equal parts");
  CHECK_THROWS_AS(split_into<Time>(x, {1, 2}), ShapeError);
  CHECK_THROWS_AS(split_into<Time>(x, {5, -1}), ShapeError);
  auto y = from_values(Shape<Hidden>{}, {1, 2, 3, 4, 5, 6});
  auto [heads, rest] = split_into<Hidden, Heads, Feature<4>>(y);
  heads *= 10;
  CHECK(to_vector(rest) == Floats{3, 4, 5, 6});
  CHECK(to_vector(y) == Floats{10, 20, 3, 4, 5, 6});
}

TEST_CASE("axes of size 1 come and go") {
  const auto x = full(Shape<Batch, Feature<1>>{Size<Batch>{1}}, 7);
  static_assert(std::is_same_v<shape_t<decltype(squeeze(x))>, Shape<Batch>>);
  CHECK(item(squeeze<Batch, Feature<1>>(x)) == 7);
  CHECK(item(squeeze(copy_squeeze_axes(expand_dims<Time>(full(Shape<>{}, 3))))) == 3);
  CHECK(get_description(expand_dims<Heads, -1>(x)) == "float[Batch=1, Feature<1>:1, Broadcast<Heads>:1]");
  CHECK(message_of<ShapeError>([] { squeeze<Row>(zeros(rows(2))); }) == "squeeze: Row has size 2, not 1");
  CHECK_THROWS_AS(squeeze<Time>(zeros(batch_of({1, 0}))), IndexError);
}

TEST_SUITE_END();
