#include <axial/cuda.cuh>

#include "weights.hpp"

minilm::Encoder minilm::cuda_encoder(const SafeTensors& weights, const Variant& variant, bool half) {
  return [encoder = half ? load_encoder<Cuda, Half>(weights, variant)
                         : load_encoder<Cuda, float>(weights, variant)](const auto& ids) {
    // The GPU is then waited for only once, when the embeddings come back.
    const CudaDeferredChecks deferred;
    return encoder(ids);
  };
}
