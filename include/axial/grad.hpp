// Gradients, and what training needs besides.
#pragma once

// First, because compilers print every include level above an error.
#include <axial/rules/errors.hpp>

#include <axial/grad/errors.hpp>
#include <axial/rules/usage.hpp>
#include <axial/shape/methods.hpp>
#include <axial/tensor/tensor.hpp>
#include <axial/tensor/view.hpp>

#include <axial/grad/batch_norm_layer.hpp>
#include <axial/grad/checkpoint.hpp>
#include <axial/grad/ctc_loss.hpp>
#include <axial/grad/custom_gradient.hpp>
#include <axial/grad/optimizers.hpp>
#include <axial/grad/steering.hpp>
#include <axial/grad/traced.hpp>
#include <axial/grad/value_and_grad.hpp>
#include <axial/reflect.hpp>

// The second is for a compiler that has been given the CUDA backend by hand, as that of the emulator is.
#if defined(__CUDACC__) || defined(AXIAL_DEVICE)
#include <axial/grad/cuda_kernels.cuh>
#endif
