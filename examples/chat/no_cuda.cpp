// Takes the place of cuda.cu where there is no CUDA Toolkit.
#include "decoder.hpp"

std::unique_ptr<chat::Decoder> chat::cuda_decoder(const Checkpoint& /*checkpoint*/, const DecoderOptions& /*options*/) {
  throw CudaError("--cuda: this program was built without CUDA");
}
