// The program behind `./dev transcribe`.
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "common/arguments.hpp"
#include "common/files.hpp"
#include "transcriber.hpp"
#include "windows.hpp"

namespace {

using namespace whisper;
using examples::is_stream;
using examples::UsageError;

constexpr const char* usage =
    R"(usage: ./dev transcribe [--beam N] [--cuda [--half]] [--language CODE] [--model DIR] FILE...

Prints one line of text for each recording FILE; "-" reads standard input.

  --beam N         search with N hypotheses, at most 100 (default 5); 1 is greedy
  --cuda           run the model and its search on the GPU
  --half           there, keep its weights and activations in 16 bits, and use tensor cores
  --language CODE  the language that is spoken, such as en (the default), de or ja
  --model DIR      use the model in the folder DIR, and download nothing; its settings may change those defaults
)";

constexpr std::size_t most_beams = 100;

struct Options {
  std::string model;
  /// Empty and 0 leave these to the model's folder.
  std::string language;
  std::size_t beams = 0;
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
  if (std::count(options.files.begin(), options.files.end(), "-") > 1)
    throw UsageError("standard input can be read only once");
  if (options.files.empty()) throw UsageError("no file given");
  if (options.model.empty()) throw UsageError("no model given");
  return options;
}

/// Reads each file once before any work is done, to report all bad ones at once. It gives the number of windows, or 0
/// if a pipe, which can be read only once, leaves that open.
std::size_t check_all(const std::vector<std::string>& files) {
  std::size_t windows = 0;
  std::string errors;
  for (const std::string& file : files) {
    if (is_stream(file)) continue;
    try {
      AudioReader reader(file);
      for (Samples ahead; !read_window(reader, ahead).empty();) ++windows;
    } catch (const AudioError& error) {
      errors += (errors.empty() ? "" : "\ntranscribe: ") + std::string(error.what());
    }
  }
  if (!errors.empty()) throw std::runtime_error(errors);
  return std::any_of(files.begin(), files.end(), is_stream) ? 0 : windows;
}

/// Gathers windows into batches, also across recordings, and prints a line for each recording.
class Printer {
 public:
  Printer(const Options& options, const Transcriber& transcriber, Tokens prompt, std::size_t all_windows)
      : transcriber_(transcriber),
        prompt_(std::move(prompt)),
        beams_(static_cast<std::int64_t>(options.beams)),
        // A window takes about 50 MB, and more with a wide beam. Only a GPU gains from many.
        batch_size_(std::clamp<std::size_t>(2 * most_beams / options.beams, 1, options.cuda ? 16 : 4)),
        all_windows_(all_windows) {}

  /// `start` is the number of samples before it in the recording `file`.
  void add(Samples window, const std::string& file, std::size_t start) {
    has_long_file_ = has_long_file_ || start > 0;
    places_.push_back({file, static_cast<double>(start) / sample_rate});
    batch_.push_back(std::move(window));
    if (batch_.size() == batch_size_) flush();
  }

  void end_recording() {
    if (batch_.empty())
      end_line();
    else
      ++places_.back().line_ends;
  }

  void flush() {
    if (batch_.empty()) return;
    if (has_long_file_ || is_terminal_) {
      std::cerr << "transcribe: windows " << done_ + 1 << " to " << done_ + batch_.size()
                << (all_windows_ > 0 ? " of " + std::to_string(all_windows_) : "") << (is_terminal_ ? '\r' : '\n');
    }
    const std::vector<Transcript> transcripts = transcriber_(std::exchange(batch_, {}), prompt_, beams_);
    if (is_terminal_) std::cerr << "\033[K";
    for (std::size_t i = 0; i < transcripts.size(); ++i) {
      const std::string text = transcriber_.vocabulary().text_of(transcripts[i].tokens);
      line_ += (line_.empty() || text.empty() ? "" : " ") + text;
      if (transcripts[i].is_cut) {
        std::cerr << "transcribe: " << places_[i].file << ": the model kept repeating itself in the window from "
                  << seconds_text(places_[i].seconds) << " on, and was stopped. Words may be missing there\n";
      }
      for (std::size_t n = 0; n < places_[i].line_ends; ++n) end_line();
    }
    done_ += transcripts.size();
    places_.clear();
  }

 private:
  struct Place {
    std::string file;
    double seconds = 0;
    /// The recordings that end after this window. Those without samples count too.
    std::size_t line_ends = 0;
  };

  void end_line() { std::cout << std::exchange(line_, {}) << '\n' << std::flush; }

  const Transcriber& transcriber_;
  Tokens prompt_;
  std::int64_t beams_;
  std::size_t batch_size_;
  std::size_t all_windows_;
  std::size_t done_ = 0;
  bool has_long_file_ = false;
  bool is_terminal_ = isatty(STDERR_FILENO) != 0;
  std::vector<Samples> batch_;
  std::vector<Place> places_;
  std::string line_;
};

/// Gives `printer` the windows of one recording, and tells whether no sound was lost.
bool feed(Printer& printer, const std::string& file) {
  AudioReader reader(file);
  Samples ahead;
  for (std::size_t start = 0; std::cout;) {
    Samples window = read_window(reader, ahead);
    if (window.empty()) break;
    const std::size_t next = start + window.size();
    printer.add(std::move(window), file, std::exchange(start, next));
  }
  printer.end_recording();
  for (const std::string& flaw : {reader.flaws().skipped, reader.flaws().loss}) {
    if (!flaw.empty()) std::cerr << "transcribe: " << flaw << '\n';
  }
  return reader.flaws().loss.empty();
}

std::size_t default_beams(const examples::ModelFolder& folder) {
  const examples::Settings config = folder.settings("generation_config.json");
  const auto beams = static_cast<std::size_t>(config.get<std::int64_t>("num_beams", 5));
  if (beams < 1 || beams > most_beams) config.refuse("num_beams", "it must be from 1 to 100");
  return beams;
}

void transcribe(Options options) {
  const examples::ModelFolder folder(options.model);
  const SafeTensors weights = checked_weights(folder);
  if (options.beams == 0) options.beams = default_beams(folder);
  const Vocabulary vocabulary(options.model);
  Tokens prompt = vocabulary.prompt(options.language);
  const std::size_t windows = check_all(options.files);
  const Transcriber transcriber(options.cuda ? cuda_recognizer(weights, options.half) : host_recognizer(weights),
                                vocabulary);
  Printer printer(options, transcriber, std::move(prompt), windows);
  std::size_t incomplete = 0;
  for (const std::string& file : options.files) {
    try {
      incomplete += feed(printer, file) ? 0 : 1;
    } catch (const AudioError&) {
      // Only now does a pipe show that it is bad. The recordings before it still get their lines.
      printer.flush();
      throw;
    }
  }
  printer.flush();
  if (incomplete > 0) {
    throw std::runtime_error((incomplete == 1 ? "1 transcript has" : std::to_string(incomplete) + " transcripts have") +
                             " only the part that could be read");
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
