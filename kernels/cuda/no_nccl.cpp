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

std::unique_ptr<Communicator> make_communicator(const std::string& /*id*/, int /*rank*/, int /*size*/) {
  fail_without_nccl();
}

}  // namespace axial::detail::kernels::cuda
