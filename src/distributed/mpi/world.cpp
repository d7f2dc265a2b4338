#include <algorithm>
#include <array>
#include <axial/distributed/world.hpp>
#include <chrono>
#include <exception>
#include <list>
#include <map>
#include <thread>

#include "transport.hpp"

namespace axial::detail::ranks {
namespace {

/// What every exchange starts with, so that any two calls match: the number of words, and the first of them.
using Header = std::array<std::int64_t, 24>;
constexpr std::int64_t header_room = std::tuple_size_v<Header> - 1;

/// These stand in the place of the number when a rank ends its `World`.
constexpr std::int64_t has_ended = -1;
constexpr std::int64_t has_failed = -2;

bool mpi_has(int (*query)(int*)) {
  int answer = 0;
  query(&answer);
  return answer != 0;
}

void require_not_ended() {
  if (mpi_has(MPI_Finalized))
    fail<dist::RankError>("World",
                          {"MPI has ended, and cannot be started again. Keep one World for the whole program"});
}

/// Whether this call has started it.
bool start_mpi(int* argc, char*** argv) {
  require_not_ended();
  if (mpi_has(MPI_Initialized)) return false;
  int provided = 0;
  check_mpi("World", MPI_Init_thread(argc, argv, MPI_THREAD_SERIALIZED, &provided));
  return true;
}

MPI_Comm checked(MPI_Comm communicator) {
  require_not_ended();
  if (!mpi_has(MPI_Initialized)) fail<dist::RankError>("World", {"a communicator needs MPI_Init first"});
  if (communicator == MPI_COMM_NULL) fail<dist::RankError>("World", {"the communicator is MPI_COMM_NULL"});
  return communicator;
}

int ask(int (*query)(MPI_Comm, int*), MPI_Comm communicator) {
  int answer = 0;
  check_mpi("World", query(communicator, &answer));
  return answer;
}

/// `MPI_Wait` spins, also while another rank waits for its user. So a long wait sleeps, for a small share of its time.
void await(const char* operation, MPI_Request& request) {
  using namespace std::chrono_literals;
  const auto start = std::chrono::steady_clock::now();
  for (int is_done = 0;;) {
    check_mpi(operation, MPI_Test(&request, &is_done, MPI_STATUS_IGNORE));
    if (is_done != 0) return;
    const std::chrono::nanoseconds waited = std::chrono::steady_clock::now() - start;
    if (waited > 100ms) std::this_thread::sleep_for(std::min<std::chrono::nanoseconds>(waited / 256, 5ms));
  }
}

}  // namespace

class MpiJob : public Job {
 public:
  MpiJob(MPI_Comm given, bool ends_mpi)
      : Job(ask(MPI_Comm_rank, given), ask(MPI_Comm_size, given)), ends_mpi_(ends_mpi) {
    check_mpi("World", MPI_Comm_dup(given, &communicator_));
    MPI_Comm_set_errhandler(communicator_, MPI_ERRORS_RETURN);
    MPI_Comm host = MPI_COMM_NULL;
    check_mpi("World", MPI_Comm_split_type(communicator_, MPI_COMM_TYPE_SHARED, rank(), MPI_INFO_NULL, &host));
    local_rank = ask(MPI_Comm_rank, host);
    local_size = ask(MPI_Comm_size, host);
    MPI_Comm_free(&host);
  }

  std::vector<Words> exchange(const char* operation, const Words& own) override {
    require_running(operation);
    Header header{static_cast<std::int64_t>(own.size())};
    std::copy_n(own.begin(), std::min(header[0], header_room), header.begin() + 1);
    const std::vector<Header> headers = meet(operation, header);
    require_running(operation);
    std::vector<Words> all;
    for (const Header& other : headers) {
      if (other[0] == has_ended) {
        fail<dist::RankError>(operation, {"the ranks disagree on what comes next: rank ", rank(), " is at ", operation,
                                          ", and rank ", &other - headers.data(), " has ended its World"});
      }
      all.emplace_back(other.begin() + 1, other.begin() + 1 + std::min(other[0], header_room));
    }
    if (std::any_of(headers.begin(), headers.end(), [](const Header& other) { return other[0] > header_room; }))
      exchange_the_rest(operation, own, headers, all);
    return all;
  }

  Link& link(const char* operation, int stride, int count) override {
    require_running(operation);
    Link& found = links_[{stride, count}];
    if (!found.host) {
      const int place = rank() / stride % count;
      MPI_Comm line = MPI_COMM_NULL;
      check_mpi(operation, MPI_Comm_split(communicator_, rank() - place * stride, place, &line));
      found.host = mpi_transport(line);
    }
    return found;
  }

  void end(bool is_failing) noexcept {
    const bool can_speak = !mpi_has(MPI_Finalized) && failed_rank_ < 0;
    if (can_speak && is_failing) announce_failure();
    const bool is_orderly = can_speak && !is_failing && wait_for_all();
    has_ended_ = true;
    for (auto& [line, link] : links_) {
      if (!is_orderly && link.device) link.device->abandon();
      if (!is_orderly && link.host) link.host->abandon();
    }
    links_.clear();
    if (!is_orderly) return;
    MPI_Comm_free(&communicator_);
    if (ends_mpi_) MPI_Finalize();
  }

  int local_rank = 0;
  int local_size = 1;

 private:
  void require_running(const char* operation) const {
    if (has_ended_) fail<dist::RankError>(operation, {"the World of this mesh has ended"});
    if (failed_rank_ >= 0)
      fail<dist::RankError>(operation, {"an exception has ended the World of rank ", failed_rank_});
  }

  /// It does not block in MPI's sense, as only such a call matches that of `announce_failure`.
  std::vector<Header> meet(const char* operation, const Header& own) {
    std::vector<Header> all(static_cast<std::size_t>(size()));
    MPI_Request request = MPI_REQUEST_NULL;
    check_mpi(operation, start_meeting(own, all.data(), request));
    await(operation, request);
    for (int other = size() - 1; other >= 0; --other) {
      if (all[other][0] == has_failed) failed_rank_ = other;
    }
    return all;
  }

  int start_meeting(const Header& own, Header* all, MPI_Request& request) {
    return MPI_Iallgather(own.data(), sizeof(Header), MPI_BYTE, all, sizeof(Header), MPI_BYTE, communicator_, &request);
  }

  void exchange_the_rest(const char* operation, const Words& own, const std::vector<Header>& headers,
                         std::vector<Words>& all) {
    Words bytes;
    for (const Header& header : headers)
      bytes.push_back(std::max(header[0] - header_room, std::int64_t{0}) * std::int64_t{sizeof(std::int64_t)});
    Words rest(static_cast<std::size_t>(sum_of(bytes)) / sizeof(std::int64_t));
    link(operation, 1, size()).host->gather(operation, own.data() + all[rank()].size(), rest.data(), bytes);
    auto next = rest.begin();
    for (std::size_t other = 0; other < all.size(); ++other) {
      const auto last = next + bytes[other] / std::int64_t{sizeof(std::int64_t)};
      all[other].insert(all[other].end(), next, last);
      next = last;
    }
  }

  /// The others may be busy for long, and this rank has an error to report. So it does not wait, and MPI keeps the
  /// buffers.
  void announce_failure() noexcept {
    try {
      static auto& kept = *new std::list<std::vector<Header>>;
      std::vector<Header>& headers = kept.emplace_back(size() + 1, Header{has_failed});
      MPI_Request request = MPI_REQUEST_NULL;
      int is_done = 0;
      if (start_meeting(headers.back(), headers.data(), request) == MPI_SUCCESS)
        MPI_Test(&request, &is_done, MPI_STATUS_IGNORE);
    } catch (const std::bad_alloc&) {
      MPI_Abort(communicator_, 1);
    }
  }

  /// Whether all have come to their end. Until then, each collective of another rank throws.
  bool wait_for_all() noexcept {
    try {
      while (failed_rank_ < 0) {
        const std::vector<Header> all = meet("World", Header{has_ended});
        if (std::all_of(all.begin(), all.end(), [](const Header& other) { return other[0] == has_ended; })) return true;
      }
      return false;
    } catch (const std::exception&) {
      return false;
    }
  }

  MPI_Comm communicator_ = MPI_COMM_NULL;
  bool ends_mpi_;
  bool has_ended_ = false;
  int failed_rank_ = -1;
  /// By stride and size.
  std::map<std::pair<int, int>, Link> links_;
};

}  // namespace axial::detail::ranks

namespace axial::dist {

using detail::ranks::MpiJob;

World::World(std::shared_ptr<MpiJob> job)
    : local_rank_(job->local_rank), local_size_(job->local_size), exceptions_(std::uncaught_exceptions()) {
  job_ = std::move(job);
}

World::World(int& argc, char**& argv)
    : World(std::make_shared<MpiJob>(MPI_COMM_WORLD, detail::ranks::start_mpi(&argc, &argv))) {}

World::World() : World(std::make_shared<MpiJob>(MPI_COMM_WORLD, detail::ranks::start_mpi(nullptr, nullptr))) {}

template <class Communicator>
World::World(Communicator communicator)
    : World(std::make_shared<MpiJob>(detail::ranks::checked(communicator), false)) {}

template World::World(MPI_Comm communicator);

World::~World() { static_cast<MpiJob&>(*job_).end(std::uncaught_exceptions() > exceptions_); }

}  // namespace axial::dist
