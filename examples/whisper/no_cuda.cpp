// Takes the place of cuda.cu where there is no CUDA Toolkit.
#include "transcriber.hpp"

std::shared_ptr<const whisper::Recognizer> whisper::cuda_recognizer(const SafeTensors& /*weights*/, bool /*half*/) {
  throw CudaError("--cuda: this program was built without CUDA");
}
