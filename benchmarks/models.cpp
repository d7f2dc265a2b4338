// MiniLM from token ids to embeddings, and Whisper from samples to tokens.
#include <minilm/encoder.hpp>
#include <whisper/audio.hpp>
#include <whisper/transcriber.hpp>

#include "lines.hpp"
#include "python.hpp"

namespace bench {
namespace {

Case minilm_case(const std::string& name, const std::string& folder, const std::vector<std::vector<int>>& lines,
                 const std::vector<Target>& targets) {
  const auto prepare = [=](int threads) {
    const auto model = std::make_shared<minilm::Encoder>(minilm::host_encoder(axial::SafeTensors(folder)));
    const auto ids = minilm::make_batch(lines);
    std::string request = "minilm\t" + folder;
    for (const auto& line : lines) {
      request += '\t';
      for (const int id : line) request += std::to_string(id) + ' ';
    }
    std::vector sides{side("Axial", [=] { use((*model)(ids)); })};
    add_python_sides(sides, threads, request, to_vector((*model)(ids)), 1e-4);
    return sides;
  };
  return {"MiniLM, " + name, prepare, targets, 1.8};
}

Case whisper_case(const std::string& name, const std::string& folder, int beams,
                  const std::vector<std::string>& files) {
  const auto prepare = [=](int threads) {
    using namespace whisper;
    const Transcriber transcriber(folder, Vocabulary(folder));
    const Tokens prompt = transcriber.vocabulary().prompt("en");
    std::vector<Samples> windows;
    std::string request = "whisper\t" + folder + '\t' + std::to_string(beams);
    for (const std::string& file : files) {
      const std::string path = "/usr/share/pocketsphinx/test/data/" + file;
      windows.push_back(read_audio(path));
      request += '\t' + path;
    }
    std::vector<float> found;
    for (const Transcript& transcript : transcriber(windows, prompt, beams)) {
      for (const auto token : transcript.tokens) found.push_back(static_cast<float>(token));
      found.push_back(-1);
    }
    std::vector sides{side("Axial", [=] { use(transcriber(windows, prompt, beams)); })};
    add_python_sides(sides, threads, request, found);
    return sides;
  };
  return {"Whisper, " + (beams == 1 ? "greedy" : "beam " + std::to_string(beams)) + ", " + name,
          prepare,
          {{"transformers", 1.5}, {"CTranslate2", 1}},
          1.8};
}

}  // namespace

void add_models(Cases& cases, const std::string& models) {
  const std::string minilm = models + "/all-MiniLM-L6-v2";
  cases.push_back(
      minilm_case("32 lines of 8 to 128 tokens", minilm, make_lines(32, 8, 128), {{"PyTorch", 2.4}, {"best", 1.15}}));
  cases.push_back(
      minilm_case("1 line of 16 tokens", minilm, make_lines(1, 16, 16), {{"PyTorch", 1.7}, {"ONNX Runtime", 1.15}}));
  for (const int beams : {1, 5}) {
    cases.push_back(whisper_case("1 s of speech", models + "/whisper-tiny", beams, {"cards/001.wav"}));
    cases.push_back(whisper_case("7 s of speech", models + "/whisper-tiny", beams,
                                 {"librivox/sense_and_sensibility_01_austen_64kb-0870.wav"}));
  }
}

}  // namespace bench
