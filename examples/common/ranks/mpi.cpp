// Runs a program on the ranks that mpirun has started, and gives one account of a failure.
#include <sched.h>

#include <axial/backend/host/space.hpp>
#include <axial/distributed/collectives.hpp>
#include <future>
#include <iostream>
#include <optional>

#include "common/ranks.hpp"

namespace examples {
namespace {

using axial::dist::World;

/// Those of the process that started the ranks, which may have bound each to fewer.
int cores_of_host() {
  cpu_set_t cores;
  if (sched_getaffinity(getppid(), sizeof cores, &cores) == 0) return CPU_COUNT(&cores);
  return static_cast<int>(std::thread::hardware_concurrency());
}

void silence_streams() {
  struct Nowhere : std::streambuf {
    int overflow(int /*character*/) override { return 0; }
  };
  // The streams are flushed after all static objects are gone.
  static auto* const nowhere = new Nowhere;
  std::cout.rdbuf(nowhere);
  std::cerr.rdbuf(nowhere);
}

/// How a rank's work has ended. The failure of one gives the others a `RankError`, which is only its echo.
struct Outcome {
  std::exception_ptr error;
  std::string cause, echo;
};

Outcome attempt(const std::function<void(const Job&)>& work, const World& world) {
  try {
    std::optional<axial::ThreadLimit> limit;
    if (std::getenv("OMP_NUM_THREADS") == nullptr) limit.emplace(std::max(1, cores_of_host() / world.local_size()));
    work({axial::dist::Mesh<Ranks>(world), world.local_rank()});
    return {};
  } catch (const axial::dist::RankError& error) {
    return {std::current_exception(), "", error.what()};
  } catch (const std::bad_alloc&) {
    return {std::current_exception(), "out of memory", ""};
  } catch (const std::exception& error) {
    return {std::current_exception(), error.what(), ""};
  }
}

/// Unless it is gone by then, it prints its last words and exits, at which mpirun ends the other ranks.
class Deadline {
 public:
  Deadline(std::chrono::seconds time, const std::string& last_words)
      : watch_(std::async(std::launch::async, [time, last_words, is_met = met_.get_future()] {
          if (is_met.wait_for(time) == std::future_status::ready) return;
          (void)std::fputs(last_words.c_str(), stderr);
          std::_Exit(1);
        })) {}
  Deadline(const Deadline&) = delete;
  Deadline& operator=(const Deadline&) = delete;
  ~Deadline() { met_.set_value(); }

 private:
  std::promise<void> met_;
  std::future<void> watch_;
};

std::string on_rank(int rank, const std::string& text) { return "rank " + std::to_string(rank) + ": " + text; }

/// The error of the first rank that has a cause, or else an echo. It is null if all have succeeded.
std::exception_ptr first_error(const World& world, const Outcome& own) {
  const axial::dist::Mesh<Ranks> mesh(world);
  for (const std::string& text : {own.cause, own.echo}) {
    for (int rank = 0; rank < mesh.size(); ++rank) {
      const std::string told = broadcast(mesh, text, rank);
      if (!told.empty())
        return rank == 0 ? own.error : std::make_exception_ptr(std::runtime_error(on_rank(rank, told)));
    }
  }
  return own.error;
}

}  // namespace

void with_ranks(const std::function<void(const Job&)>& work) {
  std::exception_ptr error;
  {
    const World world;
    if (world.rank() > 0) silence_streams();
    Outcome outcome;
    std::optional<Deadline> deadline;
    {
      // Its end waits for all ranks, and stops those that are at a collective. The outer one is then still in order.
      const World working;
      outcome = attempt(work, working);
      // But one may wait for input, or in the middle of a collective.
      if (outcome.error)
        deadline.emplace(std::chrono::seconds(10), on_rank(world.rank(), outcome.cause + outcome.echo) + '\n');
    }
    error = first_error(world, outcome);
    if (world.rank() > 0) return;
  }
  if (error) std::rethrow_exception(error);
}

}  // namespace examples
