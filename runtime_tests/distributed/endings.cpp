// Ways in which a job ends, for endings_test.py. In each, rank 1 is the one that misbehaves.
#include <mpi.h>

#include <csignal>
#include <iostream>

#include "ranks.hpp"

namespace {

void reduce_for_ever(const dist::World& ranks, const std::function<void()>& misbehave) {
  const Mesh<Ranks> all(ranks);
  for (int step = 0;; ++step) {
    if (ranks.rank() == 1 && step == 3) return misbehave();
    (void)all_reduce(all, ones(rows(1000)));
  }
}

/// The program starts MPI, and gives Axial only its even or odd ranks.
void use_own_communicator(int& argc, char**& argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &half);
  std::optional<Mesh<Ranks>> kept;
  {
    const dist::World ranks(half);
    kept.emplace(ranks);
    std::cout << "sum " + std::to_string(item(all_reduce(*kept, full<int>(Shape<>{}, rank)))) + '\n';
  }
  std::cout << message_of<dist::RankError>([&] { dist::barrier(*kept); }) + '\n';
  { const dist::World again(argc, argv); }
  MPI_Finalize();
  std::cout << message_of<dist::RankError>([] { const dist::World late; }) + '\n';
}

/// The program ends MPI even after an exception, and so would wait for a rank that waits for it.
void throw_and_finalize(int& argc, char**& argv) {
  MPI_Init(&argc, &argv);
  std::cout << message_of<std::runtime_error>([] {
                 reduce_for_ever(dist::World(), [] { throw std::runtime_error("out of disk"); });
               }) + '\n';
  MPI_Finalize();
}

}  // namespace

int run_ending(const std::string& name, int& argc, char**& argv) {
  try {
    if (name == "communicator") use_own_communicator(argc, argv);
    if (name == "finalize") throw_and_finalize(argc, argv);
    if (name == "exception") reduce_for_ever({argc, argv}, [] { throw std::runtime_error("out of disk"); });
    if (name == "return") reduce_for_ever({argc, argv}, [] {});
    if (name == "death") reduce_for_ever({argc, argv}, [] { (void)std::raise(SIGKILL); });
    return 0;
  } catch (const std::exception& error) {
    std::cout << error.what() + std::string("\n") << std::flush;
    return 1;
  }
}
