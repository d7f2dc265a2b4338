// For tests that run on the emulator alone.
#pragma once

#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>

#include "compare.cuh"
#include "emulator.hpp"

/// Whether `work` returns true in a process of its own, where it may crash, and change the emulator's settings.
template <class Work>
bool succeeds(Work work) {
  const pid_t child = fork();
  if (child == 0) {
    const ThreadLimit limit{1};
    _exit(std::freopen("/dev/null", "w", stderr) && message_of<Error>([&] { _exit(work() ? 0 : 1); }).empty() ? 0 : 1);
  }
  int status = 0;
  REQUIRE(waitpid(child, &status, 0) == child);
  return status == 0;
}

/// What `work` asks of CUDA.
template <class Work>
emulator::Record record_of(Work work) {
  cuda_synchronize();
  emulator::record() = {};
  work();
  return emulator::record();
}

/// All that a GPU would have to start: kernels, graphs, copies on the device, and the libraries' calls.
inline int all_launches(const emulator::Record& record) {
  return record.launches + record.copies + record.products + record.convolutions;
}

/// Turns one of the emulator's settings on while it lives.
class Emulating {
 public:
  explicit Emulating(bool emulator::Settings::*setting) : setting_(setting) {
    cuda_synchronize();
    emulator::settings().*setting_ = true;
  }
  Emulating(const Emulating&) = delete;
  Emulating& operator=(const Emulating&) = delete;
  ~Emulating() { emulator::settings().*setting_ = false; }

 private:
  bool emulator::Settings::*setting_;
};
