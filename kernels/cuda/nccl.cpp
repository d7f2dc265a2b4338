// This is a file of its own in the library, so that only a program with a collective needs libnccl.
#include <nccl.h>

#include <algorithm>
#include <axial/backend/cuda/communicator.hpp>

#include "queue.hpp"

namespace axial::detail::kernels::cuda {
namespace {

using Counts = std::vector<std::int64_t>;

void check_nccl(ncclResult_t status, const char* call) {
  if (status == ncclSuccess) return;
  const std::string detail = ncclGetLastError(nullptr);
  throw Failure{std::string(call) + " failed: " + ncclGetErrorString(status) +
                (detail.empty() ? "" : ". NCCL's last warning was: " + detail)};
}

ncclDataType_t nccl_summable(Type type) {
  switch (type) {
    case Type::f32: return ncclFloat32;
    case Type::f64: return ncclFloat64;
    // Signed integers wrap around too.
    case Type::i32: return ncclUint32;
    case Type::i64: return ncclUint64;
    case Type::i8:
    case Type::u8:
    case Type::boolean: return ncclUint8;
    case Type::f16:
    case Type::bf16:
    case Type::none: break;
  }
  __builtin_trap();
}

bool has_equal_parts(const Counts& counts) { return std::equal(counts.begin() + 1, counts.end(), counts.begin()); }

/// Runs `queue(stream)`, which makes a collective of the `buffers`. NCCL itself does not look where they are.
template <class Queuing>
void collectively(ncclComm_t handle, std::initializer_list<const void*> buffers, const Queuing& queue) {
  // An empty view may point past its buffer, and is passed as null.
  for (const void* buffer : buffers) {
    if (buffer) check_reachable(buffer);
  }
  // NCCL connects to the other ranks, and allocates, when it first needs to.
  const OutsideCapture outside;
  ncclResult_t earlier = ncclSuccess;
  check_nccl(ncclCommGetAsyncError(handle, &earlier), "ncclCommGetAsyncError");
  check_nccl(earlier, "an earlier collective");
  queue(target().stream);
}

/// NCCL has no collectives for parts of different sizes. This makes one of `move(root, start, count)` for each part.
template <class Move>
void part_by_part(const char* call, const Counts& counts, const Move& move) {
  check_nccl(ncclGroupStart(), "ncclGroupStart");
  ncclResult_t status = ncclSuccess;
  std::int64_t start = 0;
  for (int root = 0; root < static_cast<int>(counts.size()) && status == ncclSuccess; start += counts[root++]) {
    if (counts[root] > 0) status = move(root, start, counts[root]);
  }
  // A group must end after a failure too.
  const ncclResult_t ended = ncclGroupEnd();
  check_nccl(status, call);
  check_nccl(ended, call);
}

class NcclCommunicator : public Communicator {
 public:
  NcclCommunicator(const std::string& id, int rank, int size) : rank_(rank) {
    ncclUniqueId unique{};
    id.copy(unique.internal, sizeof unique.internal);
    check_nccl(ncclCommInitRank(&handle_, size, unique, rank), "ncclCommInitRank");
  }

  ~NcclCommunicator() override {
    without_throwing([&] {
      const OutsideCapture outside;
      on_device(device(), [&] {
        if (is_abandoned())
          check_nccl(ncclCommAbort(handle_), "ncclCommAbort");
        else
          check_nccl(ncclCommDestroy(handle_), "ncclCommDestroy");
      });
    });
  }

  void sum(const void* in, void* out, std::int64_t count, Type type) const override {
    if (count == 0) return;
    collectively(handle_, {in, out}, [&](cudaStream_t stream) {
      check_nccl(ncclAllReduce(in, out, count, nccl_summable(type), ncclSum, handle_, stream), "ncclAllReduce");
    });
  }

  void scatter_sum(const void* in, void* out, const Counts& counts, Type type) const override {
    const bool is_even = has_equal_parts(counts);
    if (is_even && counts[0] == 0) return;
    const ncclDataType_t as = nccl_summable(type);
    collectively(handle_, {in, counts[rank_] > 0 ? out : nullptr}, [&](cudaStream_t stream) {
      if (is_even)
        return check_nccl(ncclReduceScatter(in, out, counts[0], as, ncclSum, handle_, stream), "ncclReduceScatter");
      part_by_part("ncclReduce", counts, [&](int root, std::int64_t start, std::int64_t count) {
        return ncclReduce(static_cast<const std::byte*>(in) + start * size_of(type), root == rank_ ? out : nullptr,
                          count, as, ncclSum, root, handle_, stream);
      });
    });
  }

  void gather(const void* in, void* out, const Counts& bytes) const override {
    const bool is_even = has_equal_parts(bytes);
    if (is_even && bytes[0] == 0) return;
    collectively(handle_, {bytes[rank_] > 0 ? in : nullptr, out}, [&](cudaStream_t stream) {
      if (is_even) return check_nccl(ncclAllGather(in, out, bytes[0], ncclUint8, handle_, stream), "ncclAllGather");
      part_by_part("ncclBroadcast", bytes, [&](int root, std::int64_t start, std::int64_t count) {
        void* const place = static_cast<std::byte*>(out) + start;
        return ncclBroadcast(root == rank_ ? in : place, place, count, ncclUint8, root, handle_, stream);
      });
    });
  }

  void broadcast(void* data, std::int64_t bytes, int root) const override {
    if (bytes == 0) return;
    collectively(handle_, {data}, [&](cudaStream_t stream) {
      check_nccl(ncclBroadcast(data, data, bytes, ncclUint8, root, handle_, stream), "ncclBroadcast");
    });
  }

 private:
  ncclComm_t handle_ = nullptr;
  int rank_;
};

}  // namespace

std::string gpu_identity() {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, target().device), "cudaGetDeviceProperties");
  return {properties.uuid.bytes, sizeof properties.uuid.bytes};
}

std::string communicator_id() {
  ncclUniqueId id{};
  check_nccl(ncclGetUniqueId(&id), "ncclGetUniqueId");
  return {id.internal, sizeof id.internal};
}

std::unique_ptr<Communicator> make_communicator(const std::string& id, int rank, int size) {
  return std::make_unique<NcclCommunicator>(id, rank, size);
}

}  // namespace axial::detail::kernels::cuda
