// Takes the place of cuda.cu where there is no CUDA Toolkit.
#include "encoder.hpp"

minilm::Encoder minilm::cuda_encoder(const SafeTensors& /*weights*/, const Variant& /*variant*/, bool /*half*/) {
  throw CudaError("--cuda: this program was built without CUDA");
}
