#include <axial/cuda.cuh>

#include "weights.hpp"

minilm::Encoder minilm::cuda_encoder(const std::string& path) { return load_encoder<Cuda>(path); }
