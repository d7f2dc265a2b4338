#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>
#include <strings.h>

#include <axial/backend/host/space.hpp>
#include <cstdlib>
#include <iostream>

int main(int argc, char** argv) {
  // CTest asks for each instruction set in turn.
  const char* wanted = std::getenv("AXIAL_CPU_TARGET");
  if (wanted && strcasecmp(wanted, axial::cpu_target()) != 0) {
    std::cout << "skipped: this processor has no " << wanted << '\n';
    return 77;
  }
  return doctest::Context(argc, argv).run();
}
