// Slices, gathers, lengths and packing.
#include "support/reference.hpp"

TEST_SUITE_BEGIN("sequence");

namespace {

Data<Batch, Time> three() { return from_values(batch_of({3, 1, 2}), {1, 2, 3, 4, junk, junk, 5, 6, junk}); }

using Tokens = Packed<Batch, Time>;

}  // namespace

TEST_CASE("selecting the last parent gives a sequence without its padding") {
  const auto sequence = select(three(), Index<Batch>{2});
  CHECK(size<Time>(sequence) == 2);
  CHECK(to_vector(sequence) == Floats{5, 6});
  const auto beams = zeros(Shape<Batch, Beam, Hyp>{Size<Batch>{2}, Size<Beam>{2}, Lengths<Hyp>{1, 2, 3, 4}});
  CHECK(to_string(select(beams, Index<Beam>{0}).shape()) == "[Batch=2, Hyp=4{1,3}]");
  const auto words = zeros(Shape<Batch, Time, Letter>{batch_of({1, 2, 3}), Lengths<Letter>{1, 0, 0, 2, 3, 0, 4, 5, 6}});
  CHECK(to_string(select(words, Index<Batch>{1}).shape()) == "[Time=2, Letter=6{2,3}]");
  CHECK(to_string(select(zeros(Shape<Batch, Feature<1>>{Size<Batch>{1}}), Index<Feature<1>>{0}).shape()) ==
        "[Batch=1]");
}

TEST_CASE("selecting padding throws, or fills") {
  CHECK(to_vector(select(three(), Index<Time>{0})) == Floats{1, 4, 5});
  CHECK_THROWS_WITH_AS(select(three(), Index<Time>{1}),
                       "select: position 1 of Time is padding: sequence 1 has length 1", IndexError);
  CHECK_THROWS_WITH_AS(select(three(), Index<Batch>{3}), "select: position 3 is outside Batch of size 3", IndexError);
  CHECK(to_vector(select(three(), Index<Time>{1}, -1)) == Floats{2, -1, 6});
  CHECK(to_vector(select(three(), Index<Time>{3}, -1)) == Floats{-1, -1, -1});
  CHECK_THROWS_AS(select(three(), Index<Time>{-1}, 0), IndexError);
  CHECK_THROWS_AS(select(three(), Index<Batch>{3}, 0), IndexError);
}

TEST_CASE("a slice keeps the part of each length that it covers") {
  CHECK(to_string(slice<Time>(three(), 1, 3).shape()) == "[Batch=3, Time=2{2,0,1}]");
  CHECK(to_vector(slice<Time>(three(), 1, 3)) == Floats{2, 3, 0, 0, 6, 0});
  CHECK(to_string(slice<Batch>(three(), 1, 3).shape()) == "[Batch=2, Time=3{1,2}]");
  CHECK(to_vector(slice<Batch>(three(), 3, 3)).empty());
  CHECK(lengths<Target>(slice_as<Time, Target>(three(), 0, 2)) == Ints{2, 1, 2});
  CHECK(to_vector(slice_as<Time, Row>(three(), 0, 1)) == Floats{1, 4, 5});
  CHECK_THROWS_AS((slice_as<Time, Row>(three(), 0, 2)), ShapeError);
  CHECK_THROWS_WITH_AS(slice<Time>(three(), 2, 4), "slice: the range from 2 to 4 is not within Time of size 3",
                       IndexError);
  CHECK_THROWS_AS(slice<Time>(three(), 2, 1), IndexError);

  const auto x = from_values(Shape<Hidden>{}, {0, 1, 2, 3, 4, 5});
  CHECK(to_vector(slice<Hidden, 2, 5>(x)) == Floats{2, 3, 4});
  CHECK(to_vector(slice_as<Hidden, Heads>(x, 3, 5)) == Floats{3, 4});
  CHECK_THROWS_AS((slice_as<Hidden, Heads>(x, 0, 3)), ShapeError);
}

TEST_CASE("last takes each sequence's own end") {
  CHECK(to_vector(last<Time>(three())) == Floats{3, 4, 6});
  CHECK(to_vector(last<Batch>(three())) == Floats{5, 6});
  CHECK(item(last<Row>(line({1, 2}))) == 2);
  CHECK(to_vector(last<Time>(zeros(batch_of({})))).empty());
  CHECK_THROWS_WITH_AS(last<Time>(zeros(batch_of({1, 0}))),
                       "last: sequence 1 along Time has length 0, and needs at least 1", IndexError);
}

TEST_CASE("gather looks rows up, and does not read padded ids") {
  const auto words = from_values(Shape<Vocab, Heads>{Size<Vocab>{4}}, {0, 1, 10, 11, 20, 21, 30, 31});
  const auto ids = from_values<Index<Vocab>>(batch_of({2, 1}), {3, 0, 2, -99});
  const Data<Batch, Time, Heads> found = gather(words, ids);
  CHECK(to_vector(found) == Floats{30, 31, 0, 1, 20, 21, 0, 0});
  const Data<Heads, Batch, Time> across = gather(transpose<Heads, Vocab>(words), ids);
  CHECK(reference::difference(table(across), table(found), 0) == "");
  CHECK_THROWS_WITH_AS(gather(words, from_values<Index<Vocab>>(rows(2), {1, 4})),
                       "gather: the id 4 is outside Vocab of length 4", IndexError);
  CHECK_THROWS_AS(gather(words, from_values<Index<Vocab>>(rows(2), {-1, 2})), IndexError);
  CHECK(to_vector(gather(words, zeros<Index<Vocab>>(rows(0)))).empty());
}

TEST_CASE("gather treats other shared axes as batch axes") {
  const Shape<Batch> batch{Size<Batch>{3}};
  CHECK(to_vector(gather(three(), from_values<Index<Time>>(batch, {2, 0, 1}))) == Floats{3, 4, 6});
  CHECK_THROWS_WITH_AS(gather(three(), from_values<Index<Time>>(batch, {2, 1, 1})),
                       "gather: the id 1 is outside Time of length 1", IndexError);
  CHECK_THROWS_AS(gather(three(), zeros<Index<Time>>(Shape<Batch>{Size<Batch>{2}})), ShapeError);
  const auto scores = sample(Shape<Batch, Time, Hidden>{batch_of({3, 1})}, 1);
  CHECK(mismatch(gather(scores, argmax<Hidden>(scores)), table(max<Hidden>(scores)), 0) == "");
}

TEST_CASE("gathering a parent gathers the lengths") {
  const auto picked = gather(three(), from_values<Index<Batch>>(Shape<Batch>{Size<Batch>{2}}, {2, 1}));
  CHECK(lengths<Time>(picked) == Ints{2, 1});
  CHECK(to_vector(picked) == Floats{5, 6, 0, 4, 0, 0});
  CHECK_THROWS_AS(gather(three(), from_values<Index<Batch>>(Shape<Batch>{Size<Batch>{1}}, {3})), IndexError);

  const Shape<Batch, Beam, Hyp> shape{Size<Batch>{2}, Size<Beam>{2}, Lengths<Hyp>{1, 2, 0, 1}};
  const auto hyps = from_values(shape, {1, junk, 2, 3, junk, junk, 4, junk});
  const auto sources = from_values<Index<Beam>>(Shape<Beam, Batch>{Size<Beam>{3}, Size<Batch>{2}}, {1, 1, 1, 0, 0, 1});
  const Data<Batch, Beam, Hyp> reordered = gather(hyps, sources);
  CHECK(lengths<Hyp>(reordered) == Ints{2, 2, 1, 1, 0, 1});
  CHECK(to_vector(reordered) == Floats{2, 3, 2, 3, 1, 0, 4, 0, 0, 0, 4, 0});
}

TEST_CASE("lengths turn into tensors and masks, and back") {
  CHECK(to_vector(lengths_tensor<Time>(three())) == Ints{3, 1, 2});
  CHECK(item(lengths_tensor<Batch>(three())) == 3);
  const auto valid = sequence_mask<Time>(transpose<Time, Batch>(three()));
  CHECK(to_vector(cast<std::int64_t>(valid)) == Ints{1, 1, 1, 1, 0, 1, 1, 0, 0});
  CHECK(lengths<Time>(valid) == Ints{3, 3, 3});
  const auto filled = fill_padding(three(), -1);
  CHECK(to_vector(filled) == Floats{1, 2, 3, 4, -1, -1, 5, 6, -1});
  const auto again = with_lengths<Time>(filled, lengths_from_mask<Time>(valid));
  CHECK(again.shape() == three().shape());
  CHECK(again.data() == filled.data());
  CHECK(to_vector(sum<Time>(with_lengths<Time>(filled, {1, 0, 2}))) == Floats{1, 0, 11});
  CHECK(lengths<Time>(with_lengths<Time>(filled, Lengths<Time>{0, 1, 2})) == Ints{0, 1, 2});
  CHECK(lengths<Time>(with_lengths<Time>(filled, full<int>(Shape<>{}, 2))) == Ints{2, 2, 2});
  CHECK(to_vector(lengths_from_mask<Time>(sequence_mask<Time>(batch_of({0, 0})))) == Ints{0, 0});
  CHECK_THROWS_AS(with_lengths<Time>(filled, {4, 1, 1}), ShapeError);
  CHECK_THROWS_AS(with_lengths<Time>(filled, {1, 1}), ShapeError);
  CHECK_THROWS_WITH_AS(lengths_from_mask<Time>(from_values<bool>(batch_of({3}), {0, 1, 1})),
                       "lengths_from_mask: the mask along Time is no prefix: sequence 0 is false at 0 and true at 1",
                       ShapeError);
}

TEST_CASE("packing drops the padding, and unpacking brings the shape back") {
  const Data<Tokens> tokens = copy_time_flattened(three());
  CHECK(to_vector(tokens) == Floats{1, 2, 3, 4, 5, 6});
  CHECK(lengths<Tokens>(tokens) == Ints{3, 1, 2});
  CHECK(copy_time_unflattened(tokens * 2).shape() == three().shape());
  CHECK(to_vector(copy_time_unflattened(tokens)) == to_vector(three()));
  CHECK(to_vector(copy_time_unflattened(slice<Tokens>(tokens, 2, 5))) == Floats{3, 0, 0, 4, 0, 0, 5, 0, 0});
  CHECK((Shape<Tokens>{Lengths<Tokens>{3, 1, 2}} == tokens.shape()));
  CHECK_THROWS_AS(tokens + copy_time_flattened(zeros(batch_of({2, 2, 2}))), ShapeError);
  CHECK(to_vector(copy_time_unflattened(copy_time_flattened(zeros(batch_of({0, 0}))))).empty());
  const float memory[] = {1, 2, 3, 4};
  CHECK(to_vector(copy_time_flattened(wrap(memory + 3, batch_of({1, 2}), {-2, -1}))) == Floats{4, 2, 1});
}

TEST_CASE("a packed axis stands in for the parents of other ragged axes") {
  const auto x = sample(Shape<Target, Time, Batch>{batch_of({2, 0, 1}), Lengths<Target>{1, 2, 3}}, 1);
  const Data<Tokens, Target> packed = copy_time_flattened(x);
  CHECK(lengths<Target>(packed) == Ints{1, 1, 3});
  const Data<Batch, Time, Target> back = copy_time_unflattened(packed);
  CHECK(lengths<Target>(back) == Ints{1, 2, 3});
  CHECK(reference::difference(table(back), table(x), 0) == "");
  CHECK_THROWS_AS(copy_time_unflattened(with_lengths<Target>(packed, {1, 0, 3})), ShapeError);

  const auto words = sample(Shape<Batch, Time, Letter>{batch_of({1, 2}), Lengths<Letter>{2, 0, 1, 3}}, 2);
  CHECK(lengths<Letter>(copy_time_flattened(words)) == Ints{2, 1, 3});
  CHECK(reference::difference(table(copy_time_unflattened(copy_time_flattened(words))), table(words), 0) == "");
}

TEST_SUITE_END();
