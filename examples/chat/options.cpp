#include "options.hpp"

#include <charconv>
#include <cmath>
#include <map>
#include <random>

namespace chat {

const char* const usage = R"(usage: ./dev chat [OPTION...] [PROMPT]

Prints the answer to PROMPT as it comes; "-" reads the prompt from standard input. Without a PROMPT, it holds a
conversation: each line of standard input is a message, and Ctrl-D ends it.

  --model DIR|FILE.gguf   a Llama, Mistral or Qwen2 model (default: SmolLM2-135M-Instruct, which is downloaded)
  --quantize q8_0|q4_0    quantise the weights as they are read
  --cache f32|f16         how keys and values are kept (default: f16 with --quantize or a GGUF file, and else f32)
  --cuda                  run the model on the GPU
  --ranks N               split the model over N processes, which MPI starts; with --cuda, each takes a GPU

  --temperature T         draw tokens at this temperature; 0 takes the likeliest one
  --top-p P               draw only from the likeliest tokens that have this probability together
  --top-k K               draw only from the K likeliest tokens; 0 sets no limit
  --repetition-penalty R  above 1, make the tokens that have occurred less likely
                          (these four default to the model's generation_config.json, and else to the likeliest token)
  --seed N                the seed of the draws (default: a new one for each run)
  --max-tokens N          end an answer after N tokens (default 1024)

  --system TEXT           the system prompt, in place of the model's own
  --raw                   continue the text as it is, without the chat template
  --batch FILE            answer each line of FILE, or of "-", with one line, in which \n stands for a line end
  --width N               there, answer up to N lines at once (default 8)
  --perplexity FILE       print the model's perplexity on the text in FILE
  --stats                 print the speed and the memory to standard error
)";

namespace {

using examples::Arguments;
using examples::UsageError;

bool take_text(Arguments& arguments, const std::string& name, std::optional<std::string>& value) {
  std::string text;
  if (!arguments.take(name, text)) return false;
  value = text;
  return true;
}

template <class T, class IsValid>
bool take_number(Arguments& arguments, const std::string& name, std::optional<T>& value, const std::string& wanted,
                 IsValid is_valid) {
  std::string text;
  if (!arguments.take(name, text)) return false;
  T number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || *end != '\0' || !std::isfinite(number) || !is_valid(number))
    throw UsageError(name + " needs " + wanted + ", not " + text);
  value = number;
  return true;
}

template <class T>
bool take_choice(Arguments& arguments, const std::string& name, std::optional<T>& value,
                 const std::map<std::string, T>& choices) {
  std::string text, known;
  if (!arguments.take(name, text)) return false;
  for (const auto& choice : choices) known += (known.empty() ? "" : " or ") + choice.first;
  if (choices.count(text) == 0) throw UsageError(name + " needs " + known + ", not " + text);
  value = choices.at(text);
  return true;
}

bool take_flag(const Arguments& arguments, const std::string& name, bool& flag) {
  if (arguments.is(name)) flag = true;
  return arguments.is(name);
}

bool take_option(Arguments& arguments, Options& options) {
  const auto is_positive = [](auto x) { return x > 0; };
  const auto is_not_negative = [](auto x) { return x >= 0; };
  return arguments.take("--model", options.model) || arguments.take("--width", options.width) ||
         take_text(arguments, "--batch", options.batch) || take_text(arguments, "--system", options.system) ||
         take_text(arguments, "--perplexity", options.perplexity) ||
         take_choice(arguments, "--quantize", options.format,
                     {{"q8_0", nn::WeightFormat::q8_0}, {"q4_0", nn::WeightFormat::q4_0}}) ||
         take_choice(arguments, "--cache", options.has_short_cache, {{"f32", false}, {"f16", true}}) ||
         take_number(arguments, "--temperature", options.temperature, "a number from 0 on", is_not_negative) ||
         take_number(arguments, "--top-p", options.top_p, "a number above 0 and up to 1",
                     [](double p) { return p > 0 && p <= 1; }) ||
         take_number(arguments, "--top-k", options.top_k, "a whole number from 0 on", is_not_negative) ||
         take_number(arguments, "--repetition-penalty", options.repetition_penalty, "a positive number", is_positive) ||
         take_number(arguments, "--seed", options.seed, "a whole number from 0 on", [](auto) { return true; }) ||
         take_number(arguments, "--max-tokens", options.most_tokens, "a positive number", is_positive) ||
         take_flag(arguments, "--cuda", options.cuda) || take_flag(arguments, "--raw", options.raw) ||
         take_flag(arguments, "--stats", options.stats) || take_flag(arguments, "--help", options.help) ||
         take_flag(arguments, "-h", options.help);
}

}  // namespace

Options parse_options(Arguments arguments) {
  Options options;
  while (arguments.next()) {
    if (!take_option(arguments, options))
      options.prompt = (options.prompt ? *options.prompt + ' ' : "") + arguments.file();
    if (options.help) return options;
  }
  const int tasks = (options.prompt ? 1 : 0) + (options.batch ? 1 : 0) + (options.perplexity ? 1 : 0);
  if (tasks > 1) throw UsageError("give only one of a prompt, --batch and --perplexity");
  if (options.raw && tasks == 0) throw UsageError("--raw needs a prompt or --batch");
  if (options.raw && options.system) throw UsageError("--raw takes no --system");
  if (options.model.empty()) throw UsageError("no model given");
  return options;
}

SampleOptions sampling_of(const Options& options, const Checkpoint& checkpoint) {
  SampleOptions sampling = checkpoint.generation.sampling;
  // Whoever limits the draws wants some.
  if (sampling.temperature == 0 && (options.top_p || options.top_k)) sampling.temperature = 1;
  sampling.temperature = options.temperature.value_or(sampling.temperature);
  sampling.top_p = options.top_p.value_or(sampling.top_p);
  sampling.top_k = options.top_k.value_or(sampling.top_k);
  sampling.seed = options.seed ? *options.seed : std::random_device()();
  return sampling;
}

DecoderOptions decoding_of(const Options& options, const Checkpoint& checkpoint) {
  DecoderOptions decoding;
  decoding.format = options.format;
  decoding.has_short_cache = options.has_short_cache.value_or(options.format || checkpoint.is_gguf);
  decoding.repetition_penalty = options.repetition_penalty.value_or(checkpoint.generation.repetition_penalty);
  return decoding;
}

}  // namespace chat
