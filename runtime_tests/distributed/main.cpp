#define DOCTEST_CONFIG_IMPLEMENT
#include "ranks.hpp"

namespace {

const dist::World* the_world = nullptr;

}  // namespace

const dist::World& world() { return *the_world; }

int main(int argc, char** argv) {
  if (argc == 3 && argv[1] == std::string("--ending")) return run_ending(argv[2], argc, argv);
  const dist::World started(argc, argv);
  the_world = &started;
  doctest::Context context(argc, argv);
  context.setOption("minimal", started.rank() > 0);
  const int status = context.run();
  the_world = nullptr;
  return status;
}
