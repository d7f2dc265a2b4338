#include <axial/cuda.cuh>

#include "recognizer.hpp"

std::shared_ptr<const whisper::Recognizer> whisper::cuda_recognizer(const std::string& path, bool half) {
  if (half) return std::make_shared<RecognizerIn<Cuda, Half>>(path);
  return std::make_shared<RecognizerIn<Cuda, float>>(path);
}
