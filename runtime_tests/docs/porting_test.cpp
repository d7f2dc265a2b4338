// The examples of docs/porting.md, and that each row of its tables has a test.
#include <algorithm>
#include <fstream>

#include "manual.hpp"

namespace manual::porting {
namespace {

std::string file_text(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(AXIAL_TESTS "/" + path).rdbuf();
  return text.str();
}

/// Without spaces, and without the backslashes of quotes in a string.
std::string squeezed(std::string text) {
  const auto is_spare = [](char letter) { return letter == ' ' || letter == '\n' || letter == '\\'; };
  text.erase(std::remove_if(text.begin(), text.end(), is_spare), text.end());
  return text;
}

std::vector<std::string> parts_of(const std::string& text, const std::string& separator) {
  std::vector<std::string> parts;
  for (std::size_t start = 0; start <= text.size(); start += parts.back().size() + separator.size())
    parts.push_back(text.substr(start, text.find(separator, start) - start));
  return parts;
}

/// What stands between backticks.
std::vector<std::string> code_in(const std::string& text) {
  const std::vector<std::string> parts = parts_of(text, "`");
  std::vector<std::string> code;
  for (std::size_t i = 1; i < parts.size(); i += 2) code.push_back(parts[i]);
  return code;
}

/// Checks that `test` has the code in `text`, where "..." stands for anything.
void check_uses(const std::string& test, const std::string& text) {
  for (const std::string& code : code_in(text)) {
    for (const std::string& part : parts_of(code, "..."))
      CHECK_MESSAGE(test.find(squeezed(part)) != std::string::npos, ("no test of " + code));
  }
}

}  // namespace

TEST_CASE("each recipe in porting.md is tested as it is written") {
  std::string tests;
  for (const std::string library : {"pytorch", "returnn", "others"})
    tests += squeezed(file_text("docs/porting_" + library + "_test.cpp"));
  const std::vector<std::string> subcases = parts_of(tests, "SUBCASE(");
  const std::string page = file_text("../docs/porting.md");
  int recipes = 0;
  for (const std::string& row : parts_of(page, "\n")) {
    const std::vector<std::string> cells = parts_of(row, " | ");
    if (row.rfind("| ", 0) != 0 || code_in(cells[0]).empty() || cells[1].rfind("none", 0) == 0) continue;
    CAPTURE(row);
    const std::string name = '"' + squeezed(code_in(cells[0])[0]) + "\")";
    std::string test;
    for (const std::string& subcase : subcases) test += subcase.rfind(name, 0) == 0 ? subcase.substr(name.size()) : "";
    CHECK(!test.empty());
    check_uses(test, cells[1]);
    if (cells[1].rfind("the same names", 0) == 0) check_uses(test, parts_of(cells[0], ";")[0]);
    ++recipes;
  }
  CHECK(recipes > 120);
  // The functions that keep their names have rows in the list of operations.
  const std::string operations = file_text("support/operations.inc") + tests;
  for (const std::string& paragraph : parts_of(page, "\n\n")) {
    if (paragraph.find("keep their names") != std::string::npos) check_uses(operations, paragraph);
  }
}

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
