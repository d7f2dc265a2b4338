// A table that travels as a kernel's argument if it is small, which spares an upload.
#pragma once

#include <axial/backend/cuda/launch.cuh>

namespace axial::detail::kernels::cuda {

template <class T, int Most>
struct SmallTable {
  /// Null if the values are in `own`.
  const T* on_device;
  T own[Most];

  /// Takes values from the host. The result must live until the kernel is launched.
  [[nodiscard]] Buffer fill(const T* values, std::int64_t count) {
    Buffer uploaded = count > Most ? Buffer(values, static_cast<std::size_t>(count) * sizeof(T)) : Buffer();
    on_device = uploaded.data<T>();
    for (int i = 0; !on_device && i < count; ++i) own[i] = values[i];
    return uploaded;
  }

  AXIAL_DEVICE T operator[](std::int64_t i) const { return on_device ? on_device[i] : own[i]; }
};

}  // namespace axial::detail::kernels::cuda
