// Times Axial and its peers in turns, so that all meet the same noise.
#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <vector>

namespace bench {

/// One way to do a case's work. Of several with one name, the fastest stands for it.
struct Side {
  std::string name;
  /// The seconds that so many runs take.
  std::function<double(int runs)> time;
};

/// Axial's speed over that of `side` should be at least `speed`. The side "best" is the fastest peer.
struct Target {
  std::string side;
  double speed;
};

struct Case {
  std::string name;
  /// Gives the sides for a number of threads, Axial's first. It throws unless all their results are right.
  std::function<std::vector<Side>(int threads)> prepare;
  std::vector<Target> targets;
  /// What two threads should gain; 0 for no target, and below 0 for a case without threads.
  double gain = 0;
};

using Cases = std::vector<Case>;

/// Keeps the compiler from dropping the work that made `result`.
template <class T>
void use(const T& result) {
  asm volatile("" : : "r"(&result) : "memory");
}

template <class Work>
Side side(std::string name, Work work) {
  return {std::move(name), [work](int runs) {
            const auto start = std::chrono::steady_clock::now();
            for (int run = 0; run < runs; ++run) work();
            return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
          }};
}

/// Throws unless the two agree within `tolerance`.
void check(const std::string& side, const std::vector<float>& found, const std::vector<float>& expected,
           double tolerance);

/// Prints a table of the cases whose name, with "; 1" or "; 2" for the threads after it, matches the regular
/// expression. Tells whether all of them ran.
bool measure_matching(const Cases& cases, const std::string& pattern);

void add_kernels(Cases& cases);
void add_windows(Cases& cases);
void add_lists(Cases& cases);
void add_experts(Cases& cases);
void add_optimizers(Cases& cases);
void add_gradients(Cases& cases);
void add_ctc(Cases& cases);
/// `models` has a folder for each.
void add_models(Cases& cases, const std::string& models);
void add_resnet(Cases& cases, const std::string& models);

}  // namespace bench
