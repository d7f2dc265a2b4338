// The team of threads that the CPU kernels use.
#pragma once

#include <cstdint>

namespace axial::detail::kernels::cpu {

/// How many threads are worth waking for a job of `cost`, in units of one element copied. Inside a parallel region, 1.
int threads_for(double cost);

void run_tasks(int threads, std::int64_t count, void (*task)(const void*, std::int64_t), const void* context);

/// Calls `task(i)` for each `i` below `count`, in any order. If tasks throw, the exception of the first one gets out.
template <class Task>
void parallel_for(int threads, std::int64_t count, const Task& task) {
  if (threads <= 1 || count <= 1) {
    for (std::int64_t i = 0; i < count; ++i) task(i);
    return;
  }
  run_tasks(
      threads, count, [](const void* context, std::int64_t i) { (*static_cast<const Task*>(context))(i); }, &task);
}

}  // namespace axial::detail::kernels::cpu
