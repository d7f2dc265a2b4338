// Takes the place of cudnn.cpp where cuDNN is not installed. Each convolution is then a product.
#include <axial/backend/cuda/compiled.hpp>

#include "handles.hpp"

namespace axial::detail::kernels::cuda {

void make_cudnn_handle() {}

bool run(const Convolve& /*call*/) { return false; }

}  // namespace axial::detail::kernels::cuda
