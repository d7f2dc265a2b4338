#pragma once

#include <axial/version.hpp>

/// Marks a function that users' CUDA kernels may call.
#ifdef __CUDACC__
#define AXIAL_HOST_DEVICE __host__ __device__
#else
#define AXIAL_HOST_DEVICE
#endif

/// Marks a member function whose result points into its object, so that clang warns of keeping it from a temporary.
#if defined(__clang__) && !defined(__NVCC__)
#define AXIAL_BORROWS [[clang::lifetimebound]]
#else
#define AXIAL_BORROWS
#endif

namespace axial {

/// The most axes that a tensor may have.
inline constexpr int max_rank = 12;

namespace detail {

/// An operation ranges over the axes of all its operands together.
inline constexpr int max_joint_rank = 2 * max_rank;

}  // namespace detail
}  // namespace axial
