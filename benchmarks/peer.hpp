#pragma once

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <sstream>
#include <vector>

namespace bench {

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

}  // namespace bench
