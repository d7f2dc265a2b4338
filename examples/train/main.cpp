// The program behind `./dev train`.
#include <csignal>

#include "commands.hpp"
#include "common/arguments.hpp"

namespace {

using examples::UsageError;

constexpr const char* usage = R"(usage: ./dev train [OPTION...]
       ./dev train [OPTION...] --say WORD...
       ./dev train [OPTION...] --evaluate

Trains a transformer to pronounce words, in about ten minutes on two cores. It ends with a plot of the loss, and the
error rates on a held-out tenth of the words. Ctrl-C saves a checkpoint.

  --say WORD...      print the phonemes that the checkpoint's model gives each WORD
  --evaluate         print the error rates of the checkpoint's model
  --resume           continue the checkpoint's run, with its steps and seed
  --overwrite        start a new run in the place of the checkpoint's
  --out DIR          keep the checkpoint and the plot in DIR (default build/train)
  --dictionary FILE  learn from FILE, with lines such as "tomato T AH M EY T OW" (default CMUdict)
  --steps N          train for N steps
  --seed N           the seed of the first weights and of the order of the words (default 1)
  --stop-after N     save and stop after step N, as for Ctrl-C
  --save-every N     save a checkpoint every N steps (default 250)
  --threads N        use at most N threads, which changes no result
  --ranks N          split each batch over N processes, which share the cores; docs/hosts.md has several hosts
  --cuda             run on the GPU, or with --ranks on one for each
)";

struct Request : train::Options {
  std::vector<std::string> words;
  bool help = false;
  bool says = false;
  bool evaluates = false;
};

void check(const Request& request) {
  if (request.says + request.evaluates + request.resumes + request.overwrites > 1)
    throw UsageError("give only one of --say, --evaluate, --resume and --overwrite");
  if ((request.says || request.evaluates) && (request.steps || request.seed || request.stop_after != SIZE_MAX))
    throw UsageError("--say and --evaluate do not train, so they take no --steps, --seed or --stop-after");
  if (request.says && request.words.empty()) throw UsageError("--say needs a word");
  if (!request.says && !request.words.empty())
    throw UsageError("put --say before " + request.words[0] + " to pronounce it, or --dictionary to learn from it");
  if (request.steps > INT32_MAX) throw UsageError("--steps takes at most " + std::to_string(INT32_MAX));
  if (request.out.empty()) throw UsageError("--out needs a folder");
  if (request.dictionary.empty() && !request.says) throw UsageError("--dictionary needs a file");
}

Request parse_request(examples::Arguments arguments) {
  Request request;
  while (!request.help && arguments.next()) {
    if (arguments.take("--dictionary", request.dictionary) || arguments.take("--out", request.out) ||
        arguments.take("--stop-after", request.stop_after, 0) || arguments.take("--save-every", request.save_every) ||
        arguments.take("--threads", request.threads))
      continue;
    if (std::size_t number = 0; arguments.take("--steps", number))
      request.steps = number;
    else if (arguments.take("--seed", number, 0))
      request.seed = number;
    else if (arguments.is("--help") || arguments.is("-h"))
      request.help = true;
    else if (arguments.is("--say"))
      request.says = true;
    else if (arguments.is("--evaluate"))
      request.evaluates = true;
    else if (arguments.is("--resume"))
      request.resumes = true;
    else if (arguments.is("--overwrite"))
      request.overwrites = true;
    else if (arguments.is("--cuda"))
      request.make_learner = train::cuda_learner;
    else
      request.words.push_back(arguments.file());
  }
  if (!request.help) check(request);
  return request;
}

}  // namespace

int main(int argc, char** argv) {
  return examples::run_program("train", usage, [&] {
    int signal = 0;
    examples::with_ranks([&](const examples::Job& job) {
      Request request = parse_request({argc, argv});
      request.job = job;
      if (request.help)
        std::cout << usage;
      else if (request.says)
        train::say(request, request.words);
      else if (request.evaluates)
        train::evaluate(request);
      else
        signal = train::run_training(request);
    });
    if (signal != 0) (void)std::raise(signal);  // A shell's loop then stops too.
  });
}
