// Whisper against transformers on PyTorch, from the samples to the tokens.
#include <whisper/transcriber.hpp>

#include "compare.hpp"
#include "peer.hpp"

namespace bench {
namespace {

using Names = std::vector<std::string>;

void run_case(benchmark::State& state, const Names& command, int beams, const Names& files) {
  using namespace whisper;
  const Transcriber transcriber(command[2], Vocabulary(command[2]));
  const Tokens prompt = transcriber.vocabulary().prompt("en");
  std::vector<Samples> windows;
  std::string request = "run " + std::to_string(beams);
  for (const std::string& file : files) {
    const std::string path = "/usr/share/pocketsphinx/test/data/" + file;
    windows.push_back(read_audio(path));
    request += ' ' + path;
  }
  std::vector<double> found;
  for (const Tokens& tokens : transcriber(windows, prompt, beams)) {
    found.insert(found.end(), tokens.begin(), tokens.end());
    found.push_back(-1);
  }
  Peer peer(command);
  const std::vector<double> expected = peer.ask(request);
  if (expected.empty()) return give_up(state, "PyTorch did not run");
  if (found != expected) return give_up(state, "other tokens");
  const auto logits = transcriber.first_logits(windows, prompt);
  if (!(item(max<AllAxes>(abs(logits - from_values(logits.shape(), peer.ask("logits"))))) < 1e-3))
    return give_up(state, "wrong logits");
  compare_timed(
      state, "PyTorch",
      [&] { return seconds_of([&] { benchmark::DoNotOptimize(transcriber(windows, prompt, beams)); }); },
      [&] { return peer.ask("time").at(0); });
}

}  // namespace

void register_whisper(const Peers& peers) {
  const Names command{peers.python, peers.scripts + "/whisper_peer.py", peers.models + "/whisper-tiny",
                      std::to_string(threads())};
  const std::string book = "librivox/sense_and_sensibility_01_austen_64kb-";
  const std::pair<const char*, Names> cases[] = {
      {"1 s of speech", {"cards/001.wav"}},
      {"7 s of speech", {book + "0870.wav"}},
      {"3 recordings", {book + "0880.wav", book + "0890.wav", book + "0930.wav"}}};
  for (const int beams : {1, 5}) {
    for (const auto& [name, files] : cases) {
      const std::string title = std::string("Whisper, ") + (beams == 1 ? "greedy, " : "beam 5, ") + name;
      benchmark::RegisterBenchmark(title.c_str(), run_case, command, beams, files)->Iterations(5);
    }
  }
}

}  // namespace bench
