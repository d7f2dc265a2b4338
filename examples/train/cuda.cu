#include <axial/cuda.cuh>

#include "learner_in.hpp"

std::unique_ptr<train::Learner> train::cuda_learner(const Alphabets& alphabets, const Recipe& recipe) {
  return std::make_unique<LearnerIn<Cuda>>(alphabets, recipe);
}
