// The program behind `./dev chat`.
#include <unistd.h>

#include <cmath>
#include <iomanip>
#include <map>

#include "common/text.hpp"
#include "common/utf8.hpp"
#include "leader.hpp"
#include "options.hpp"
#include "running_batch.hpp"

namespace {

using namespace chat;

constexpr std::size_t default_most_tokens = 1024;
constexpr std::size_t longest_perplexity_window = 2048;

struct TooLong : std::runtime_error {
  using std::runtime_error::runtime_error;
};

bool is_blank(const std::string& text) { return text.find_first_not_of(" \t\r\n") == std::string::npos; }

std::string name_of_line(const std::string& path, std::size_t number) {
  return (path == "-" ? "standard input" : path) + ": line " + std::to_string(number);
}

const std::string& whole_text(const examples::Line& line, const std::string& name) {
  if (line.is_cut) throw TooLong(name + " is longer than " + std::to_string(examples::longest_line) + " bytes");
  return line.text;
}

/// The lines of a file, with a line end between them. It stops reading a text that is too long.
std::string read_text(const std::string& path, std::size_t most_bytes = SIZE_MAX) {
  examples::LineReader reader(path);
  std::string text;
  std::size_t count = 0;
  for (examples::Line line; reader.read(line);) {
    if (count++ > 0) text += '\n';
    text += whole_text(line, name_of_line(path, count));
    if (text.size() > most_bytes) throw TooLong("the prompt is longer than " + std::to_string(most_bytes) + " bytes");
  }
  return text;
}

std::string on_one_line(const std::string& text) {
  std::string line;
  for (const char c : text) line += c == '\n' ? "\\n" : c == '\r' ? "\\r" : c == '\\' ? "\\\\" : std::string(1, c);
  return line;
}

std::unique_ptr<Decoder> decoder_of(const Options& options, const Checkpoint& checkpoint, const examples::Job& job) {
  DecoderOptions decoding = decoding_of(options, checkpoint);
  decoding.job = job;
  return (options.cuda ? cuda_decoder : host_decoder)(checkpoint, decoding);
}

/// What the first rank does. The weights are read at the first request, so whatever is refused before that is refused
/// at once.
class Session {
 public:
  Session(const Options& options, const examples::Job& job, Leader& leader)
      : options_(options),
        job_(job),
        leader_(leader),
        checkpoint_(open_checkpoint(options.model)),
        context_(static_cast<std::size_t>(checkpoint_.config.context)),
        sampling_(sampling_of(options, checkpoint_)) {
    if (!options.raw && !options.perplexity) template_.emplace(checkpoint_.chat_template, checkpoint_.tokenizer);
  }

  void answer(const std::string& prompt) {
    if (is_blank(prompt)) throw std::runtime_error("the prompt is empty");
    stream(checked(tokens_of({prompt}), "the prompt"));
  }

  void converse() {
    const bool is_terminal = examples::is_terminal(STDIN_FILENO);
    // mpirun forwards the two streams apart, so on one screen an invitation could overtake the answer before it.
    std::ostream& screen = job_.mesh.size() > 1 && examples::is_terminal(STDOUT_FILENO) ? std::cout : std::cerr;
    const auto invite = [&] { screen << (is_terminal ? "> " : "") << std::flush; };
    batch();
    invite();
    examples::LineReader reader("-");
    std::vector<std::string> messages;
    std::size_t count = 0;
    for (examples::Line line; std::cout && reader.read(line); invite()) {
      const std::string name = name_of_line("-", ++count);
      if (is_blank(line.text)) continue;
      try {
        checked(tokens_of({whole_text(line, name)}), name);
      } catch (const TooLong& error) {
        if (!is_terminal) throw;
        std::cerr << "chat: " << error.what() << '\n';
        continue;
      }
      messages.push_back(line.text);
      messages.push_back(stream(latest_turns(messages)));
    }
    if (is_terminal) screen << '\n';
  }

  void answer_lines(const std::string& path) {
    std::vector<Tokens> prompts;
    examples::LineReader reader(path);
    for (examples::Line line; reader.read(line);) {
      const std::string name = name_of_line(path, prompts.size() + 1);
      prompts.push_back(is_blank(whole_text(line, name)) ? Tokens() : checked(tokens_of({line.text}), name));
    }
    // The answers that have ended wait here for those before them.
    std::map<std::size_t, std::string> ended;
    for (std::size_t started = 0, printed = 0; printed < prompts.size() && std::cout;) {
      if (started == prompts.size() || batch().size() == options_.width) {
        batch().step();
      } else if (const std::size_t line = started++; prompts[line].empty()) {
        ended[line] = "";
      } else {
        const auto text = std::make_shared<std::string>();
        batch().join(request(
            std::move(prompts[line]), name_of_line(path, line + 1) + ": ",
            [text](const std::string& more) { *text += more; }, [&ended, text, line] { ended[line] = *text; }));
      }
      for (; ended.count(printed) > 0; ended.erase(printed++))
        std::cout << on_one_line(ended[printed]) << '\n' << std::flush;
    }
  }

  /// A long text is cut into windows that see nothing of each other, and that share one token with the next.
  void print_perplexity(const std::string& path) {
    const Tokens tokens = raw_tokens_of(read_text(path));
    if (tokens.size() < 2) throw std::runtime_error(path + ": perplexity needs a text of at least 2 tokens");
    const auto window = static_cast<std::ptrdiff_t>(std::min(context_, longest_perplexity_window));
    double total = 0;
    for (auto from = tokens.begin(); from + 1 < tokens.end();) {
      const auto last = from + std::min(window, tokens.end() - 1 - from);
      total += decoder().log_likelihood({from, last + 1});
      from = last;
    }
    std::cout << std::exp(-total / static_cast<double>(tokens.size() - 1)) << '\n';
  }

  void print_statistics() {
    const auto print_speed = [](const char* work, const Timing& timing) {
      if (timing.tokens == 0) return;
      std::cerr << "chat: " << work << ": " << timing.tokens << " tokens, "
                << static_cast<double>(timing.tokens) / timing.seconds << " a second\n";
    };
    std::cerr << std::fixed << std::setprecision(1);
    print_speed("prompts", batch().prompts());
    print_speed("generating", batch().steps());
    const std::vector<Memory> ranks = leader_.memory();
    const auto megabytes = [](std::int64_t bytes) { return static_cast<double>(bytes) / 1e6; };
    for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
      std::cerr << "chat: memory" << (ranks.size() > 1 ? " of rank " + std::to_string(rank) : "") << ": "
                << megabytes(ranks[rank].weights) << " MB of weights, " << megabytes(ranks[rank].cache)
                << " MB of cache, " << megabytes(ranks[rank].resident) << " MB resident at most\n";
    }
  }

 private:
  Decoder& decoder() {
    if (leader_.has_loaded()) return leader_;
    leader_.load([&] { return decoder_of(options_, checkpoint_, job_); });
    if (options_.format && leader_.usage().format != *options_.format)
      std::cerr << "chat: --quantize leaves weights that are quantised already, or whose width is no multiple of 32\n";
    return leader_;
  }

  RunningBatch& batch() {
    if (!batch_) {
      std::set<int> ends = checkpoint_.generation.ends;
      if (template_) ends.insert(template_->end_of_turn());
      batch_.emplace(decoder(), ends, checkpoint_.config.context);
    }
    return *batch_;
  }

  Tokens raw_tokens_of(const std::string& text) const {
    return checkpoint_.tokenizer.encode_input(text, SIZE_MAX, /*is_markup=*/false).ids;
  }

  Tokens tokens_of(const std::vector<std::string>& messages) const {
    return template_ ? template_->encode({options_.system, messages}) : raw_tokens_of(messages.back());
  }

  Tokens checked(Tokens prompt, const std::string& name) const {
    if (prompt.empty()) throw std::runtime_error(name + " has no tokens");
    if (prompt.size() <= context_) return prompt;
    throw TooLong(name + " has " + std::to_string(prompt.size()) + " tokens" + (template_ ? " with its template" : "") +
                  ", but the model's context holds " + std::to_string(context_));
  }

  /// Forgets the first turns if they leave the answer too little room. It then makes plenty, as all is read again.
  Tokens latest_turns(std::vector<std::string>& messages) const {
    const std::size_t room = std::min(options_.most_tokens.value_or(default_most_tokens), context_ / 4);
    Tokens prompt = tokens_of(messages);
    if (prompt.size() + room <= context_ || messages.size() == 1) return prompt;
    std::cerr << "chat: the context is full, so the model forgets the start of the conversation\n";
    while (messages.size() > 1 && prompt.size() > context_ / 2) {
      messages.erase(messages.begin(), messages.begin() + 2);
      prompt = tokens_of(messages);
    }
    return prompt;
  }

  /// `on_text` gets the answer in whole characters. A warning starts with `place`.
  Request request(Tokens prompt, const std::string& place, const std::function<void(const std::string&)>& on_text,
                  const std::function<void()>& on_end) const {
    const auto characters = std::make_shared<examples::Utf8Stream>();
    Request request;
    request.prompt = std::move(prompt);
    request.sampling = sampling_;
    request.most_tokens = options_.most_tokens.value_or(default_most_tokens);
    request.on_token = [this, characters, on_text](int token) {
      if (!checkpoint_.tokenizer.is_special(token)) on_text(characters->add(checkpoint_.tokenizer.bytes(token)));
    };
    request.on_end = [this, characters, place, on_text, on_end](Ending why) {
      on_text(characters->finish());
      on_end();
      if (why == Ending::full_context)
        std::cerr << "chat: " << place << "the answer was cut at the end of the context of " << context_ << " tokens\n";
      if (why == Ending::token_limit && !options_.most_tokens)
        std::cerr << "chat: " << place << "the answer was cut after " << default_most_tokens
                  << " tokens; see --max-tokens\n";
    };
    return request;
  }

  /// Prints the answer as it comes, and gives it.
  std::string stream(Tokens prompt) {
    std::string answer;
    const auto print = [&](const std::string& more) {
      answer += more;
      std::cout << more << std::flush;
    };
    batch().resume(request(std::move(prompt), "", print, [] { std::cout << '\n' << std::flush; }));
    while (batch().size() > 0 && std::cout) batch().step();
    return answer;
  }

  const Options& options_;
  const examples::Job& job_;
  Leader& leader_;
  Checkpoint checkpoint_;
  std::size_t context_;
  SampleOptions sampling_;
  std::optional<ChatTemplate> template_;
  std::optional<RunningBatch> batch_;
};

void run(const Options& options, const examples::Job& job) {
  if (!job.is_first()) return follow(job, [&] { return decoder_of(options, open_checkpoint(options.model), job); });
  Leader leader(job);
  Session session(options, job, leader);
  if (options.perplexity)
    session.print_perplexity(*options.perplexity);
  else if (options.batch)
    session.answer_lines(*options.batch);
  else if (options.prompt)
    session.answer(*options.prompt == "-" ? read_text("-", examples::longest_line) : *options.prompt);
  else
    session.converse();
  if (options.stats) session.print_statistics();
  leader.dismiss();
}

}  // namespace

int main(int argc, char** argv) {
  return examples::run_program("chat", usage, [&] {
    examples::with_ranks([&](const examples::Job& job) {
      const Options options = parse_options({argc, argv});
      if (options.help)
        std::cout << usage;
      else
        run(options, job);
    });
  });
}
