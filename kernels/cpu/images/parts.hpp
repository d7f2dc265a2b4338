// For kernels that do much at each point of a nest: cutting it into parts.
#pragma once

#include <utility>

#include "threads.hpp"

namespace axial::detail::kernels::cpu {

/// One of `count` equal parts of the work at each point.
struct Part {
  std::int64_t number;
  std::int64_t count;

  /// The first of its items among so many, and the end of them.
  std::pair<std::int64_t, std::int64_t> of(std::int64_t items) const {
    if (count == 1) return {0, items};
    return {items * number / count, items * (number + 1) / count};
  }
};

/// Calls `task(window, part)`. There are several parts only if the nest has too few windows. Its first operand is the
/// one that is written.
template <class Task>
void parallel_in_parts(const Nest& nest, double cost, const Task& task) {
  const int threads = threads_for(cost);
  if (threads == 1) return task(Window{}, Part{0, 1});
  const std::int64_t tasks = 4 * std::int64_t{threads};
  const std::vector<Window> windows = nest.cut(tasks, 0);
  const auto count = static_cast<std::int64_t>(windows.size());
  const std::int64_t parts = 2 * count > tasks ? 1 : divide_up(tasks, count);
  parallel_for(threads, count * parts, [&](std::int64_t i) {
    task(windows.data()[i / parts], Part{i % parts, parts});
  });
}

}  // namespace axial::detail::kernels::cpu
