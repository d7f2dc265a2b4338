// The chat example beside llama.cpp, on the same GGUF files of SmolLM2-135M-Instruct.
#include <iostream>
#include <map>

#include "chat/decoder.hpp"
#include "compare.hpp"
#include "python.hpp"

namespace bench {
namespace {

struct Job {
  const char* name;
  std::size_t requests, prompt;
  /// Without any, the prompt is timed.
  int steps;
  double target;
};

struct File {
  const char *name, *file;
};

/// The model is so sure of what comes next that all sides must agree on it.
chat::Tokens repetitive_prompt(const examples::Tokenizer& tokenizer, std::size_t size) {
  const chat::Tokens verse = tokenizer.encode_plain(" red, green, blue, yellow,");
  chat::Tokens prompt(size);
  for (std::size_t i = 0; i < size; ++i) prompt[i] = verse[i % verse.size()];
  return prompt;
}

std::vector<Side> sides_for(const std::string& path, const Job& job, int threads) {
  const chat::Checkpoint checkpoint = chat::open_checkpoint(path);
  chat::DecoderOptions options;
  options.has_short_cache = true;
  const std::shared_ptr<chat::Decoder> decoder = chat::host_decoder(checkpoint, options);
  const chat::Tokens prompt = repetitive_prompt(checkpoint.tokenizer, job.prompt);
  const axial::SampleOptions greedy = checkpoint.generation.sampling;

  chat::Tokens drawn;
  while (drawn.size() < job.requests) drawn.push_back(decoder->join(prompt, greedy));
  const auto generate = [decoder, job] {
    chat::Tokens last;
    for (int step = 0; step < job.steps; ++step) last = decoder->step();
    decoder->undo(job.steps);
    return last;
  };
  const auto read = [decoder, prompt, greedy] {
    decoder->leave({0});
    decoder->join(prompt, greedy);
  };
  if (job.steps > 0) drawn = generate();

  std::vector<Side> sides{job.steps > 0 ? side("Axial", generate) : side("Axial", read)};
  std::string request = path + '\t' + std::to_string(job.requests) + '\t' + std::to_string(job.steps);
  for (const int token : prompt) request += '\t' + std::to_string(token);
  add_python_sides(sides, threads, request, {drawn.begin(), drawn.end()});
  return sides;
}

Cases chat_cases(const std::string& folder) {
  Cases cases;
  for (const File& file : {File{"F16", "f16.gguf"}, File{"Q8_0", "q8_0.gguf"}, File{"Q4_0", "q4_0.gguf"}}) {
    for (const Job& job : {Job{"generating 16 tokens", 1, 64, 16, 1.1}, Job{"a prompt of 128", 1, 128, 0, 1.3},
                           Job{"8 requests, 8 tokens each", 8, 64, 8, 1.5}}) {
      cases.push_back({std::string("chat ") + file.name + ", " + job.name,
                       [path = folder + '/' + file.file, job](int threads) { return sides_for(path, job, threads); },
                       {{"llama.cpp", job.target}}});
    }
  }
  return cases;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {
  if (argc != 5) throw std::runtime_error("usage: bench_chat REGEX PYTHON PEER_SCRIPT GGUF_DIR");
  bench::python_command() = {argv[2], "-B", argv[3]};
  return bench::measure_matching(bench::chat_cases(argv[4]), argv[1]) ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "bench: " << error.what() << '\n';
  return 2;
}
