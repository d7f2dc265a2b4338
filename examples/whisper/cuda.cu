#include <axial/cuda.cuh>

#include "recognizer.hpp"

std::shared_ptr<const whisper::Recognizer> whisper::cuda_recognizer(const SafeTensors& weights, bool half) {
  if (half) return std::make_shared<RecognizerIn<Cuda, Half>>(weights);
  return std::make_shared<RecognizerIn<Cuda, float>>(weights);
}
