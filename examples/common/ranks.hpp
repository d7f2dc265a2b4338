// The processes that run an example program together.
#pragma once

#include <unistd.h>

#include <axial/distributed/mesh.hpp>
#include <cstdlib>
#include <cstring>
#include <functional>

namespace examples {

struct Ranks : axial::Dynamic {};

/// By default, this process alone.
struct Job {
  axial::dist::Mesh<Ranks> mesh;
  /// Among the ranks on this host.
  int local_rank = 0;

  /// The rank that prints, reads standard input and writes files.
  bool is_first() const { return mesh.rank() == 0; }
};

/// Runs `work`: alone in a program that links ranks/alone.cpp, and on all ranks of mpirun with ranks/mpi.cpp.
///
/// There the ranks of a host share its cores, unless OMP_NUM_THREADS is set, and only the first one's `std::cout` and
/// `std::cerr` lead anywhere. If `work` throws on any rank, the first one throws the cause, and the others return.
void with_ranks(const std::function<void(const Job&)>& work);

/// Whether the user's standard stream with that `descriptor` is a terminal. mpirun stands between a rank and those, so
/// ./dev lists them in AXIAL_TERMINALS.
inline bool is_terminal(int descriptor) {
  const char* listed = std::getenv("AXIAL_TERMINALS");
  return listed != nullptr ? std::strchr(listed, '0' + descriptor) != nullptr : isatty(descriptor) != 0;
}

}  // namespace examples
