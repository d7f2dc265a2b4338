// The pictures of the tutorial, which quotes this code.
#include "draw.hpp"

namespace draw {
namespace {

using namespace axial;

struct Row : Static<2> {};
struct Column : Static<3> {};
struct Out : Static<2> {};
struct Hidden : Static<6> {};
struct Heads : Static<2> {};
struct Depth : Static<3> {};
struct Word : Static<3> {};
using Key = Prime<Time>;

Data<Row, Column> counting() { return from_values(Shape<Row, Column>{}, {1, 2, 3, 4, 5, 6}); }

void axes(Picture& picture) {
  const Shape<Batch, Column> shape{Size<Batch>{2}};
  const Shape<Row, Column> other;
  picture.add("other", other);
  picture.add("shape", shape);
}

void moving(Picture& picture) {
  const Data<Row, Column> x = counting();
  const Data<Column, Row> moved = copy_move_axis<Column, 0>(x);
  const Data<Row, Column> back = copy_move_axis<Column, 1>(moved);
  picture.add("back", back, {picture.add("moved", moved, {picture.add("x", x)})});
}

void broadcasting(Picture& picture) {
  const auto x = counting();
  const Data<Row> offset = from_values(Shape<Row>{}, {10, 20});
  const Data<Row, Column> y = x + offset;
  picture.add("y = x + offset", y, {picture.add("x", x), picture.add("offset", offset)});
}

void contracting(Picture& picture) {
  const auto x = counting();
  const auto w = from_values(Shape<Out, Column>{}, {1, 1, 1, 0, 0, 1});
  const Data<Row, Out> y = dot<Column>(x, w);
  picture.add("y = dot<Column>(x, w)", y, {picture.add("x", x), picture.add("w", w)});
}

void regrouping(Picture& picture) {
  const auto x = from_values(Shape<Hidden>{}, {1, 2, 3, 4, 5, 6});
  const auto heads = split<Hidden, Heads, Depth>(x);
  const auto same = merge<Heads, Depth>(heads);
  const auto shuffled = merge<Depth, Heads>(heads);
  const int parts = picture.add("heads", heads, {picture.add("x", x)});
  picture.add("shuffled", shuffled, {parts});
  picture.add("same", same, {parts});
}

void ragged(Picture& picture) {
  const Shape<Batch, Time> shape{Size<Batch>{3}, Lengths<Time>{4, 1, 2}};
  const auto x = from_values(shape, {1, 2, 3, 4, 5, 99, 99, 99, 6, 8, 99, 99});
  const Data<Batch> means = mean<Time>(x);
  const Data<Packed<Batch, Time>> packed = copy_time_flattened(x);
  const int batch = picture.add("x", x);
  picture.add("packed", packed, {batch});
  picture.add("means", means, {batch});
}

void attending(Picture& picture) {
  const Shape<Batch, Time, Depth> shape{Size<Batch>{2}, Lengths<Time>{3, 2}};
  const auto x = cast<float>(cast<int>(iota<Time>(shape) == cast<Index<Time>>(cast<int>(iota<Depth>(shape)))));
  const auto keys = rename<Time, Key>(x);
  const Data<Batch, Time, Key> weights = softmax<Key>(dot<Depth>(x, keys));
  picture.add("weights", weights, {picture.add("x", x)});
}

void searching(Picture& picture) {
  const auto scores = from_values(Shape<Beam, Word>{Size<Beam>{2}}, {-5, -6, -4, -2, -7, -1});
  const auto state = from_values(Shape<Beam>{Size<Beam>{2}}, {10, 20});
  const auto best = beam_search<Word>(scores, 3);
  const auto next = select_src_beams(state, best.src_beams);
  const int all = picture.add("scores", scores);
  picture.add("best.labels", best.labels, {all});
  picture.add("next", next, {picture.add("best.src_beams", best.src_beams, {all}), picture.add("state", state)});
}

void going_back(Picture& picture) {
  const Shape<Batch, Time> shape{Size<Batch>{2}, Lengths<Time>{3, 1}};
  const auto ids = from_values<Index<Word>>(shape, {0, 1, 0, 1, 2, 2});
  const auto d_y = from_values(shape, {1, 2, 3, 4, 99, 99});
  const Data<Batch> d_bias = sum<Time>(d_y);
  const Data<Word> d_table = scatter_add(Shape<Word>{}, ids, d_y);
  const int adjoint = picture.add("d_y", d_y);
  picture.add("d_table", d_table, {adjoint, picture.add("ids", ids)});
  picture.add("d_bias", d_bias, {adjoint});
}

}  // namespace

std::string lesson_picture(const std::string& name) {
  int number = 0;
  for (const auto lesson :
       {axes, moving, broadcasting, contracting, regrouping, ragged, attending, searching, going_back}) {
    if (name != "lesson" + std::to_string(++number)) continue;
    Picture picture;
    lesson(picture);
    return picture.dot();
  }
  return "";
}

}  // namespace draw
