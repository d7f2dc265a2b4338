// The processes that mpirun has started. This alone needs the target axial::distributed.
#pragma once

#include <axial/distributed/job.hpp>

namespace axial::detail::ranks {

class MpiJob;
struct MeshAccess;

}  // namespace axial::detail::ranks

namespace axial::dist {

/// All ranks make one, and end it, together. One thread at a time may call its collectives.
///
/// If an exception ends it, the other ranks throw `RankError` from their next collective, and MPI is left running. So
/// mpirun ends the job when this process exits.
class World {
 public:
  /// Starts MPI, unless the program has. Then it ends MPI too, which cannot be started twice.
  World(int& argc, char**& argv);
  World();

  /// The ranks of an `MPI_Comm`. It works on a duplicate, and so disturbs no message of the program.
  template <class Communicator>
  explicit World(Communicator communicator);

  World(const World&) = delete;
  World& operator=(const World&) = delete;
  /// Waits for the other ranks. One that is in a collective throws `RankError`.
  ~World();

  int rank() const { return job_->rank(); }
  int size() const { return job_->size(); }

  /// The same two among the ranks on this host, for choosing a GPU or a number of threads.
  int local_rank() const { return local_rank_; }
  int local_size() const { return local_size_; }

 private:
  friend struct detail::ranks::MeshAccess;

  explicit World(std::shared_ptr<detail::ranks::MpiJob> job);

  std::shared_ptr<detail::ranks::Job> job_;
  int local_rank_;
  int local_size_;
  int exceptions_;
};

}  // namespace axial::dist
