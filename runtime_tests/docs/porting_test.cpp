// The examples of docs/porting.md.
#include "manual.hpp"

namespace manual::porting {

TEST_CASE_FIXTURE(Start, "the examples of porting.md give what their comments show") {
  SUBCASE("NumPy's, PyTorch's and einops' idioms") {
    // NumPy: matrix + offset[:, None]
    Data<Row> offset = from_values(Shape<Row>{}, {10, 20});
    Data<Row, Column> shifted = matrix + offset;  // [[11, 12, 13], [24, 25, 26]]

    // PyTorch: (seq * mask).sum(1) / mask.sum(1)
    Data<Batch> means = mean<Time>(seq);  // [2, 4.5]

    // einops: rearrange(x, "b t (h d) -> b t h d", h=2)
    Data<Batch, Time, Heads, Depth> heads = split<Hidden, Heads, Depth>(x);

    CHECK(value_text(shifted) == "[[11, 12, 13], [24, 25, 26]]");
    CHECK(value_text(means) == "[2, 4.5]");
  }

  SUBCASE("RETURNN's Data methods") {
    // x.copy_as_time_major()
    Data<Time, Batch, Hidden> time_major = x.copy_as_time_major();  // [Time=3{3,2}, Batch=2, Hidden:6]

    // x.copy_template_excluding_time_dim()
    Shape<Batch, Hidden> frame = copy_template_excluding_time_dim(x);  // [Batch=2, Hidden:6]

    CHECK(shape_text(time_major) == "[Time=3{3,2}, Batch=2, Hidden:6]");
    CHECK(shape_text(frame) == "[Batch=2, Hidden:6]");
  }

  SUBCASE("RETURNN's tags are axis types") {
    // key_tag.declare_same_as(time_tag)
    Data<Batch, Key, Hidden> keys = ones(Shape<Batch, Key, Hidden>{Size<Batch>{2}, Lengths<Key>{3, 2}});
    Data<Batch, Time, Hidden> same = rename<Key, Time>(keys);  // [Batch=2, Time=3{3,2}, Hidden:6]

    CHECK(shape_text(same) == "[Batch=2, Time=3{3,2}, Hidden:6]");
  }

  SUBCASE("RETURNN's tensor functions need no lengths") {
    // flatten_with_seq_len_mask(seq, seq_lens)
    Data<Packed<Batch, Time>> flat = copy_time_flattened(seq);  // [1, 2, 3, 4, 5]

    // tile_transposed(seq, axis=0, multiples=beam_size)
    Data<Batch, Beam, Time> beams = copy_extend_with_beam(seq, Size<Beam>{4});  // [Batch=2, Beam=4, Time=3{3,2}]

    CHECK(value_text(flat) == "[1, 2, 3, 4, 5]");
    CHECK(shape_text(beams) == "[Batch=2, Beam=4, Time=3{3,2}]");
  }

  SUBCASE("TensorFlow's array operations") {
    // tf.reverse_sequence(seq, seq_lengths, seq_dim=1)
    Data<Batch, Time> backwards = reverse<Time>(seq);  // [[3, 2, 1], [5, 4, 0]]

    // tf.reshape(tf.transpose(matrix), [-1])
    Data<Merged<Column, Row>> flat = merge<Column, Row>(matrix);  // [1, 4, 2, 5, 3, 6]

    CHECK(value_text(backwards) == "[[3, 2, 1], [5, 4, 0]]");
    CHECK(value_text(flat) == "[1, 4, 2, 5, 3, 6]");
  }

  SUBCASE("CNTK's axis sets are selectors") {
    // ReduceSum(x, Axis::AllStaticAxes())
    Data<Batch, Time> frames = sum<AllStatic>(x);  // [[6, 6, 6], [6, 6, 0]]

    // A derived dynamic axis, with one entry less in each sequence
    Data<Batch, Affine<Time, 1, -1>> rest = crop<Time, 1, 0>(seq);  // [[2, 3], [5, 0]]

    CHECK(value_text(frames) == "[[6, 6, 6], [6, 6, 0]]");
    CHECK(value_text(rest) == "[[2, 3], [5, 0]]");
  }

  SUBCASE("DyNet's affine transform is a product and a sum") {
    // affine_transform([b, matrix, v])
    Data<Row> b = from_values(Shape<Row>{}, {10, 20});
    Data<Column> v = ones(Shape<Column>{});
    Data<Row> y = b + dot<Column>(matrix, v);  // [16, 35]

    CHECK(value_text(y) == "[16, 35]");
  }
}

}  // namespace manual::porting
