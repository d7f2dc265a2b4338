// Sharing a kernel's work among threads.
#pragma once

#include "common/nest.hpp"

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

/// Calls `task(window)` for windows that cover the nest, on as many threads as a job of `cost` deserves.
template <class Task>
void parallel(const Nest& nest, double cost, int written, const Task& task) {
  const int threads = threads_for(cost);
  if (threads == 1) return task(Window{});
  // More windows than threads even out sequences of different lengths.
  const std::vector<Window> windows = nest.cut(4 * std::int64_t{threads}, written);
  parallel_for(threads, static_cast<std::int64_t>(windows.size()), [&](std::int64_t i) { task(windows.data()[i]); });
}

}  // namespace axial::detail::kernels::cpu
