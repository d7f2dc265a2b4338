#include "transport.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

namespace axial::detail::ranks {
namespace {

/// MPI counts in `int`. More bytes than this go in several calls.
constexpr std::int64_t most_bytes = std::int64_t{1} << 30;

/// Open MPI's own reduce-scatter allocates and copies the whole. From parts of this size on, a reduction for each rank
/// is faster.
constexpr std::int64_t large_part = std::int64_t{1} << 19;

MPI_Datatype summable(kernels::Type type) {
  switch (type) {
    case kernels::Type::f32: return MPI_FLOAT;
    case kernels::Type::f64: return MPI_DOUBLE;
    // Signed integers wrap around too.
    case kernels::Type::i32: return MPI_UINT32_T;
    case kernels::Type::i64: return MPI_UINT64_T;
    case kernels::Type::i8:
    case kernels::Type::u8:
    case kernels::Type::boolean: return MPI_UINT8_T;
    case kernels::Type::f16:
    case kernels::Type::bf16:
    case kernels::Type::none: break;
  }
  __builtin_trap();
}

/// Calls `move(offset, count)` for each piece of so many elements. The offset is in bytes.
template <class Move>
void in_pieces(const char* operation, std::int64_t count, std::int64_t element_size, const Move& move) {
  const std::int64_t most = most_bytes / element_size;
  for (std::int64_t done = 0; done < count; done += most)
    check_mpi(operation, move(done * element_size, static_cast<int>(std::min(most, count - done))));
}

const std::byte* after(const void* data, std::int64_t bytes) { return static_cast<const std::byte*>(data) + bytes; }
std::byte* after(void* data, std::int64_t bytes) { return static_cast<std::byte*>(data) + bytes; }

bool are_equal(const Words& counts) { return std::equal(counts.begin() + 1, counts.end(), counts.begin()); }

class MpiTransport : public Transport {
 public:
  explicit MpiTransport(MPI_Comm communicator) : communicator_(communicator) { MPI_Comm_rank(communicator_, &rank_); }
  MpiTransport(const MpiTransport&) = delete;
  MpiTransport& operator=(const MpiTransport&) = delete;
  ~MpiTransport() override {
    if (communicator_ != MPI_COMM_NULL) MPI_Comm_free(&communicator_);
  }

  void abandon() noexcept override { communicator_ = MPI_COMM_NULL; }

  void sum(const char* operation, const void* in, void* out, std::int64_t count, kernels::Type type) override {
    in_pieces(operation, count, kernels::size_of(type), [&](std::int64_t offset, int piece) {
      return MPI_Allreduce(in == out ? MPI_IN_PLACE : after(in, offset), after(out, offset), piece, summable(type),
                           MPI_SUM, communicator_);
    });
  }

  void scatter_sum(const char* operation, const void* in, void* out, const Words& counts, kernels::Type type) override {
    const std::int64_t size = kernels::size_of(type);
    if (sum_of(counts) * size < std::min(most_bytes, large_part * static_cast<std::int64_t>(counts.size()))) {
      const std::vector<int> narrow(counts.begin(), counts.end());
      return check_mpi(operation, MPI_Reduce_scatter(in, out, narrow.data(), summable(type), MPI_SUM, communicator_));
    }
    for (int root = 0; root < static_cast<int>(counts.size()); in = after(in, counts[root++] * size)) {
      in_pieces(operation, counts[root], size, [&](std::int64_t offset, int piece) {
        return MPI_Reduce(after(in, offset), root == rank_ ? after(out, offset) : nullptr, piece, summable(type),
                          MPI_SUM, root, communicator_);
      });
    }
  }

  void gather(const char* operation, const void* in, void* out, const Words& bytes) override {
    if (sum_of(bytes) <= most_bytes) return check_mpi(operation, gather_at_once(in, out, bytes));
    for (int root = 0; root < static_cast<int>(bytes.size()); out = after(out, bytes[root++])) {
      if (root == rank_) std::copy_n(after(in, 0), bytes[root], after(out, 0));
      broadcast(operation, out, bytes[root], root);
    }
  }

  void broadcast(const char* operation, void* data, std::int64_t bytes, int root) override {
    in_pieces(operation, bytes, 1, [&](std::int64_t offset, int piece) {
      return MPI_Bcast(after(data, offset), piece, MPI_BYTE, root, communicator_);
    });
  }

 private:
  int gather_at_once(const void* in, void* out, const Words& bytes) {
    const std::vector<int> counts(bytes.begin(), bytes.end());
    // It has more algorithms to choose from.
    if (are_equal(bytes)) return MPI_Allgather(in, counts[0], MPI_BYTE, out, counts[0], MPI_BYTE, communicator_);
    std::vector<int> starts(counts.size());
    std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), 0);
    return MPI_Allgatherv(in, counts[rank_], MPI_BYTE, out, counts.data(), starts.data(), MPI_BYTE, communicator_);
  }

  MPI_Comm communicator_;
  int rank_ = 0;
};

}  // namespace

void check_mpi(const char* operation, int status) {
  if (status == MPI_SUCCESS) return;
  char cause[MPI_MAX_ERROR_STRING] = {};
  int length = 0;
  MPI_Error_string(status, cause, &length);
  fail<dist::RankError>(operation, {"MPI has failed: ", cause});
}

std::unique_ptr<Transport> mpi_transport(MPI_Comm communicator) { return std::make_unique<MpiTransport>(communicator); }

}  // namespace axial::detail::ranks
