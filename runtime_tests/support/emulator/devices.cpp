// Devices, their contexts, and errors.
#include <cstring>

#include "emulator.hpp"

namespace emulator {
namespace {

/// A context is the address of its device.
Device devices[device_count] = {
    {90, 0x7FFFFFFFU, 227 << 10, true}, {86, 3, 99 << 10, true}, {75, 0x7FFFFFFFU, 64 << 10, false}};

/// Without one, the current device is 0.
thread_local Device* current_context = nullptr;

int get_context(void** current) {
  *current = current_context;
  return Call().must_fail() ? 1 : 0;
}

int set_context(void* wanted) {
  current_context = static_cast<Device*>(wanted);
  return Call().must_fail() ? 1 : 0;
}

int get_device(int* handle, int number) {
  *handle = number;
  return Call().must_fail() ? 1 : 0;
}

int retain_context(void** primary, int handle) {
  const Call call;
  record().contexts.insert(handle);
  *primary = &devices[handle];
  return call.must_fail() ? 1 : 0;
}

}  // namespace

int current_device() { return current_context ? static_cast<int>(current_context - devices) : 0; }
const Device& device_at(int number) { return devices[number]; }

void need_context() {
  if (current_context) return;
  current_context = devices;
  record().contexts.insert(0);
}

}  // namespace emulator

using namespace emulator;

const char* cudaGetErrorName(cudaError_t error) {
  switch (error) {
    case cudaErrorMemoryAllocation: return "cudaErrorMemoryAllocation";
    case cudaErrorInvalidResourceHandle: return "cudaErrorInvalidResourceHandle";
    case cudaErrorLaunchFailure: return "cudaErrorLaunchFailure";
    case cudaErrorStreamCaptureUnsupported: return "cudaErrorStreamCaptureUnsupported";
    case cudaErrorStreamCaptureInvalidated: return "cudaErrorStreamCaptureInvalidated";
    default: return "cudaErrorUnknown";
  }
}

const char* cudaGetErrorString(cudaError_t /*error*/) { return "the emulator refused"; }

cudaError_t cudaGetLastError() { return cudaSuccess; }

cudaError_t cudaGetDeviceCount(int* count) {
  if (Call().must_fail()) return cudaErrorUnknown;
  *count = device_count;
  return cudaSuccess;
}

cudaError_t cudaGetDevice(int* current) {
  if (Call().must_fail()) return cudaErrorUnknown;
  *current = current_device();
  return cudaSuccess;
}

// As in CUDA 12 and later, this makes the device's context at once.
cudaError_t cudaSetDevice(int wanted) {
  const Call call;
  if (call.must_fail()) return cudaErrorUnknown;
  if (wanted < 0 || wanted >= device_count) return cudaErrorInvalidDevice;
  current_context = &devices[wanted];
  record().contexts.insert(wanted);
  return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  *properties = {};
  properties->uuid.bytes[15] = static_cast<char>(device);
  return Call().must_fail() ? cudaErrorUnknown : cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  if (Call().must_fail()) return cudaErrorUnknown;
  const Device& is = devices[device];
  switch (attribute) {
    case cudaDevAttrMaxGridDimX: *value = static_cast<int>(is.most_blocks); break;
    case cudaDevAttrMultiProcessorCount: *value = 132; break;
    case cudaDevAttrComputeCapabilityMajor: *value = is.architecture / 10; break;
    case cudaDevAttrComputeCapabilityMinor: *value = is.architecture % 10; break;
    case cudaDevAttrMaxSharedMemoryPerBlockOptin: *value = is.most_shared_bytes; break;
    case cudaDevAttrMemoryPoolsSupported: *value = is.has_pools ? 1 : 0; break;
  }
  return cudaSuccess;
}

cudaError_t cudaGetDriverEntryPointByVersion(const char* name, void** function, unsigned /*version*/,
                                             unsigned long long /*flags*/, void* /*status*/) {
  *function = nullptr;
  if (std::strcmp(name, "cuCtxGetCurrent") == 0) *function = reinterpret_cast<void*>(get_context);
  if (std::strcmp(name, "cuCtxSetCurrent") == 0) *function = reinterpret_cast<void*>(set_context);
  if (std::strcmp(name, "cuDeviceGet") == 0) *function = reinterpret_cast<void*>(get_device);
  if (std::strcmp(name, "cuDevicePrimaryCtxRetain") == 0) *function = reinterpret_cast<void*>(retain_context);
  return Call().must_fail() ? cudaErrorUnknown : cudaSuccess;
}
