// Runs the cases whose name, with "; 1" or "; 2" for the threads after it, matches.
#include <iostream>
#include <regex>
#include <utility>

#include "compare.hpp"
#include "python.hpp"

int main(int argc, char** argv) try {
  if (argc != 2 && argc != 5) throw std::runtime_error("usage: bench REGEX [PYTHON PEER_SCRIPT MODELS_DIR]");
  const std::regex filter(argv[1], std::regex::icase);
  bench::Cases cases;
  bench::add_kernels(cases);
  bench::add_windows(cases);
  bench::add_lists(cases);
  bench::add_experts(cases);
  if (argc == 5) {
    bench::python_command() = {argv[2], "-B", argv[3]};
    bench::add_models(cases, argv[4]);
    bench::add_resnet(cases, argv[4]);
  }
  int status = 0;
  bool has_head = false;
  for (const bench::Case& work : cases) {
    for (int threads = 1; threads <= (work.gain < 0 ? 1 : 2); ++threads) {
      if (!std::regex_search(work.name + "; " + std::to_string(threads), filter)) continue;
      if (!std::exchange(has_head, true)) bench::print_head();
      try {
        bench::measure(work, threads);
      } catch (const std::exception& error) {
        std::cerr << "bench: " << work.name << ": " << error.what() << '\n';
        status = 1;
      }
    }
  }
  return status;
} catch (const std::exception& error) {
  std::cerr << "bench: " << error.what() << '\n';
  return 2;
}
