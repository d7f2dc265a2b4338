// The examples of docs/reference.md.
#include "manual.hpp"

namespace manual::reference {

TEST_CASE_FIXTURE(Start, "the tensors that the examples start from are as their comments show") {
  CHECK(value_text(seq) == "[[1, 2, 3], [4, 5, 0]]");
  CHECK(value_text(matrix) == "[[1, 2, 3], [4, 5, 6]]");
  CHECK(shape_text(x) == "[Batch=2, Time=3{3,2}, Hidden:6]");
}

TEST_CASE_FIXTURE(Start, "the examples of reference.md give what their comments show") {
  SUBCASE("queries give sizes, lengths and elements") {
    std::int64_t padded = size<Time>(seq);                // 3
    std::vector<std::int64_t> each = lengths<Time>(seq);  // {3, 2}
    float entry = seq(Index<Time>{0}, Index<Batch>{1});   // 4
    static_assert(rank_v<decltype(x)> == 3 && axis_position_v<decltype(x), Time> == 1);

    CHECK(padded == 3);
    CHECK(each == std::vector<std::int64_t>{3, 2});
    CHECK(entry == 4);
  }

  SUBCASE("tensors are made from a shape") {
    Data<Batch, Time> sevens = full(batch, 7);                   // [[7, 7, 7], [7, 7, 0]]
    Labels<Time, Batch, Time> positions = iota<Time>(batch);     // [[0, 1, 2], [0, 1, 0]]
    Data<Batch, Time> noise = random_normal(batch, /*seed=*/1);  // [Batch=2, Time=3{3,2}]

    CHECK(value_text(sevens) == "[[7, 7, 7], [7, 7, 0]]");
    CHECK(value_text(positions) == "[[0, 1, 2], [0, 1, 0]]");
    CHECK(shape_text(noise) == "[Batch=2, Time=3{3,2}]");
  }

  SUBCASE("a layout copy reorders the axes") {
    Data<Column, Row> moved = copy_move_axis<Column, 0>(matrix);   // [[1, 4], [2, 5], [3, 6]]
    Data<Time, Batch, Hidden> time_major = copy_as_time_major(x);  // [Time=3{3,2}, Batch=2, Hidden:6]

    Data<Row> offset = from_values(Shape<Row>{}, {10, 20});
    Data<Row, Broadcast<Column>> lined_up = copy_compatible_to(offset, matrix);  // [[10], [20]]
    Data<Row, Column> spread = copy_compatible_to(offset, matrix, unbroadcast);  // [[10, 10, 10], [20, 20, 20]]

    CHECK(value_text(moved) == "[[1, 4], [2, 5], [3, 6]]");
    CHECK(shape_text(time_major) == "[Time=3{3,2}, Batch=2, Hidden:6]");
    CHECK(value_text(lined_up) == "[[10], [20]]");
    CHECK(value_text(spread) == "[[10, 10, 10], [20, 20, 20]]");
  }

  SUBCASE("axes are renamed, split and merged") {
    Data<Batch, Key, Hidden> keys = rename<Time, Key>(x);  // [Batch=2, Prime<Time>=3{3,2}, Hidden:6]
    Data<Batch, Time, Heads, Depth> heads = split<Hidden, Heads, Depth>(x);
    Data<Batch, Time, Hidden> whole = merge_as<Hidden, Heads, Depth>(heads);
    Data<Merged<Column, Row>> flat = merge<Column, Row>(matrix);  // [1, 4, 2, 5, 3, 6]

    CHECK(shape_text(keys) == "[Batch=2, Prime<Time>=3{3,2}, Hidden:6]");
    CHECK(value_text(flat) == "[1, 4, 2, 5, 3, 6]");
  }

  SUBCASE("axes of size 1 come and go") {
    Data<Broadcast<Batch>, Row, Column> one = expand_dims<Batch>(matrix);  // [Broadcast<Batch>:1, Row:2, Column:3]
    Data<Row, Column> again = squeeze(one);
    Data<Batch, Beam, Time> beams = copy_extend_with_beam(seq, Size<Beam>{4});  // [Batch=2, Beam=4, Time=3{3,2}]

    CHECK(shape_text(one) == "[Broadcast<Batch>:1, Row:2, Column:3]");
    CHECK(shape_text(beams) == "[Batch=2, Beam=4, Time=3{3,2}]");
  }

  SUBCASE("shapes are derived from others") {
    Shape<Batch, Hidden> pooled = copy_template_excluding_axis<Time>(x);         // [Batch=2, Hidden:6]
    Shape<Batch, Time, Out> output = copy_template_replace_dim<Hidden, Out>(x);  // [Batch=2, Time=3{3,2}, Out:5]
    Shape<Batch, Time, Row> common = get_common_data(seq, Shape<Row>{});         // [Batch=2, Time=3{3,2}, Row:2]
    static_assert(get_axis_from_description<Shape<Batch, Time, Hidden>>("f") == 2);

    CHECK(shape_text(pooled) == "[Batch=2, Hidden:6]");
    CHECK(shape_text(output) == "[Batch=2, Time=3{3,2}, Out:5]");
    CHECK(shape_text(common) == "[Batch=2, Time=3{3,2}, Row:2]");
  }

  SUBCASE("tensors are joined and parted") {
    Data<Batch, Time> twice = concat<Time>(seq, seq);  // [[1, 2, 3, 1, 2, 3], [4, 5, 4, 5, 0, 0]]
    auto lines = unstack<Batch>(seq);
    Data<Time> second = lines[1];                   // [4, 5]
    Data<Batch, Time> again = stack<Batch>(lines);  // [Batch=2, Time=3{3,2}]

    CHECK(value_text(twice) == "[[1, 2, 3, 1, 2, 3], [4, 5, 4, 5, 0, 0]]");
    CHECK(value_text(second) == "[4, 5]");
    CHECK(shape_text(again) == "[Batch=2, Time=3{3,2}]");
  }

  SUBCASE("each sequence is padded, reversed and stretched by itself") {
    Data<Batch, Time> longer = pad<Time>(seq, 0, 1, -1);                // [[1, 2, 3, -1], [4, 5, -1, 0]]
    Data<Batch, Time> backwards = reverse<Time>(seq);                   // [[3, 2, 1], [5, 4, 0]]
    Data<Row, Affine<Column, 1, -1>> cut = crop<Column, 1, 0>(matrix);  // [[2, 3], [5, 6]]

    CHECK(value_text(longer) == "[[1, 2, 3, -1], [4, 5, -1, 0]]");
    CHECK(value_text(backwards) == "[[3, 2, 1], [5, 4, 0]]");
    CHECK(value_text(cut) == "[[2, 3], [5, 6]]");
  }

  SUBCASE("slices keep what lies in their range") {
    Data<Batch> first = select(seq, Index<Time>{0});                     // [1, 4]
    Data<Batch> ends = last<Time>(seq);                                  // [3, 5]
    Data<Batch, Time> tail = slice<Time>(seq, 1, 3);                     // [Batch=2, Time=2{2,1}]: [[2, 3], [5, 0]]
    Data<Row, Sliced<Column, 0, 2>> left = slice<Column, 0, 2>(matrix);  // [[1, 2], [4, 5]]

    CHECK(value_text(first) == "[1, 4]");
    CHECK(value_text(ends) == "[3, 5]");
    CHECK(shape_text(tail) == "[Batch=2, Time=2{2,1}]");
    CHECK(value_text(tail) == "[[2, 3], [5, 0]]");
    CHECK(value_text(left) == "[[1, 2], [4, 5]]");
  }

  SUBCASE("ids name the axis that they look up") {
    Labels<Vocab, Batch, Time> ids = from_values<Index<Vocab>>(batch, {2, 0, 2, 3, 2, 99});
    Data<Vocab, Hidden> table = ones(Shape<Vocab, Hidden>{});
    Data<Batch, Time, Hidden> embedded = gather(table, ids);     // [Batch=2, Time=3{3,2}, Hidden:6]
    Data<Vocab> totals = scatter_add(Shape<Vocab>{}, ids, seq);  // [2, 0, 9, 4]

    CHECK(shape_text(embedded) == "[Batch=2, Time=3{3,2}, Hidden:6]");
    CHECK(value_text(totals) == "[2, 0, 9, 4]");
  }

  SUBCASE("diagonals and bands lie across two axes") {
    Data<Row, Prime<Row>> identity = diag(ones(Shape<Row>{}));      // [[1, 0], [0, 1]]
    Data<Row> diagonal = diag_part<Row>(identity);                  // [1, 1]
    Data<Row, Column> band = band_part<Row, Column>(matrix, 0, 1);  // [[1, 2, 0], [0, 5, 6]]

    CHECK(value_text(identity) == "[[1, 0], [0, 1]]");
    CHECK(value_text(diagonal) == "[1, 1]");
    CHECK(value_text(band) == "[[1, 2, 0], [0, 5, 6]]");
  }

  SUBCASE("running sums and the largest entries stay within each sequence") {
    Data<Batch, Time> running = cumsum<Time>(seq);  // [[1, 3, 6], [4, 9, 0]]
    auto best = top_k<Time>(seq, 2);
    Data<Batch, Time> values = best.values;           // [[3, 2], [5, 4]]
    Labels<Time, Batch, Time> places = best.indices;  // [[2, 1], [1, 0]]

    Data<Batch, Time> falling = sort<Time>(seq, EntryOrder::descending);  // [[3, 2, 1], [5, 4, 0]]

    CHECK(value_text(running) == "[[1, 3, 6], [4, 9, 0]]");
    CHECK(value_text(values) == "[[3, 2], [5, 4]]");
    CHECK(value_text(places) == "[[2, 1], [1, 0]]");
    CHECK(value_text(falling) == "[[3, 2, 1], [5, 4, 0]]");
  }

  SUBCASE("a filter gives each sequence a length of its own") {
    Data<Batch, Time> kept = boolean_mask<Time>(seq, seq > 2);  // [Batch=2, Time=2{1,2}]: [[3, 0], [4, 5]]

    Tensor<std::int64_t, Host, Batch> edits = edit_distance<Time>(seq, kept);  // [2, 0]

    CHECK(shape_text(kept) == "[Batch=2, Time=2{1,2}]");
    CHECK(value_text(kept) == "[[3, 0], [4, 5]]");
    CHECK(value_text(edits) == "[2, 0]");
  }

  SUBCASE("lengths are read, replaced, filled and packed") {
    Tensor<bool, Host, Batch, Time> valid = sequence_mask<Time>(seq);  // [[true, true, true], [true, true, false]]
    Data<Batch, Time> shorter = with_lengths<Time>(seq, {1, 2});       // [Batch=2, Time=3{1,2}]
    Data<Batch, Time> filled = fill_padding(seq, -1);                  // [[1, 2, 3], [4, 5, -1]]
    Data<Packed<Batch, Time>> packed = copy_time_flattened(seq);       // [1, 2, 3, 4, 5]

    CHECK(value_text(valid) == "[[true, true, true], [true, true, false]]");
    CHECK(shape_text(shorter) == "[Batch=2, Time=3{1,2}]");
    CHECK(value_text(filled) == "[[1, 2, 3], [4, 5, -1]]");
    CHECK(value_text(packed) == "[1, 2, 3, 4, 5]");
  }

  SUBCASE("elementwise operations broadcast by name") {
    Data<Row> offset = from_values(Shape<Row>{}, {10, 20});
    Data<Row, Column> shifted = matrix + offset;                      // [[11, 12, 13], [24, 25, 26]]
    Data<Batch, Time> large = where(seq > 2, seq, 0);                 // [[0, 0, 3], [4, 5, 0]]
    Data<Row, Column> fused = eval(relu(lazy(matrix) * 5 - offset));  // [[0, 0, 5], [0, 5, 10]]

    CHECK(value_text(shifted) == "[[11, 12, 13], [24, 25, 26]]");
    CHECK(value_text(large) == "[[0, 0, 3], [4, 5, 0]]");
    CHECK(value_text(fused) == "[[0, 0, 5], [0, 5, 10]]");
  }

  SUBCASE("a user's function runs at once, or in a chain") {
    float slope = 0.5;
    const auto leaky = [slope](float v) { return v > 0 ? v : slope * v; };
    Data<Batch, Time> bent = map_elements(leaky, seq - 3);                   // [[-1, -0.5, 0], [1, 2, 0]]
    Data<Batch, Time> fused = eval(map_elements(leaky, lazy(seq) - 3) * 2);  // [[-2, -1, 0], [2, 4, 0]]

    CHECK(value_text(bent) == "[[-1, -0.5, 0], [1, 2, 0]]");
    CHECK(value_text(fused) == "[[-2, -1, 0], [2, 4, 0]]");
  }

  SUBCASE("reductions skip the padding") {
    Data<Batch> means = mean<Time>(seq);              // [2, 4.5]
    Data<Time> columns = sum<Batch>(seq);             // [5, 7, 3]
    Data<> total = sum<AllAxes>(seq);                 // 15
    Labels<Time, Batch> largest = argmax<Time>(seq);  // [2, 1]

    CHECK(value_text(means) == "[2, 4.5]");
    CHECK(value_text(columns) == "[5, 7, 3]");
    CHECK(value_text(largest) == "[2, 1]");
    CHECK(item(total) == 15);
  }

  SUBCASE("normalisations keep the shape") {
    Data<Batch, Time> weights = softmax<Time>(ones(batch));  // [[0.333, 0.333, 0.333], [0.5, 0.5, 0]]
    Data<Row, Column> normal = layer_norm<Column>(matrix);   // [[-1.22, 0, 1.22], [-1.22, 0, 1.22]]

    CHECK(value_text(weights) == "[[0.333, 0.333, 0.333], [0.5, 0.5, 0]]");
    CHECK(value_text(normal) == "[[-1.22, 0, 1.22], [-1.22, 0, 1.22]]");
  }

  SUBCASE("products sum over the named axes") {
    Data<Hidden, Out> weight = ones(Shape<Hidden, Out>{});
    Data<Batch, Time, Out> y = dot<Hidden>(x, weight);  // [Batch=2, Time=3{3,2}, Out:5]
    Data<Batch> squares = dot<Time>(seq, seq);          // [14, 41]

    Data<Batch, Time> scores = dot<Hidden, Out>(x, weight, ones(Shape<Out>{}));  // [[30, 30, 30], [30, 30, 0]]

    nn::Linear<Hidden, Out> layer(weight, zeros(Shape<Out>{}));
    Data<Batch, Time, Out> z = layer(x, nn::Activation::relu);  // [Batch=2, Time=3{3,2}, Out:5]

    CHECK(shape_text(y) == "[Batch=2, Time=3{3,2}, Out:5]");
    CHECK(value_text(squares) == "[14, 41]");
    CHECK(value_text(scores) == "[[30, 30, 30], [30, 30, 0]]");
    CHECK(shape_text(z) == "[Batch=2, Time=3{3,2}, Out:5]");
  }

  SUBCASE("attention gives the axes of the queries") {
    Data<Batch, Time, Heads, Depth> q = split<Hidden, Heads, Depth>(x);
    Data<Batch, Key, Heads, Depth> k = rename<Time, Key>(q);
    Data<Batch, Key, Heads, Out> v = ones(Shape<Batch, Key, Heads, Out>{k.shape()});
    Data<Batch, Time, Heads, Out> y = attention<Key, Depth>(q, k, v, causal<Time>);

    using P = Packed<Batch, Time>;
    Data<P, Heads, Depth> queries = copy_time_flattened(q);  // [Packed<Batch, Time>=5{3,2}, Heads:2, Depth:3]
    Data<Prime<P>, Heads, Depth> keys = rename<P, Prime<P>>(queries);
    Data<P, Heads, Depth> packed = attention<Prime<P>, Depth>(queries, keys, keys, within_sequences);

    CHECK(shape_text(queries) == "[Packed<Batch, Time>=5{3,2}, Heads:2, Depth:3]");
    CHECK(shape_text(y) == "[Batch=2, Time=3{3,2}, Heads:2, Out:5]");
  }

  SUBCASE("each token goes to its own experts") {
    struct Expert : Static<4> {};
    struct Choice : Static<2> {};
    const auto scores = random_normal(Shape<Batch, Time, Expert>{batch}, 1);
    const auto w = ones(Shape<Expert, Hidden, Out>{});

    Labels<Expert, Batch, Time, Choice> ids = top_k<Expert, Choice>(scores).indices;
    Data<Batch, Time, Choice, Out> inner = grouped_dot<Hidden>(x, w, ids);
    Data<Batch, Time, Choice, Hidden> y = grouped_dot<Out>(inner, w, ids);

    CHECK(item(mean<AllAxes>(y)) == 30);
  }

  SUBCASE("a token is drawn from each row of logits") {
    const auto logits = from_values(Shape<Batch, Vocab>{batch}, {0, 9, 0, 0, 0, 0, 0, 9});

    SampleOptions options;
    options.temperature = 0.8;
    options.top_p = 0.9;
    Labels<Vocab, Batch> tokens = sample<Vocab>(logits, options);

    CHECK(value_text(tokens) == "[1, 3]");
  }

  SUBCASE("rules give a shape or an error") {
    static_assert(std::is_same_v<rules::Reduce<Shape<Batch, Time>, Time>, Shape<Batch>>);
    static_assert(is_error_v<rules::Reduce<Shape<Batch, Time>, Hidden>>);
    static_assert(std::is_same_v<rules::AffineOf<Affine<Time, 2, 0>, 1, 3>, Affine<Time, 2, 3>>);
  }
}

}  // namespace manual::reference
