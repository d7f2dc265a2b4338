#include <axial/cuda.cuh>

#include "weights.hpp"

minilm::Encoder minilm::cuda_encoder(const std::string& path, bool half) {
  return [encoder = half ? load_encoder<Cuda, Half>(path) : load_encoder<Cuda, float>(path)](const auto& ids) {
    // The GPU is then waited for only once, when the embeddings come back.
    const CudaDeferredChecks deferred;
    return encoder(ids);
  };
}
