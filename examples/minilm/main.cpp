// The program behind `./dev embed`.
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <iomanip>
#include <iostream>

#include "common/arguments.hpp"
#include "common/text.hpp"
#include "common/tokenizer.hpp"
#include "encoder.hpp"
#include "similar.hpp"

namespace {

using examples::read_lines;
using examples::Tokenizer;

using namespace minilm;
using examples::UsageError;

constexpr const char* usage = R"(usage: ./dev embed [--cuda [--half]] [--model DIR] [--similar] [--top N] FILE

Prints one row of 384 numbers for each line of the UTF-8 text FILE; "-" reads standard input.

  --cuda       run the model on the GPU
  --half       there, keep its weights and activations in 16 bits, and use tensor cores
  --model DIR  use model.safetensors and vocab.txt from DIR, and download nothing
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

/// Calls `consume(embeddings, first)` for each batch, where `first` is the place of its first line.
template <class Consume>
void embed(const Options& options, const std::vector<std::string>& lines, Consume consume) {
  const std::string weights = options.model + "/model.safetensors";
  const Encoder model = options.cuda ? cuda_encoder(weights, options.half) : host_encoder(weights);
  const Tokenizer tokenizer(read_lines(options.model + "/vocab.txt"));
  const bool show_progress = isatty(STDERR_FILENO) != 0 && (options.similar || isatty(STDOUT_FILENO) == 0);
  std::size_t truncated = 0;
  for (std::size_t first = 0; first < lines.size() && std::cout; first += batch_size) {
    if (show_progress) std::cerr << "embedding: " << first << " of " << lines.size() << " lines\r";
    std::vector<std::vector<int>> batch;
    for (std::size_t i = first; i < std::min(lines.size(), first + batch_size); ++i) {
      Tokenizer::Encoding encoding = tokenizer.encode(lines[i], max_tokens);
      truncated += encoding.truncated ? 1 : 0;
      batch.push_back(std::move(encoding.ids));
    }
    consume(model(make_batch(batch)), static_cast<std::int64_t>(first));
  }
  if (show_progress) std::cerr << "\033[K";
  if (truncated > 0) {
    std::cerr << "embed: " << truncated << (truncated == 1 ? " line was" : " lines were") << " cut to the model's "
              << max_tokens << " tokens\n";
  }
}

void print_rows(const Options& options, const std::vector<std::string>& lines) {
  embed(options, lines, [](const Data<Batch, Hidden>& embeddings, std::int64_t /*first*/) {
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
  });
}

void print_pairs(const Options& options, const std::vector<std::string>& all_lines) {
  // Blank lines are all alike, and would crowd out the rest.
  std::vector<std::string> lines;
  std::vector<std::size_t> numbers;
  for (std::size_t i = 0; i < all_lines.size(); ++i) {
    if (all_lines[i].find_first_not_of(" \t") == std::string::npos) continue;
    lines.push_back(all_lines[i]);
    std::replace(lines.back().begin(), lines.back().end(), '\t', ' ');
    numbers.push_back(i + 1);
  }
  if (lines.size() < 2) std::cerr << "embed: there are no pairs, since fewer than 2 lines hold text\n";
  auto all = zeros(Shape<Batch, Hidden>{Size<Batch>{lines.size()}});
  embed(options, lines, [&](const Data<Batch, Hidden>& embeddings, std::int64_t first) {
    assign(slice<Batch>(all, first, first + size<Batch>(embeddings)), embeddings);
  });
  for (const Pair& pair : closest_pairs(all, options.top)) {
    std::cout << std::fixed << std::setprecision(4) << pair.similarity << '\t' << numbers[pair.first] << '\t'
              << numbers[pair.second] << '\t' << lines[pair.first] << '\t' << lines[pair.second] << '\n';
  }
}

}  // namespace

int main(int argc, char** argv) {
  return examples::run_program("embed", usage, [&] {
    const Options options = parse_options({argc, argv});
    if (options.help)
      std::cout << usage;
    else if (options.similar)
      print_pairs(options, read_lines(options.file));
    else
      print_rows(options, read_lines(options.file));
  });
}
