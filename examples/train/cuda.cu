#include <axial/cuda.cuh>

#include "common/ranks.cuh"
#include "learner_in.hpp"

std::unique_ptr<train::Learner> train::cuda_learner(const Alphabets& alphabets, const Recipe& recipe, const Job& job) {
  examples::take_own_gpu(job);
  return std::make_unique<LearnerIn<Cuda>>(alphabets, recipe, job.mesh);
}
