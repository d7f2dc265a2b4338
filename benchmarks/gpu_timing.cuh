// How the GPU benchmarks time their work.
#pragma once

#include <algorithm>
#include <axial/cuda.cuh>
#include <chrono>

namespace bench {

/// The median time of `work` in a full stream, with the cost of launching it.
template <class Work>
double seconds_on_gpu(Work work) {
  const auto time = [&](int calls) {
    axial::cuda_synchronize();
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < calls; ++i) work();
    axial::cuda_synchronize();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / calls;
  };
  time(1);
  const int calls = std::clamp(static_cast<int>(0.02 / time(1)), 1, 200);
  double times[5];
  for (double& seconds : times) seconds = time(calls);
  std::sort(std::begin(times), std::end(times));
  return times[2];
}

}  // namespace bench
