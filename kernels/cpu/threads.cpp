#include "threads.hpp"

#include <omp.h>

#include <algorithm>
#include <axial/backend/host/kernels.hpp>
#include <exception>
#include <mutex>
#include <utility>

namespace axial::detail::kernels::cpu {
namespace {

// About 10 microseconds of work, which is what waking a thread costs.
constexpr double cost_per_thread = 1 << 16;

thread_local int own_limit = 0;

}  // namespace

int thread_limit() { return own_limit > 0 ? std::min(own_limit, omp_get_max_threads()) : omp_get_max_threads(); }

int exchange_thread_limit(int limit) { return std::exchange(own_limit, limit); }

int threads_for(double cost) {
  if (cost < 2 * cost_per_thread || omp_in_parallel() != 0) return 1;
  return static_cast<int>(std::min<double>(thread_limit(), cost / cost_per_thread));
}

void run_tasks(int threads, std::int64_t count, void (*task)(const void*, std::int64_t), const void* context) {
  std::mutex mutex;
  std::exception_ptr failure;
  std::int64_t failed_task = count;
#pragma omp parallel for num_threads(threads) schedule(dynamic)
  for (std::int64_t i = 0; i < count; ++i) {
    try {
      task(context, i);
    } catch (...) {
      const std::lock_guard<std::mutex> lock(mutex);
      if (i < failed_task) {
        failed_task = i;
        failure = std::current_exception();
      }
    }
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace axial::detail::kernels::cpu
