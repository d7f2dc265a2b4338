// Takes the place of cuda.cu where that is not compiled.
#include <stdexcept>

#include "learner.hpp"

std::unique_ptr<train::Learner> train::cuda_learner(const Alphabets& /*alphabets*/, const Recipe& /*recipe*/,
                                                    const Job& /*job*/) {
  throw std::runtime_error("--cuda: this program was built without CUDA");
}
