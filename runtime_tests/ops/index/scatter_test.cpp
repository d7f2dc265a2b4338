// Scattering, and the operations whose sizes depend on values.
#include "support/reference.hpp"

TEST_SUITE_BEGIN("scatter");

namespace {

template <class X>
Ints integers(const X& x) {
  return to_vector(cast<std::int64_t>(x));
}

Tensor<int, Host, Batch, Time> words() { return from_values<int>(batch_of({4, 2}), {7, 3, 7, 0, 5, 5, -1, -1}); }

}  // namespace

TEST_CASE("scatter writes and adds by id, and reads no padded id") {
  const auto ids = from_values<Index<Row>>(batch_of({2, 1}), {2, 0, 2, -99});
  const auto updates = from_values(ids.shape(), {1, 2, 4, junk});
  CHECK(to_vector(scatter_add(rows(3), ids, updates)) == Floats{2, 0, 5});
  CHECK(to_vector(cast<float>(scatter_add(ones<Half>(rows(3)), ids, cast<Half>(updates)))) == Floats{3, 1, 6});
  CHECK(to_vector(scatter(ones(Shape<Row, Batch>{rows(3), ids.shape()}), ids, updates)) == Floats{2, 1, 1, 1, 1, 4});
  CHECK(to_vector(one_hot(ids, Size<Row>{3})) == Floats{0, 0, 1, 1, 0, 0, 0, 0, 1, 0, 0, 0});
  CHECK(to_vector(one_hot<int>(full<Index<Depth>>(Shape<>{}, 1))) == std::vector<int>{0, 1, 0});
  CHECK(message_of<IndexError>([&] { scatter(rows(2), ids, updates); }) ==
        "scatter: the id 2 is outside Row of length 2");
  CHECK_THROWS_AS(scatter(updates, full<Index<Time>>(Shape<Batch>{ids.shape()}, 1), ones(Shape<>{})), IndexError);
  CHECK_THROWS_AS(scatter(rows(3), ids, ones(batch_of({2, 2}))), ShapeError);
}

TEST_CASE("sum_to is the adjoint of broadcasting and tiling") {
  const auto x = sample(Shape<Batch, Time, Heads>{batch_of({3, 1})}, 1);
  CHECK(mismatch(sum_to(x, Shape<Heads, Batch>{x.shape()}), reference::reduce(table(x), {"Time"}, reference::sum)) ==
        "");
  CHECK(to_vector(sum_to(ones_like(x), get_bc_shape<Time>(x))) == Floats{4, 2, 2});
  CHECK(mismatch(sum_to(tile<Heads, 2>(tile<Time, 3>(x)), x), table(x * 6)) == "");
  CHECK(mismatch(sum_to(tile<Time>(x, 2), x), table(x * 2)) == "");
  CHECK(item(sum_to(line({}), Shape<>{})) == 0);
  CHECK_THROWS_AS(sum_to(line({1, 2, 3}), rows(2)), ShapeError);
  CHECK_THROWS_AS(sum_to(x, batch_of({1, 3})), ShapeError);
}

TEST_CASE("a permutation is inverted in each sequence") {
  CHECK(integers(invert_permutation<Time>(from_values<Index<Time>>(batch_of({3, 2}), {2, 0, 1, 1, 0, 99}))) ==
        Ints{1, 2, 0, 1, 0, 0});
  CHECK(integers(invert_permutation<Row>(zeros<Index<Column>>(rows(0)))).empty());
  CHECK_THROWS_AS(invert_permutation<Row>(from_values<Index<Row>>(rows(2), {1, 1})), IndexError);
  CHECK_THROWS_AS(invert_permutation<Row>(from_values<Index<Row>>(rows(2), {0, 2})), IndexError);
}

TEST_CASE("masks keep entries, with a length for each sequence") {
  const auto x = words();
  CHECK(to_string(boolean_mask<Time>(x, x != 7).shape()) == "[Batch=2, Time=2]");
  CHECK(integers(boolean_mask<Time>(x, x > 6)) == Ints{7, 7, 0, 0});
  CHECK(to_string(boolean_mask<Batch>(x, lengths_tensor<Time>(x) < 3).shape()) == "[Batch=1, Time=4{2}]");
  CHECK(integers(boolean_mask<Row>(line({}), line<bool>({}))).empty());
  CHECK_THROWS_AS((boolean_mask<Time, Row>(x, x > 6)), ShapeError);
  CHECK_THROWS_AS(boolean_mask<Row>(line({1}), line<bool>({true, true})), ShapeError);
  const auto [b, t] = nonzero<Row>(x);
  CHECK(integers(b) == Ints{0, 0, 0, 1, 1});
  CHECK(integers(t) == Ints{0, 1, 2, 0, 1});
  const auto [frames, sequences] = nonzero<Row>(copy_as_time_major(from_values(batch_of({2, 1}), {0, 2, 3, junk})));
  CHECK(integers(frames) == Ints{0, 1});
  CHECK(integers(sequences) == Ints{1, 0});
  CHECK(integers(std::get<0>(nonzero<Column>(line({})))).empty());
}

TEST_CASE("stitching undoes partitioning") {
  const auto x = from_values(grid(3, 2), {1, 2, 3, 4, 5, 6});
  const auto parts = line<int>({1, 0, 1});
  const auto values = dynamic_partition<Row>(x, parts, 3);
  CHECK(to_vector(values[1]) == Floats{1, 2, 5, 6});
  CHECK(size<Row>(values[2]) == 0);
  CHECK(table(dynamic_stitch(dynamic_partition<Row>(iota<Row>(parts), parts, 3), values)) == table(x));
  const auto y = words();
  const auto ids = dynamic_partition<Time>(iota<Time>(y), y / 4, 2);
  CHECK(table(dynamic_stitch(y, ids, dynamic_partition<Time>(y, y / 4, 2))) == table(y));
  CHECK(message_of<IndexError>([&] { dynamic_partition<Row>(x, parts, 1); }) ==
        "dynamic_partition: the part 1 at position 0 is not among the 1 parts");
  CHECK_THROWS_AS(dynamic_stitch(y, ids, std::vector{y}), ShapeError);
}

TEST_CASE("distinct entries and differences, for each sequence") {
  const auto x = words();
  const auto found = unique<Time>(x);
  CHECK(integers(found.values) == Ints{7, 3, 0, 5, 0, 0});
  CHECK(integers(found.counts) == Ints{2, 1, 1, 2, 0, 0});
  CHECK(table(gather(found.values, found.inverse)) == table(x));
  CHECK(integers(unique<Row>(line({junk, 0, -junk, -0.0F, -1}), UniqueOrder::sorted).first) == Ints{4, 1, 0});
  CHECK(integers(unique<Row>(line({})).counts).empty());
  const auto rest = list_diff<Time, Row>(x, line<int>({7, 9}));
  CHECK(integers(rest.values) == Ints{3, 0, 5, 5});
  CHECK(integers(rest.indices) == Ints{1, 3, 0, 1});
}

TEST_CASE("edit distances of ragged batches") {
  const auto text = [](const Ints& sequence_lengths, const std::string& letters) {
    return from_values<std::uint8_t>(batch_of(sequence_lengths),
                                     std::vector<std::uint8_t>(letters.begin(), letters.end()));
  };
  const auto said = text({6, 2, 0, 0}, "kittenab????????????????");
  const auto meant = text({7, 0, 2, 0}, "sitting!!!!!!!xy!!!!!!!!!!!!");
  CHECK(to_vector(edit_distance<Time>(said, meant)) == Ints{3, 2, 2, 0});
  CHECK(to_vector(normalized_edit_distance<Time, Target>(said, rename<Time, Target>(meant))) ==
        Floats{3.0F / 7, inf, 1, 0});
  CHECK(item(edit_distance<Row>(line({1, 2}), line({2, 1, 2}))) == 1);
}

TEST_SUITE_END();
