// The parts of the MiniLM example that need no weights.
#include <common/text.hpp>
#include <common/tokenizer.hpp>
#include <minilm/similar.hpp>

#include <doctest/doctest.h>

#include <cmath>

#include "support/temporary_file.hpp"

TEST_SUITE_BEGIN("minilm");

namespace {

using Words = std::vector<std::string>;

std::string pieces(const std::string& text, std::size_t limit = 100) {
  const Words vocabulary{"[PAD]",  "[UNK]", "[CLS]", "[SEP]", "[MASK]", "cafe", "un",
                         "##able", "##a",   "a",     "!",     "中",     "文"};
  const std::string folder = TemporaryFile("").path() + ".folder";
  std::filesystem::create_directory(folder);
  for (const std::string& token : vocabulary) std::ofstream(folder + "/vocab.txt", std::ios::app) << token << '\n';
  const examples::Tokenizer tokenizer{examples::ModelFolder(folder)};
  std::filesystem::remove_all(folder);
  std::string joined;
  for (const int id : tokenizer.encode_input(text, limit).ids) joined += vocabulary[id] + ' ';
  return joined;
}

Words lines_of(const std::string& bytes) { return examples::read_lines(TemporaryFile(bytes).path()); }

}  // namespace

TEST_CASE("the tokenizer folds case and accents, and splits words into the longest pieces") {
  CHECK(pieces("CAFÉ unable!中文") == "[CLS] cafe un ##able ! 中 文 [SEP] ");
  CHECK(pieces("unablex a😀 ca\u200Bfe\u00A0a[MASK]a") == "[CLS] [UNK] [UNK] cafe a [MASK] a [SEP] ");
  CHECK(pieces("") == "[CLS] [SEP] ");
  CHECK(pieces(std::string(101, 'a')) == "[CLS] [UNK] [SEP] ");
  CHECK(pieces("a unable a", 4) == "[CLS] a un [SEP] ");
}

TEST_CASE("lines are read whatever ends them") {
  CHECK((lines_of("\xEF\xBB\xBFone\r\n\r\ntwo") == Words{"one", "", "two"}));
  CHECK((lines_of("one\rtwo\r") == Words{"one", "two"}));
  CHECK((lines_of("one\rtwo\n\n") == Words{"one\rtwo", ""}));
  CHECK(lines_of("").empty());
  CHECK_THROWS_WITH(lines_of(std::string("x\0y\0", 4)), doctest::Contains("line 1, byte 2 is a zero byte"));
  CHECK_THROWS_WITH(lines_of(std::string("\xFF\xFEx\0", 4)), doctest::Contains("iconv -f UTF-16"));
}

TEST_CASE("the tokenizer sees past any run of marks, and normalises only what fits") {
  std::string marks;
  for (int i = 0; i < 60000; ++i) marks += "\u0301\u0316";
  CHECK(pieces("a" + marks + " cafe") == "[CLS] a cafe [SEP] ");
  // The last byte is no UTF-8, and would throw.
  CHECK(pieces("a a a a \xFF", 4) == "[CLS] a a [SEP] ");
}

TEST_CASE("characters and line ends may lie across the pieces in which a file is read") {
  for (std::size_t length = 65530; length < 65537; ++length) {
    const std::string line = std::string(length, 'a') + "😀";
    CHECK((lines_of("\n" + line + "\r\nb") == Words{"", line, "b"}));
  }
}

TEST_CASE("a giant line is cut between characters, and its rest is still checked") {
  const std::string start(examples::longest_line - 1, 'a');
  const TemporaryFile file(start + "éa\n" + start + "a\n" + start + "aaé\xFF");
  examples::LineReader reader(file.path());
  examples::Line line;
  CHECK((reader.read(line) && line.text == start && line.is_cut));
  CHECK((reader.read(line) && line.text == start + 'a' && !line.is_cut));
  CHECK_THROWS_WITH(reader.read(line), doctest::Contains("line 3, byte 1048580 is not UTF-8"));
}

TEST_CASE("the closest pairs are found across bands of rows") {
  using namespace minilm;
  auto points = random_normal(Shape<Batch, Hidden>{Size<Batch>{700}}, 1);
  const auto row = [&](int i) { return select(points, Index<Batch>{i}); };
  assign(row(699), row(3));
  assign(row(600), row(550) + row(601) / 4);
  const std::vector<Pair> pairs = closest_pairs(l2_normalize<Hidden>(points), 2);
  REQUIRE(pairs.size() == 2);
  CHECK((pairs[0].first == 3 && pairs[0].second == 699 && pairs[1].first == 550 && pairs[1].second == 600));
  CHECK(pairs[0].similarity == doctest::Approx(1));
}

TEST_SUITE_END();
