// The `Cuda` space. Link `axial::cuda`. Under another compiler than nvcc, this declares only `CudaScope` and the
// functions beside it, and an operation on a `Cuda` tensor gives its compile error.
#pragma once

// First, because compilers print every include level above an error.
#include <axial/rules/errors.hpp>
#include <axial/rules/usage.hpp>
#include <axial/shape/methods.hpp>

#include <axial/axial.hpp>
#include <axial/backend/cuda/scope.hpp>
#include <axial/ops/cuda_capture.hpp>

#ifdef __CUDACC__
#include <axial/backend/cuda/backend.cuh>
#endif
