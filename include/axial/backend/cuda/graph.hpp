// Capturing the thread's work as a CUDA graph, and launching that.
#pragma once

#include <axial/backend/cuda/runtime.hpp>

struct CUgraphExec_st;  // NOLINT(readability-identifier-naming): CUDA's own

namespace axial::detail::kernels::cuda {

class Graph {
 public:
  /// From now until `finish()`, the thread's work is recorded and does not run.
  Graph();
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;
  ~Graph();

  void finish();

  /// How many layers now share a weight that the captured function has made.
  std::int64_t weight_owners() const;

  /// Throws unless `launch()` may be called now.
  void check_launchable() const;
  void launch() const;

 private:
  /// Ends the capture, and keeps its graph if `keeps`.
  void stop(bool keeps);

  CUstream_st* stream_ = nullptr;
  bool is_recording_ = false;
  std::unique_ptr<Scope> scope_;
  std::shared_ptr<Queue> queue_;
  CUgraphExec_st* executable_ = nullptr;
};

}  // namespace axial::detail::kernels::cuda
