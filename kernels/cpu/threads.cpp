#include "threads.hpp"

#include <omp.h>

#include <algorithm>
#include <atomic>
#include <axial/backend/host/kernels.hpp>
#include <exception>
#include <mutex>
#include <new>
#include <utility>

#include "memory.hpp"

namespace axial::detail::kernels::cpu {
namespace {

// Waking the team costs as much as about 10 microseconds of work, and more for a large team.
constexpr double cost_of_waking = 1 << 16;
constexpr double cost_per_member = 1 << 12;
// Once it is awake, this much is worth another thread.
constexpr double cost_per_thread = 1 << 14;

thread_local int own_limit = 0;

/// The same for every job, as libgomp ends and starts threads whenever the size changes. A team waits for its last
/// member, so it has no more than can run at once.
int team_size() {
  static thread_local const int processors = omp_get_num_procs();
  return std::min(thread_limit(), processors);
}

/// The tasks that one thread starts with. From job to job it then gets the same part of a tensor, which its cache
/// holds.
struct alignas(64) Share {
  std::atomic<std::int64_t> next;
  std::int64_t end;
};

}  // namespace

int thread_limit() { return own_limit > 0 ? std::min(own_limit, omp_get_max_threads()) : omp_get_max_threads(); }

int exchange_thread_limit(int limit) { return std::exchange(own_limit, limit); }

int threads_for(double cost) {
  if (cost < 2 * cost_of_waking || omp_in_parallel() != 0) return 1;
  if (cost < cost_of_waking + cost_per_member * team_size()) return 1;
  return static_cast<int>(std::min<double>(thread_limit(), cost / cost_per_thread));
}

void run_tasks(int threads, std::int64_t count, void (*task)(const void*, std::int64_t), const void* context) {
  const int team = team_size();
  const int workers = std::min(threads, team);
  const Scratch<Share> shares(workers);
  for (int i = 0; i < workers; ++i) new (&shares[i]) Share{{count * i / workers}, count * (i + 1) / workers};
  std::mutex mutex;
  std::exception_ptr failure;
  std::int64_t failed_task = count;
  const auto attempt = [&](std::int64_t i) {
    try {
      task(context, i);
    } catch (...) {
      const std::lock_guard<std::mutex> lock(mutex);
      if (i < failed_task) {
        failed_task = i;
        failure = std::current_exception();
      }
    }
  };
#pragma omp parallel num_threads(team)
  {
    // A thread that has finished its own share helps with the others.
    const int own = omp_get_thread_num();
    for (int turn = 0; own < workers && turn < workers; ++turn) {
      Share& share = shares[(own + turn) % workers];
      while (share.next.load(std::memory_order_relaxed) < share.end) {
        const std::int64_t i = share.next.fetch_add(1, std::memory_order_relaxed);
        if (i < share.end) attempt(i);
      }
    }
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace axial::detail::kernels::cpu
