// The `Cuda` space, as any compiler sees it.
#pragma once

#include <axial/backend/space.hpp>

namespace axial {

/// The memory of an NVIDIA GPU. Operations on its tensors need nvcc and `<axial/cuda.cuh>`.
struct Cuda {};

namespace detail {

template <>
struct SpaceTraits<Cuda> : PlainSpace {
  static constexpr bool is_host_addressable = false;
  static constexpr bool has_fused_calls = true;

  static constexpr int dlpack_device = 2;
  static int device_of(const char* operation, const void* data);

  template <class Space>
  using WithoutBackend = errors::NeedsCuda<Space>;
};

}  // namespace detail
}  // namespace axial
