// MiniLM against PyTorch, which runs in a child process and takes turns with us.
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmath>
#include <csignal>
#include <cstdio>
#include <minilm/encoder.hpp>
#include <sstream>

#include "compare.hpp"

namespace bench {
namespace {

/// A child process that answers each line with a line.
class Peer {
 public:
  explicit Peer(std::vector<std::string> command) {
    int down[2];
    int up[2];
    if (pipe(down) != 0 || pipe(up) != 0) throw std::runtime_error("cannot make a pipe");
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, down[0], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, up[1], STDOUT_FILENO);
    posix_spawn_file_actions_addclose(&actions, down[1]);
    std::vector<char*> arguments(command.size() + 1);
    std::transform(command.begin(), command.end(), arguments.begin(), [](std::string& word) { return word.data(); });
    if (posix_spawnp(&child_, arguments[0], &actions, nullptr, arguments.data(), environ) != 0) child_ = 0;
    posix_spawn_file_actions_destroy(&actions);
    close(down[0]);
    close(up[1]);
    requests_ = fdopen(down[1], "w");
    answers_ = fdopen(up[0], "r");
    (void)std::signal(SIGPIPE, SIG_IGN);
  }
  Peer(const Peer&) = delete;
  Peer& operator=(const Peer&) = delete;
  ~Peer() {
    (void)std::fclose(requests_);
    (void)std::fclose(answers_);
    if (child_ != 0) waitpid(child_, nullptr, 0);
  }

  /// The numbers in the answer; none if the child has died.
  std::vector<double> ask(const std::string& request) {
    (void)std::fprintf(requests_, "%s\n", request.c_str());
    (void)std::fflush(requests_);
    std::stringstream answer;
    for (int c = std::fgetc(answers_); c != '\n' && c != EOF; c = std::fgetc(answers_))
      answer.put(static_cast<char>(c));
    std::vector<double> numbers;
    for (double number = 0; answer >> number;) numbers.push_back(number);
    return numbers;
  }

 private:
  pid_t child_ = 0;
  std::FILE* requests_;
  std::FILE* answers_;
};

/// `count` lines whose lengths are spread evenly from `shortest` to `longest`, in no order.
std::vector<std::vector<int>> make_lines(int count, int shortest, int longest) {
  std::vector<std::vector<int>> lines;
  for (int i = 0; i < count; ++i) {
    auto& line = lines.emplace_back(shortest + i * 13 % count * (longest - shortest) / std::max(count - 1, 1));
    for (std::size_t t = 0; t < line.size(); ++t) line[t] = 1000 + (i * 7919 + static_cast<int>(t) * 104729) % 29000;
  }
  return lines;
}

void run_case(benchmark::State& state, const std::vector<std::string>& command,
              const std::vector<std::vector<int>>& lines) {
  const auto model = minilm::host_encoder(command.back() + "/model.safetensors");
  const auto ids = minilm::make_batch(lines);
  Peer peer(command);
  std::string request = "embed ";
  for (const auto& line : lines) {
    for (const int id : line) request += std::to_string(id) + ' ';
    request += ';';
  }
  const std::vector<double> expected = peer.ask(request);
  const std::vector<float> found = to_vector(model(ids));
  if (expected.size() != found.size()) return give_up(state, "PyTorch did not run");
  for (std::size_t i = 0; i < found.size(); ++i) {
    if (!(std::abs(found[i] - expected[i]) < 1e-4)) return give_up(state, "wrong result");
  }
  compare_timed(
      state, "PyTorch", [&] { return seconds_of([&] { benchmark::DoNotOptimize(model(ids).data()); }); },
      [&] { return peer.ask("time").at(0); });
}

}  // namespace

void register_minilm(const std::string& model, const std::string& python, const std::string& script) {
  const std::vector<std::string> command{python, script, model};
  benchmark::RegisterBenchmark("MiniLM, 32 lines of 8 to 128 tokens", run_case, command, make_lines(32, 8, 128))
      ->Iterations(7);
  benchmark::RegisterBenchmark("MiniLM, 1 line of 16 tokens", run_case, command, make_lines(1, 16, 16))
      ->Iterations(101);
}

}  // namespace bench
