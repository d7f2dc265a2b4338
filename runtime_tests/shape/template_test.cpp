// The counterparts of RETURNN's `Data` class, at run time.
#include "support/reference.hpp"

TEST_SUITE_BEGIN("template");

TEST_CASE("added axes keep the data and the lengths") {
  const auto x = from_values(batch_of({2, 1}), {1, 2, 3, junk});
  CHECK(get_description(copy_add_feature_dim(copy_add_spatial_dim<Row, 0>(x))) ==
        "float[Broadcast<Row>:1, Batch=2, Time=2{2,1}, Broadcast<Feature<1>>:1]");
  CHECK(to_vector(copy_add_dim_by_tag<Beam>(x)) == Floats{1, 2, 3, 0});
  CHECK(to_vector(copy_add_batch_dim<-1>(line({}))).empty());
  const auto beams = copy_extend_with_beam(x, Size<Beam>{2});
  CHECK(to_vector(beams) == Floats{1, 2, 1, 2, 3, 0, 3, 0});
  CHECK(to_vector(copy_extend_with_beam(from_values(Shape<Batch>{x.shape()}, {10, 20}), Size<Beam>{2})) ==
        Floats{10, 10, 20, 20});
  CHECK_THROWS_AS(copy_extend_with_beam(beams, Size<Beam>{3}), ShapeError);
  const Tensor<bool, Host, Batch, Broadcast<Beam>, Time> valid = get_sequence_mask_broadcast(beams);
  CHECK(to_vector(valid) == std::vector<bool>{true, true, true, false});
}

TEST_CASE("templates carry sizes and lengths by name") {
  const Shape<Target, Batch, Time, Hidden> shape{batch_of({2, 1}), Lengths<Target>{1, 3}};
  CHECK(copy_template(zeros(shape)) == shape);
  CHECK(to_string(copy_template_excluding_time_dim(shape)) == "[Target=3{1,3}, Batch=2, Hidden:6]");
  CHECK(to_string(copy_template_excluding_spatial_dim<0>(shape)) == "[Batch=2, Time=2{2,1}, Hidden:6]");
  CHECK(to_string(copy_template_excluding_axis<Batch, Hidden>(shape)) == "[Target=3, Time=2]");
  CHECK(to_string(copy_template_adding_time_dim(Shape<Batch>{shape}, Lengths<Time>{4, 0})) == "[Time=4{4,0}, Batch=2]");
  CHECK(to_string(copy_template_replace_dim<Time>(batch_of({2, 1}), Size<Time>{9})) == "[Batch=2, Time=9]");
  CHECK(to_string(copy_split_feature_dim<Row, Depth>(Shape<Hidden>{})) == "[Row=2, Depth:3]");
  CHECK(to_vector(copy_split_feature_dim<Heads, Depth>(ones(Shape<Hidden>{}))) == Floats(6, 1));
  CHECK(to_string(get_common_data(batch_of({2, 1}), zeros(rows(5)), Shape<Batch, Target>{shape})) ==
        "[Batch=2, Time=2{2,1}, Row=5, Target=3{1,3}]");
  CHECK_THROWS_AS(get_common_data(batch_of({2, 1}), batch_of({1, 2})), ShapeError);
}

TEST_CASE("lengths stay on their own axis, where RETURNN's class misplaces or loses them") {
  const Shape<Batch, Target, Time> shape{batch_of({2, 1}), Lengths<Target>{1, 2}};
  CHECK(to_string(copy_compatible_to(Shape<Batch, Time>{shape}, shape)) ==
        "[Batch=2, Broadcast<Target>:1, Time=2{2,1}]");
  CHECK(to_string(copy_compatible_to(Shape<Time, Target, Batch>{shape}, shape)) == to_string(shape));
  CHECK(lengths<Target>(copy_time_flattened(zeros(shape))) == Ints{1, 1, 2});
}

TEST_CASE("descriptions are read at run time too") {
  using S = Shape<Batch, Key, Time, Row, Hidden>;
  const auto positions = [](const std::string& text) {
    const AxisPositions found = get_axes_from_description<S>(text);
    return std::vector<int>(found.begin(), found.end());
  };
  CHECK(positions("Spatial:-1, F,T, b") == std::vector<int>{3, 4, 2, 0});
  CHECK(positions("stag:prime") == std::vector<int>{1});
  CHECK(message_of<ShapeError>([&] { positions("5"); }) ==
        "get_axes_from_description: \"5\" is out of range in [Batch, Prime<Time>, Time, Row, Hidden]");
  for (const char* bad : {"s:-4", "-6", "stag:time", "stag:axial", "time:0", "s:", "-", "s:99999999999999999999", "x"})
    CHECK_THROWS_AS(positions(bad), ShapeError);
  CHECK_THROWS_AS(get_axis_from_description<S>("spatial"), ShapeError);
}

TEST_SUITE_END();
