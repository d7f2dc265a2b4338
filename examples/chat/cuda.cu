#include <axial/cuda.cuh>

#include "common/ranks.cuh"
#include "decoder_in.hpp"

namespace chat {
namespace {

/// Each step is one launch of a graph. It belongs to the thread that made it.
template <class T>
class CudaDecoder : public DecoderIn<Cuda, T> {
 public:
  CudaDecoder(const Checkpoint& checkpoint, const DecoderOptions& options)
      : DecoderIn<Cuda, T>(checkpoint, options, /*chunk=*/512) {}

 private:
  std::function<void()> prepared(std::function<void()> work) const override {
    return [graph = std::make_shared<CudaGraph<void>>(cuda_capture(work))] { (*graph)(); };
  }

  CudaDeferredChecks deferred_;
};

}  // namespace

std::unique_ptr<Decoder> cuda_decoder(const Checkpoint& checkpoint, const DecoderOptions& options) {
  examples::take_own_gpu(options.job);
  if (options.has_short_cache) return std::make_unique<CudaDecoder<Half>>(checkpoint, options);
  return std::make_unique<CudaDecoder<float>>(checkpoint, options);
}

}  // namespace chat
