// The handles of cuBLAS and cuDNN. Making one takes long, and destroying one waits for the whole GPU, so they are kept
// for good and lent for one call.
#pragma once

#include <cublas_v2.h>

#include <map>

#include "queue.hpp"

namespace axial::detail::kernels::cuda {

/// A `Handle` for the thread's device that no other thread is using.
template <class Handle>
class Borrowed {
 public:
  explicit Borrowed(Handle (*make)()) : device_(target().device) {
    {
      const std::lock_guard<std::mutex> lock(shelf().mutex);
      std::vector<Handle>& idle = shelf().idle[device_];
      if (!idle.empty()) {
        handle_ = idle.back();
        idle.pop_back();
        return;
      }
    }
    handle_ = make();
  }
  Borrowed(const Borrowed&) = delete;
  Borrowed& operator=(const Borrowed&) = delete;
  ~Borrowed() {
    without_throwing([&] {
      const std::lock_guard<std::mutex> lock(shelf().mutex);
      shelf().idle[device_].push_back(handle_);
    });
  }

  Handle get() const { return handle_; }

 private:
  struct Shelf {
    std::mutex mutex;
    std::map<int, std::vector<Handle>> idle;
  };

  static Shelf& shelf() {
    static auto& all = *new Shelf;
    return all;
  }

  /// The libraries allocate and load kernels when they first need to.
  OutsideCapture outside_;
  int device_;
  Handle handle_ = nullptr;
};

inline void check_blas(cublasStatus_t status, const char* call) {
  if (status != CUBLAS_STATUS_SUCCESS) throw Failure{std::string(call) + " failed: " + cublasGetStatusString(status)};
}

/// It serves cuBLASLt too.
inline cublasHandle_t make_blas_handle() {
  cublasHandle_t handle = nullptr;
  check_blas(cublasCreate(&handle), "cublasCreate");
  return handle;
}

/// Does nothing in a build without cuDNN.
void make_cudnn_handle();

/// Has a handle of each kind ready, as making one may disturb a capture.
inline void make_handles() {
  const Borrowed<cublasHandle_t> blas(make_blas_handle);
  make_cudnn_handle();
}

}  // namespace axial::detail::kernels::cuda
