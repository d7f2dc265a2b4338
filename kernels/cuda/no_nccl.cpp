// Takes the place of nccl.cpp where NCCL is not installed. No communicator can then be made.
#include <axial/backend/cuda/communicator.hpp>

namespace axial::detail::kernels::cuda {
namespace {

[[noreturn]] void fail_without_nccl() {
  throw Failure{
      "collectives on Cuda need NCCL, and Axial was built without it. Install NCCL, and configure with "
      "-DAXIAL_NCCL=ON"};
}

}  // namespace

std::string gpu_identity() { fail_without_nccl(); }
std::string communicator_id() { fail_without_nccl(); }

Communicator::Communicator(const std::string& /*id*/, int rank, int /*size*/) : rank_(rank), device_(0) {
  fail_without_nccl();
}
Communicator::~Communicator() = default;

void Communicator::sum(const void* /*in*/, void* /*out*/, std::int64_t /*count*/, Type /*type*/) const {
  fail_without_nccl();
}
void Communicator::scatter_sum(const void* /*in*/, void* /*out*/, const std::vector<std::int64_t>& /*counts*/,
                               Type /*type*/) const {
  fail_without_nccl();
}
void Communicator::gather(const void* /*in*/, void* /*out*/, const std::vector<std::int64_t>& /*bytes*/) const {
  fail_without_nccl();
}
void Communicator::broadcast(void* /*data*/, std::int64_t /*bytes*/, int /*root*/) const { fail_without_nccl(); }

}  // namespace axial::detail::kernels::cuda
