// The program behind `./dev transcribe`.
#include <unistd.h>

#include <algorithm>

#include "common/arguments.hpp"
#include "transcriber.hpp"

namespace {

using namespace whisper;
using examples::UsageError;

constexpr const char* usage =
    R"(usage: ./dev transcribe [--beam N] [--cuda [--half]] [--language CODE] [--model DIR] FILE...

Prints one line of text for each recording FILE; "-" reads standard input.

  --beam N         search with N hypotheses, at most 100 (default 5); 1 is greedy
  --cuda           run the model and its search on the GPU
  --half           there, keep its weights and activations in 16 bits, and use tensor cores
  --language CODE  the language that is spoken, such as en (the default), de or ja
  --model DIR      use model.safetensors, vocab.json and generation_config.json from DIR, and download nothing
)";

constexpr std::size_t most_beams = 100;

struct Options {
  std::string model;
  std::string language = "en";
  std::size_t beams = 5;
  std::vector<std::string> files;
  bool help = false;
  bool cuda = false;
  bool half = false;
};

Options parse_options(examples::Arguments arguments) {
  Options options;
  while (arguments.next()) {
    if (arguments.take("--model", options.model) || arguments.take("--language", options.language) ||
        arguments.take("--beam", options.beams))
      continue;
    if (arguments.is("--help") || arguments.is("-h")) return {{}, {}, 0, {}, true};
    if (arguments.is("--cuda"))
      options.cuda = true;
    else if (arguments.is("--half"))
      options.half = true;
    else
      options.files.push_back(arguments.file());
  }
  if (options.beams > most_beams) throw UsageError("--beam takes at most 100, not " + std::to_string(options.beams));
  if (options.half && !options.cuda) throw UsageError("--half needs --cuda");
  if (options.files.empty()) throw UsageError("no file given");
  if (options.model.empty()) throw UsageError("no model given");
  return options;
}

/// The windows of each file. It reports all bad files at once, before any work is done.
std::vector<std::vector<Samples>> read_all(const std::vector<std::string>& files) {
  std::vector<std::vector<Samples>> recordings;
  std::string errors;
  for (const std::string& file : files) {
    try {
      recordings.push_back(cut_into_windows(read_audio(file)));
    } catch (const std::runtime_error& error) {
      errors += (errors.empty() ? "" : "\ntranscribe: ") + std::string(error.what());
    }
  }
  if (!errors.empty()) throw std::runtime_error(errors);
  return recordings;
}

void transcribe(const Options& options) {
  const Vocabulary vocabulary(options.model);
  const Tokens prompt = vocabulary.prompt(options.language);
  std::vector<Samples> windows;
  std::vector<std::size_t> file_ends;
  bool has_long_file = false;
  for (std::vector<Samples>& recording : read_all(options.files)) {
    std::move(recording.begin(), recording.end(), std::back_inserter(windows));
    file_ends.push_back(windows.size());
    has_long_file = has_long_file || recording.size() > 1;
  }

  const std::string weights = options.model + "/model.safetensors";
  const Transcriber transcriber(options.cuda ? cuda_recognizer(weights, options.half) : host_recognizer(weights),
                                vocabulary);
  // A window takes about 50 MB, and more with a wide beam.
  const std::size_t batch_size = std::clamp<std::size_t>(2 * most_beams / options.beams, 1, 16);
  const bool is_terminal = isatty(STDERR_FILENO) != 0;
  std::vector<std::string> texts;
  std::size_t first_of_file = 0;
  for (const std::size_t end_of_file : file_ends) {
    while (texts.size() < end_of_file) {
      const std::size_t end = std::min(windows.size(), texts.size() + batch_size);
      if (has_long_file || is_terminal) {
        std::cerr << "transcribe: windows " << texts.size() + 1 << " to " << end << " of " << windows.size()
                  << (is_terminal ? '\r' : '\n');
      }
      const std::vector<Samples> batch(windows.data() + texts.size(), windows.data() + end);
      for (const Tokens& tokens : transcriber(batch, prompt, static_cast<std::int64_t>(options.beams)))
        texts.push_back(vocabulary.text_of(tokens));
      if (is_terminal) std::cerr << "\033[K";
    }
    std::string line;
    for (; first_of_file < end_of_file; ++first_of_file)
      line += (line.empty() || texts[first_of_file].empty() ? "" : " ") + texts[first_of_file];
    if (!(std::cout << line << '\n' << std::flush)) return;
  }
}

}  // namespace

int main(int argc, char** argv) {
  return examples::run_program("transcribe", usage, [&] {
    const Options options = parse_options({argc, argv});
    if (options.help)
      std::cout << usage;
    else
      transcribe(options);
  });
}
