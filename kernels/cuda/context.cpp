// `cudaSetDevice` makes a context, which takes hundreds of MiB. So a thread that has none cannot use it to return to
// device 0, and switches with the driver's calls. The runtime follows the context that those make current.
#include "context.hpp"

#include <cuda_runtime.h>

#include <axial/backend/cuda/runtime.hpp>
#include <map>
#include <mutex>

namespace axial::detail::kernels::cuda {
namespace {

/// Calls the driver without linking it, so that a program starts on a machine that has none.
template <class... Arguments>
void call_driver(const char* name, Arguments... arguments) {
  void* function = nullptr;
#if CUDART_VERSION >= 12050
  check(cudaGetDriverEntryPointByVersion(name, &function, 12000, cudaEnableDefault, nullptr), name);
#else
  check(cudaGetDriverEntryPoint(name, &function, cudaEnableDefault, nullptr), name);
#endif
  if (!function) throw Failure{std::string(name) + " failed: the driver lacks it"};
  if (const int status = reinterpret_cast<int (*)(Arguments...)>(function)(arguments...))
    throw Failure{std::string(name) + " failed: the driver's error " + std::to_string(status)};
}

void* primary_context(int device) {
  static std::mutex mutex;
  static auto& retained = *new std::map<int, void*>;
  const std::lock_guard<std::mutex> lock(mutex);
  void*& context = retained[device];
  if (!context) {
    int handle = 0;
    call_driver("cuDeviceGet", &handle, device);
    call_driver("cuDevicePrimaryCtxRetain", &context, handle);
  }
  return context;
}

int current_device() {
  int device = 0;
  check(cudaGetDevice(&device), "cudaGetDevice");
  return device;
}

}  // namespace

DeviceSwitch::DeviceSwitch(int device) : before_(current_device()) {
  if (device == before_) return;
  void* context = nullptr;
  call_driver("cuCtxGetCurrent", &context);
  had_context_ = context != nullptr;
  if (had_context_)
    check(cudaSetDevice(device), "cudaSetDevice");
  else
    call_driver("cuCtxSetCurrent", primary_context(device));
}

void DeviceSwitch::leave() const {
  if (!had_context_) call_driver("cuCtxSetCurrent", static_cast<void*>(nullptr));
  if (current_device() != before_) check(cudaSetDevice(before_), "cudaSetDevice");
}

}  // namespace axial::detail::kernels::cuda
