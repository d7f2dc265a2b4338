// Sharing a kernel's work among threads.
#pragma once

#include <axial/backend/host/tasks.hpp>

#include "common/nest.hpp"

namespace axial::detail::kernels::cpu {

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
