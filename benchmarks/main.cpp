// The benchmarks of the kernels, and of the models that have PyTorch as a peer.
#include <iostream>

#include "compare.hpp"
#include "python.hpp"

int main(int argc, char** argv) try {
  if (argc != 2 && argc != 5) throw std::runtime_error("usage: bench REGEX [PYTHON PEER_SCRIPT MODELS_DIR]");
  bench::Cases cases;
  bench::add_kernels(cases);
  bench::add_windows(cases);
  bench::add_lists(cases);
  bench::add_experts(cases);
  bench::add_optimizers(cases);
  bench::add_gradients(cases);
  bench::add_ctc(cases);
  if (argc == 5) {
    bench::python_command() = {argv[2], "-B", argv[3]};
    bench::add_models(cases, argv[4]);
    bench::add_resnet(cases, argv[4]);
  }
  return bench::measure_matching(cases, argv[1]) ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "bench: " << error.what() << '\n';
  return 2;
}
