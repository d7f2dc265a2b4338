// The program behind `./dev embed`.
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <iomanip>
#include <iostream>

#include "common/arguments.hpp"
#include "common/text.hpp"
#include "encoder.hpp"
#include "recipe.hpp"
#include "similar.hpp"

namespace {

using examples::Line;
using examples::LineReader;

using namespace minilm;
using examples::UsageError;

constexpr const char* usage = R"(usage: ./dev embed [--cuda [--half]] [--model DIR] [--similar] [--top N] FILE

Prints one row of 384 numbers for each line of the UTF-8 text FILE; "-" reads standard input.

  --cuda       run the model on the GPU
  --half       there, keep its weights and activations in 16 bits, and use tensor cores
  --model DIR  use the model in the folder DIR, with its pooling and length limit, and download nothing
  --similar    print the closest pairs of lines instead: cosine, line numbers and texts
  --top N      how many pairs that is (default 10)
)";

constexpr std::size_t batch_size = 32;

struct Options {
  std::string model;
  std::string file;
  bool cuda = false;
  bool half = false;
  bool similar = false;
  bool help = false;
  std::size_t top = 10;
};

Options parse_options(examples::Arguments arguments) {
  Options options;
  while (arguments.next()) {
    if (arguments.take("--model", options.model)) continue;
    if (arguments.is("--similar") || arguments.take("--top", options.top)) {
      options.similar = true;
    } else if (arguments.is("--cuda")) {
      options.cuda = true;
    } else if (arguments.is("--half")) {
      options.half = true;
    } else if (arguments.is("--help") || arguments.is("-h")) {
      options.help = true;
    } else if (options.file.empty()) {
      options.file = arguments.file();
    } else {
      throw UsageError("expected one file, but got " + options.file + " and " + arguments.file());
    }
  }
  if (!options.help && options.file.empty()) throw UsageError("no file given");
  if (!options.help && options.model.empty()) throw UsageError("no model given");
  if (!options.help && options.half && !options.cuda) throw UsageError("--half needs --cuda");
  return options;
}

/// Reads a file through before any work is done, so that a bad one gives no rows. A pipe cannot be, and counts as 0.
std::size_t check_lines(const std::string& path) {
  std::size_t count = 0;
  if (examples::is_stream(path)) return count;
  LineReader reader(path);
  for (Line line; reader.read(line);) ++count;
  return count;
}

void report_cut(std::size_t lines, const std::string& limit) {
  if (lines > 0)
    std::cerr << "embed: " << lines << (lines == 1 ? " line was" : " lines were") << " cut to " << limit << '\n';
}

/// Takes lines from `read(line)` while it has any; `count` is their number, or 0 if that is not known. Calls
/// `consume(embeddings, first)` for each batch, where `first` is the place of its first line.
template <class Read, class Consume>
void embed(const Options& options, std::size_t count, Read read, Consume consume) {
  const Recipe recipe = read_recipe(examples::ModelFolder(options.model));
  Variant variant = recipe.variant;
  // A cosine is the product of two rows of length 1.
  variant.normalizes = variant.normalizes || options.similar;
  const Encoder model =
      options.cuda ? cuda_encoder(recipe.weights, variant, options.half) : host_encoder(recipe.weights, variant);
  const bool show_progress = isatty(STDERR_FILENO) != 0 && (options.similar || isatty(STDOUT_FILENO) == 0);
  std::size_t cut_to_tokens = 0, cut_to_bytes = 0;
  Line line;
  for (std::size_t first = 0; std::cout; first += batch_size) {
    std::vector<std::vector<int>> batch;
    while (batch.size() < batch_size && read(line)) {
      auto encoding = recipe.tokenizer.encode_input(recipe.prompt + line.text, recipe.most_tokens);
      cut_to_tokens += encoding.truncated ? 1 : 0;
      cut_to_bytes += line.is_cut && !encoding.truncated ? 1 : 0;
      batch.push_back(std::move(encoding.ids));
    }
    if (batch.empty()) break;
    if (show_progress)
      std::cerr << "embedding: " << first << (count > 0 ? " of " + std::to_string(count) : "") << " lines\r";
    consume(model(make_batch(batch)), static_cast<std::int64_t>(first));
    if (show_progress) std::cerr << "\033[K";
  }
  report_cut(cut_to_tokens, "the model's " + std::to_string(recipe.most_tokens) + " tokens");
  report_cut(cut_to_bytes, std::to_string(examples::longest_line) + " bytes");
}

void print_rows(const Options& options) {
  const std::size_t count = check_lines(options.file);
  LineReader reader(options.file);
  // A file that grows meanwhile, as by these very rows, still has an end.
  std::size_t taken = 0;
  const auto read = [&](Line& line) { return (count == 0 || taken++ < count) && reader.read(line); };
  embed(options, count, read, [](const Data<Batch, Hidden>& embeddings, std::int64_t /*first*/) {
    for (const auto b : indices<Batch>(embeddings)) {
      for (const auto h : indices<Hidden>(embeddings)) {
        // The shortest text that reads back as the same float.
        char text[32] = {' '};
        const char* end = std::to_chars(text + 1, text + sizeof text, embeddings(b, h)).ptr;
        const char* begin = h.value == 0 ? text + 1 : text;
        std::cout.write(begin, end - begin);
      }
      std::cout << '\n';
    }
    std::cout.flush();
  });
}

/// Any line may be in a pair, so this keeps them all.
void print_pairs(const Options& options) {
  check_lines(options.file);
  LineReader reader(options.file);
  std::vector<Line> lines;
  std::vector<std::size_t> numbers;
  std::size_t number = 0;
  for (Line line; reader.read(line);) {
    ++number;
    // Blank lines are all alike, and would crowd out the rest.
    if (line.text.find_first_not_of(" \t") == std::string::npos) continue;
    std::replace(line.text.begin(), line.text.end(), '\t', ' ');
    lines.push_back(line);
    numbers.push_back(number);
  }
  if (lines.size() < 2) std::cerr << "embed: there are no pairs, since fewer than 2 lines hold text\n";
  auto all = zeros(Shape<Batch, Hidden>{Size<Batch>{lines.size()}});
  const auto read = [&, next = lines.begin()](Line& line) mutable {
    if (next == lines.end()) return false;
    line = *next++;
    return true;
  };
  embed(options, lines.size(), read, [&](const Data<Batch, Hidden>& embeddings, std::int64_t first) {
    assign(slice<Batch>(all, first, first + size<Batch>(embeddings)), embeddings);
  });
  for (const Pair& pair : closest_pairs(all, options.top)) {
    std::cout << std::fixed << std::setprecision(4) << pair.similarity << '\t' << numbers[pair.first] << '\t'
              << numbers[pair.second] << '\t' << lines[pair.first].text << '\t' << lines[pair.second].text << '\n';
  }
}

}  // namespace

int main(int argc, char** argv) {
  return examples::run_program("embed", usage, [&] {
    const Options options = parse_options({argc, argv});
    if (options.help)
      std::cout << usage;
    else if (options.similar)
      print_pairs(options);
    else
      print_rows(options);
  });
}
