#include "learner_in.hpp"

std::unique_ptr<train::Learner> train::host_learner(const Alphabets& alphabets, const Recipe& recipe, const Job& job) {
  return std::make_unique<LearnerIn<Host>>(alphabets, recipe, job.mesh);
}
