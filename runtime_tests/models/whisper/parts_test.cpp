// The model itself, with the published weights in the folder $AXIAL_WHISPER.
#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <axial/io.hpp>
#include <iostream>
#include <whisper/transcriber.hpp>

using namespace whisper;

namespace {

const char* const folder = std::getenv("AXIAL_WHISPER");

const Transcriber& transcriber() {
  static const Transcriber model(folder, Vocabulary(folder));
  return model;
}

Samples recording(const std::string& name) { return read_audio("/usr/share/pocketsphinx/test/data/" + name + ".wav"); }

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
  const auto run = [] { return transcriber()({recording("cards/005")}, transcriber().vocabulary().prompt("en"), 5); };
  const auto first = run();
  const std::size_t blocks = detail::kernels::cpu::blocks_obtained();
  CHECK(run() == first);
  CHECK(detail::kernels::cpu::blocks_obtained() == blocks);
}

TEST_CASE("long audio is cut where it is quiet, and nothing is lost") {
  Samples samples(61 * sample_rate, 0.5F);
  std::fill_n(samples.begin() + 27 * sample_rate, sample_rate / 5, 0.0F);
  const auto windows = cut_into_windows(samples);
  REQUIRE(windows.size() == 3);
  CHECK(windows[0].size() == 433600);
  CHECK(windows[0].size() + windows[1].size() + windows[2].size() == samples.size());
  CHECK(cut_into_windows(Samples(30 * sample_rate)).size() == 1);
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
