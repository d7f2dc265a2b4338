// The processes of a job, and what moves elements between them. No axis has a name here.
#pragma once

#include <axial/backend/cuda/space.hpp>
#include <axial/element/table.hpp>
#include <axial/shape/error.hpp>
#include <memory>
#include <vector>

namespace axial::dist {

/// The ranks disagree on what comes next, one of them has left, or MPI has failed.
class RankError : public Error {
 public:
  using Error::Error;
};

}  // namespace axial::dist

namespace axial::detail::ranks {

using Words = std::vector<std::int64_t>;

inline std::int64_t sum_of(const Words& counts) {
  std::int64_t total = 0;
  for (const std::int64_t count : counts) total += count;
  return total;
}

/// The collectives of one space, among a line of ranks. All of those have agreed on the call. Counts may be 0.
class Transport {
 public:
  virtual ~Transport() = default;

  /// `in` may be `out`. Neither sum takes 16-bit floats.
  virtual void sum(const char* operation, const void* in, void* out, std::int64_t count, kernels::Type type) = 0;
  /// Sums `in`, which has `counts` elements for one rank after another, and gives each rank its own.
  virtual void scatter_sum(const char* operation, const void* in, void* out, const Words& counts,
                           kernels::Type type) = 0;
  /// Puts the `bytes` of each rank's `in` one after another.
  virtual void gather(const char* operation, const void* in, void* out, const Words& bytes) = 0;
  virtual void broadcast(const char* operation, void* data, std::int64_t bytes, int root) = 0;

  /// Called before the destructor if a rank has failed, after which nothing may wait for another.
  virtual void abandon() noexcept {}
};

/// The transports of a line. That of `Cuda` is made by its first collective.
struct Link {
  std::unique_ptr<Transport> host;
  std::unique_ptr<Transport> device;
};

/// All ranks must make the same calls, in the same order.
class Job {
 public:
  Job(int rank, int size) : rank_(rank), size_(size) {}
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  virtual ~Job() = default;

  int rank() const { return rank_; }
  int size() const { return size_; }

  /// The words of each rank. Throws `RankError` if one has left.
  virtual std::vector<Words> exchange(const char* operation, const Words& own) = 0;

  /// For the `size` ranks that lie `stride` apart and include this one. The first call makes it.
  virtual Link& link(const char* operation, int stride, int size) = 0;

 private:
  int rank_;
  int size_;
};

/// The ranks that differ from this one only along one axis of a mesh.
struct Line {
  /// Null for a process alone.
  std::shared_ptr<Job> job;
  Signature name = nullptr;
  int size = 1;
  int stride = 1;

  int place_of(int job_rank) const { return job_rank / stride % size; }
  /// The first rank of the line that has `job_rank`.
  int first_of(int job_rank) const { return job_rank - place_of(job_rank) * stride; }
  int rank() const { return job ? place_of(job->rank()) : 0; }
  Link& link(const char* operation) const { return job->link(operation, stride, size); }
};

/// How the elements of a space travel.
template <class Space>
struct Wire {
  /// Words for a collective's description, which must be the same on all ranks.
  static std::string where(const char* /*operation*/, const Line& /*line*/) { return {}; }

  static Transport& of(const char* operation, const Line& line) {
    static_assert(SpaceTraits<Space>::is_host_addressable, "axial: MPI cannot reach this space's elements.");
    return *line.link(operation).host;
  }
};

/// NCCL, which is in the target axial::cuda.
template <>
struct Wire<Cuda> {
  static std::string where(const char* operation, const Line& line);
  static Transport& of(const char* operation, const Line& line);
};

}  // namespace axial::detail::ranks
