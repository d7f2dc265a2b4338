// The model itself, with the published weights in the folder $AXIAL_WHISPER.
#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <axial/io.hpp>
#include <iostream>
#include <numeric>
#include <whisper/recognizer.hpp>
#include <whisper/windows.hpp>

using namespace whisper;

namespace {

const char* const folder = std::getenv("AXIAL_WHISPER");

const Transcriber& transcriber() {
  static const Transcriber model(folder, Vocabulary(folder));
  return model;
}

Samples recording(const std::string& name) { return read_audio("/usr/share/pocketsphinx/test/data/" + name + ".wav"); }

/// Different words.
Tokens counting(std::size_t count) {
  Tokens tokens(count);
  std::iota(tokens.begin(), tokens.end(), 1000);
  return tokens;
}

/// Stands in for the model, and answers each search from a list.
struct Scripted : Recognizer {
  Data<Batch, Vocab> first_logits(Data<Batch, Frame, Mel> /*features*/, const Tokens& /*prompt*/) const override {
    throw std::logic_error("there are no logits");
  }
  std::vector<Hypothesis> search(Data<Batch, Frame, Mel> /*features*/, const Vocabulary& /*vocabulary*/,
                                 const Tokens& /*prompt*/, const Search& how) const override {
    searches.push_back(how);
    return {answers.at(searches.size() - 1)};
  }
  std::vector<Hypothesis> answers;
  mutable std::vector<Search> searches;
};

/// What becomes of a window of 30 seconds, and the searches that it took.
std::pair<Transcript, std::vector<Search>> outcome(std::vector<Hypothesis> answers) {
  const auto scripted = std::make_shared<Scripted>();
  scripted->answers = std::move(answers);
  const Vocabulary& vocabulary = transcriber().vocabulary();
  const auto transcripts = Transcriber(scripted, vocabulary)({Samples(30 * sample_rate)}, vocabulary.prompt("en"), 5);
  return {transcripts.at(0), scripted->searches};
}

}  // namespace

TEST_CASE("the first logits are those of transformers") {
  const auto expected =
      SafeTensors(AXIAL_TESTS "/models/whisper/expected.safetensors").load<Data<Batch, Vocab>>("logits");
  const auto found = transcriber().first_logits(
      {recording("cards/005"), recording("librivox/sense_and_sensibility_01_austen_64kb-0870")},
      transcriber().vocabulary().prompt("en"));
  const float worst =
      item(max<AllAxes>(abs(slice<Vocab>(found, 0, size<Vocab>(found), 16) - slice<Batch>(expected, 4, 6))));
  std::cout << "largest difference " << worst << '\n';
  CHECK(worst < 1e-3);
}

TEST_CASE("once warm, a transcription takes no storage from the system") {
  const ThreadLimit one_thread(1);
  const auto run = [] {
    return transcriber()({recording("cards/005")}, transcriber().vocabulary().prompt("en"), 5).at(0).tokens;
  };
  const auto first = run();
  const std::size_t blocks = detail::kernels::cpu::blocks_obtained();
  CHECK(run() == first);
  CHECK(detail::kernels::cpu::blocks_obtained() == blocks);
}

TEST_CASE("long audio is cut where it is quiet, and nothing is lost") {
  Samples samples(61 * sample_rate, 0.5F);
  std::fill_n(samples.begin() + 27 * sample_rate, sample_rate / 5, 0.0F);
  std::vector<Samples> windows;
  while (!samples.empty()) windows.push_back(cut_window(samples));
  REQUIRE(windows.size() == 3);
  CHECK(windows[0].size() == 433600);
  CHECK(windows[0].size() + windows[1].size() + windows[2].size() == 61 * sample_rate);
  samples.resize(30 * sample_rate);
  CHECK(cut_window(samples).size() == 30 * sample_rate);
}

TEST_CASE("a text that is invented is dropped, and a doubtful or short one is not") {
  const auto is_kept = [](std::size_t words, float mean_score, float no_speech) {
    return !outcome({{counting(words), true, mean_score, no_speech, {}}}).first.tokens.empty();
  };
  CHECK(!is_kept(1, -0.44F, 0.94F));
  CHECK(!is_kept(20, -1.4F, 0.5F));
  CHECK(is_kept(2, -0.66F, 0.69F));
  CHECK(is_kept(10, -1.2F, 0.04F));
  CHECK(is_kept(40, -0.3F, 0.9F));
}

TEST_CASE("a search that loops is tried again at higher temperatures, and at last cut where the loop began") {
  Tokens endless = counting(10);
  while (endless.size() < 224) endless.insert(endless.end(), {2000, 2001});
  const Hypothesis loop{endless, false, -0.1F, 0, endless}, sound{counting(30), true, -0.5F, 0, {}};
  const auto [mended, searches] = outcome({loop, loop, {counting(20), true, -1.5F, 0, {}}, sound});
  CHECK((mended.tokens == sound.tokens && !mended.is_cut));
  REQUIRE(searches.size() == 4);
  CHECK((searches[0].temperature == 0 && searches[0].most_tokens == 224 && searches[3].temperature == 0.6F));

  const Transcript cut = outcome(std::vector<Hypothesis>(6, loop)).first;
  CHECK((cut.tokens == Tokens(endless.begin(), endless.begin() + 12) && cut.is_cut));
}

TEST_CASE("repetition that ends in time is speech, and a long text gets all positions") {
  const Tokens chant(100, 2000);
  CHECK(outcome({{chant, true, -0.1F, 0, {}}}).first.tokens == chant);
  const auto [whole, searches] =
      outcome({{counting(224), false, -0.3F, 0, counting(224)}, {counting(300), true, -0.3F, 0, {}}});
  CHECK((whole.tokens == counting(300) && searches.back().most_tokens == 444));
}

TEST_CASE("tokens are drawn by their probabilities at the temperature") {
  auto scores = zeros(Shape<Batch, Vocab>{Size<Batch>{4000}, Size<Vocab>{3}});
  scores += log(from_values<float>(Shape<Vocab>{Size<Vocab>{3}}, std::vector{0.75F, 0.25F, 0.0F}));
  const auto shares = to_vector(mean<Batch>(cast<float>(keep_drawn(scores, 0.5F, 1) > -100)));
  CHECK(std::abs(shares[0] - 0.9) < 0.02);
  CHECK(shares[0] + shares[1] == doctest::Approx(1));
  CHECK(shares[2] == 0);
}

TEST_CASE("tokens give one line of valid UTF-8") {
  // A space, a line break, "a", the two bytes of an e with an accent, its first byte alone, and a special token.
  CHECK(transcriber().vocabulary().text_of({220, 198, 64, 198, 127, 102, 127, 50363}) == "a \u00E9\uFFFD");
}

int main(int argc, char** argv) {
  if (folder && *folder != '\0') return doctest::Context(argc, argv).run();
  std::cout << "skipped: AXIAL_WHISPER names no folder with the weights; ./dev test fetches them\n";
  return 77;
}
