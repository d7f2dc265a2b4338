// The oldest GPU that the kernels compile for.
#pragma once

// Before CUDA 13, nvcc's default is older than this.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#error \
    "axial: the Cuda space needs sm_70 or later. Give nvcc -arch=native or -arch=sm_80, or set CMAKE_CUDA_ARCHITECTURES."
#endif
