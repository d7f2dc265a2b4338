#include "python.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <iterator>
#include <sstream>

namespace bench {
namespace {

/// A child process that answers each line with a line.
class Child {
 public:
  explicit Child(std::vector<std::string> command) {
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
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() {
    (void)std::fclose(requests_);
    (void)std::fclose(answers_);
    if (child_ != 0) waitpid(child_, nullptr, 0);
  }

  std::string ask(const std::string& request) {
    (void)std::fprintf(requests_, "%s\n", request.c_str());
    (void)std::fflush(requests_);
    std::string answer;
    for (int c = std::fgetc(answers_); c != '\n'; c = std::fgetc(answers_)) {
      if (c == EOF) throw std::runtime_error("the peers in Python have stopped");
      answer += static_cast<char>(c);
    }
    return answer;
  }

 private:
  pid_t child_ = 0;
  std::FILE* requests_;
  std::FILE* answers_;
};

}  // namespace

std::vector<std::string>& python_command() {
  static std::vector<std::string> command;
  return command;
}

void add_python_sides(std::vector<Side>& sides, int threads, const std::string& request,
                      const std::vector<float>& expected, double tolerance) {
  if (python_command().empty()) return;
  static Child child(python_command());
  std::istringstream names(child.ask("prepare\t" + std::to_string(threads) + '\t' + request));
  int count = 0;
  for (std::string name; std::getline(names, name, '\t');) {
    const std::string which = std::to_string(count++);
    if (!expected.empty()) {
      std::istringstream numbers(child.ask("result\t" + which));
      check(name, {std::istream_iterator<float>(numbers), {}}, expected, tolerance);
    }
    sides.push_back(
        {name, [which](int runs) { return std::stod(child.ask("time\t" + which + '\t' + std::to_string(runs))); }});
  }
}

}  // namespace bench
