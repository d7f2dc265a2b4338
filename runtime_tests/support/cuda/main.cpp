#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <axial/backend/cuda/scope.hpp>
#include <iostream>

int main(int argc, char** argv) {
  if (axial::cuda_device_count() == 0 && std::string(argv[argc - 1]) != "--no-skip") {
    std::cout << "skipped: there is no GPU\n";
    return 77;
  }
  return doctest::Context(argc, argv).run();
}
