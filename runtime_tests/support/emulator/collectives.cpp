// NCCL's collectives. A communicator of one rank makes no call of MPI.
#include <mpi.h>
#include <nccl.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>
#include <utility>
#include <vector>

#include "emulator.hpp"

struct ncclComm {  // NOLINT(readability-identifier-naming): NCCL's own
  int rank;
  int size;
  int device;
  MPI_Comm ranks = MPI_COMM_NULL;
  int launches = 0;
  /// Each graph that has captured a collective holds this too.
  std::shared_ptr<int> users = std::make_shared<int>();
};

namespace emulator {
namespace {

enum class Exchange { all_reduce, reduce, reduce_scatter, all_gather, broadcast };

struct Collective {
  Exchange kind;
  const char* in;
  char* out;
  std::size_t count;
  ncclDataType_t type;
  int root;
  ncclComm_t communicator;
  cudaStream_t stream;

  std::size_t bytes() const {
    return count * (type == ncclUint8 ? 1 : type == ncclUint32 || type == ncclFloat32 ? 4 : 8);
  }
  bool is_root() const { return root == communicator->rank; }

  std::size_t in_bytes() const {
    if (kind == Exchange::broadcast && !is_root()) return 0;
    return kind == Exchange::reduce_scatter ? bytes() * communicator->size : bytes();
  }
  std::size_t out_bytes() const {
    if (kind == Exchange::reduce && !is_root()) return 0;
    return kind == Exchange::all_gather ? bytes() * communicator->size : bytes();
  }

  /// As nccl.h defines it.
  bool is_in_place() const {
    const std::size_t own = bytes() * communicator->rank;
    return kind == Exchange::all_gather       ? in == out + own
           : kind == Exchange::reduce_scatter ? out == in + own
                                              : in == out;
  }

  std::string name() const {
    const char* const names[] = {"AllReduce ", "Reduce ", "ReduceScatter ", "AllGather ", "Broadcast "};
    return names[static_cast<int>(kind)] + std::to_string(bytes());
  }
};

/// What a `ncclUniqueId` holds.
struct Meeting {
  int world_rank;
  int tag;
};

struct Group {
  int depth = 0;
  bool has_failed = false;
  std::vector<Collective> collectives;
};

thread_local Group open_group;
thread_local const char* last_warning = "";

ncclResult_t refuse(ncclResult_t status, const char* warning) {
  last_warning = warning;
  open_group.has_failed = open_group.depth > 0;
  return status;
}

MPI_Datatype mpi_type_of(ncclDataType_t type) {
  switch (type) {
    case ncclUint8: return MPI_UINT8_T;
    case ncclUint32: return MPI_UINT32_T;
    case ncclUint64: return MPI_UINT64_T;
    case ncclFloat32: return MPI_FLOAT;
    case ncclFloat64: return MPI_DOUBLE;
  }
  return MPI_DATATYPE_NULL;
}

/// What the output will be.
std::vector<char> exchanged(const Collective& call) {
  if (call.communicator->size == 1) return {call.in, call.in + call.bytes()};
  std::vector<char> result(call.out_bytes());
  const auto count = static_cast<int>(call.count);
  MPI_Datatype type = mpi_type_of(call.type);
  MPI_Comm ranks = call.communicator->ranks;
  switch (call.kind) {
    case Exchange::all_reduce: MPI_Allreduce(call.in, result.data(), count, type, MPI_SUM, ranks); break;
    case Exchange::reduce: MPI_Reduce(call.in, result.data(), count, type, MPI_SUM, call.root, ranks); break;
    case Exchange::reduce_scatter: MPI_Reduce_scatter_block(call.in, result.data(), count, type, MPI_SUM, ranks); break;
    case Exchange::all_gather: MPI_Allgather(call.in, count, type, result.data(), count, type, ranks); break;
    case Exchange::broadcast:
      std::copy_n(call.in, call.in_bytes(), result.data());
      MPI_Bcast(result.data(), count, type, call.root, ranks);
  }
  return result;
}

/// Where NCCL would hang, or mix up its data, this is false.
bool all_make(const ncclComm& communicator, const std::string& call) {
  if (communicator.size == 1) return true;
  const std::uint64_t own = std::hash<std::string>{}(call);
  std::vector<std::uint64_t> all(communicator.size);
  MPI_Allgather(&own, 1, MPI_UINT64_T, all.data(), 1, MPI_UINT64_T, communicator.ranks);
  return std::count(all.begin(), all.end(), own) == communicator.size;
}

/// The `calls` of a group run at the same time, so none sees what another writes.
ncclResult_t launch_together(const std::vector<Collective>& calls) {
  if (calls.empty()) return ncclSuccess;
  ncclComm& communicator = *calls[0].communicator;
  cudaStream_t stream = calls[0].stream;
  std::string names, details = std::to_string(++communicator.launches) + (is_capturing(stream) ? "captured" : "");
  for (const Collective& call : calls) {
    if (call.communicator != &communicator || call.stream != stream)
      return refuse(ncclInvalidUsage, "the emulator takes one communicator and one stream in a group");
    names += (names.empty() ? "" : ", ") + call.name();
    details += ' ' + std::to_string(call.type) + ' ' + std::to_string(call.root);
  }
  // It may allocate.
  if (spoils_capture()) return refuse(ncclUnhandledCudaError, "the capture is not relaxed");
  record().collectives += (record().collectives.empty() ? "" : "; ") + names;
  const auto results = std::make_shared<std::vector<std::vector<char>>>();
  const auto read = [=, users = communicator.users] {
    results->clear();
    if (!all_make(*calls[0].communicator, names + details)) return false;
    for (const Collective& call : calls) {
      if (call.in_bytes() > 0 && device_of(call.in, call.in_bytes()) < 0) return false;
      results->push_back(exchanged(call));
    }
    return true;
  };
  const auto write = [=] {
    for (std::size_t i = 0; i < results->size(); ++i) {
      const std::vector<char>& result = (*results)[i];
      if (!result.empty() && device_of(calls[i].out, result.size()) < 0) return false;
      std::copy(result.begin(), result.end(), calls[i].out);
    }
    return true;
  };
  if (enqueue_urgent(stream, read) == cudaSuccess && enqueue(stream, write) == cudaSuccess) return ncclSuccess;
  return refuse(ncclUnhandledCudaError, "the stream cannot be used");
}

ncclResult_t submit_collective(const Collective& call) {
  const Call held;
  const ncclComm& communicator = *call.communicator;
  if (held.must_fail()) return refuse(ncclSystemError, "the test wants a failure");
  if (communicator.device != current_device()) return refuse(ncclInvalidUsage, "another device is current");
  if (call.root < 0 || call.root >= communicator.size) return refuse(ncclInvalidArgument, "there is no such root");
  if (call.count == 0) return refuse(ncclInvalidArgument, "NCCL's documentation does not allow for a count of 0");
  const auto is_on_device = [&](const char* data, std::size_t bytes) {
    return bytes == 0 || device_of(data, bytes) == communicator.device;
  };
  if (!is_on_device(call.in, call.in_bytes()) || !is_on_device(call.out, call.out_bytes()))
    return refuse(ncclInvalidArgument, "a buffer is not on the communicator's device, or too short");
  if (call.in_bytes() > 0 && call.out_bytes() > 0 && call.in < call.out + call.out_bytes() &&
      call.out < call.in + call.in_bytes() && !call.is_in_place()) {
    return refuse(ncclInvalidArgument, "the buffers overlap");
  }
  if (open_group.depth == 0) return launch_together({call});
  open_group.collectives.push_back(call);
  return ncclSuccess;
}

ncclResult_t submit_collective(Exchange kind, const void* in, void* out, std::size_t count, ncclDataType_t type,
                               int root, ncclComm_t communicator, cudaStream_t stream) {
  return submit_collective(
      {kind, static_cast<const char*>(in), static_cast<char*>(out), count, type, root, communicator, stream});
}

/// The maker of the id learns who comes, and tells all. Returns false if two are on one device.
bool meet_at(const Meeting& meeting, ncclComm& own) {
  int world_rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
  // The world's rank of each, and then its device.
  std::vector<int> table(2 * own.size);
  std::array<int, 3> card{own.rank, world_rank, own.device};
  if (world_rank == meeting.world_rank) {
    for (int come = 0; come < own.size; ++come) {
      if (come > 0) MPI_Recv(card.data(), 3, MPI_INT, MPI_ANY_SOURCE, meeting.tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      table.at(card[0]) = card[1];
      table.at(own.size + card[0]) = card[2];
    }
    for (int rank = 0; rank < own.size; ++rank) {
      if (rank != own.rank) MPI_Send(table.data(), 2 * own.size, MPI_INT, table[rank], 0, MPI_COMM_WORLD);
    }
  } else {
    MPI_Sendrecv(card.data(), 3, MPI_INT, meeting.world_rank, meeting.tag, table.data(), 2 * own.size, MPI_INT,
                 meeting.world_rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  if (static_cast<int>(std::set<int>(table.begin() + own.size, table.end()).size()) < own.size) return false;
  MPI_Group all = MPI_GROUP_NULL, ours = MPI_GROUP_NULL;
  MPI_Comm_group(MPI_COMM_WORLD, &all);
  MPI_Group_incl(all, own.size, table.data(), &ours);
  MPI_Comm_create_group(MPI_COMM_WORLD, ours, meeting.tag, &own.ranks);
  MPI_Group_free(&ours);
  MPI_Group_free(&all);
  return true;
}

/// MPI may have ended by now, so its communicator is left to that.
ncclResult_t end_communicator(ncclComm_t communicator, int Record::*count) {
  const Call call;
  if (communicator->users.use_count() > 1) return refuse(ncclInvalidUsage, "NCCL would wait for a graph that lives");
  delete communicator;
  ++(record().*count);
  return ncclSuccess;
}

}  // namespace
}  // namespace emulator

using namespace emulator;

const char* ncclGetErrorString(ncclResult_t /*status*/) { return "the emulator refused"; }
const char* ncclGetLastError(ncclComm_t /*communicator*/) { return last_warning; }

ncclResult_t ncclGetUniqueId(ncclUniqueId* id) {
  static int tags = 0;
  if (Call().must_fail()) return refuse(ncclSystemError, "the test wants a failure");
  Meeting meeting{0, ++tags};
  int has_mpi = 0;
  MPI_Initialized(&has_mpi);
  if (has_mpi) MPI_Comm_rank(MPI_COMM_WORLD, &meeting.world_rank);
  std::memcpy(id->internal, &meeting, sizeof meeting);
  return ncclSuccess;
}

ncclResult_t ncclCommInitRank(ncclComm_t* communicator, int size, ncclUniqueId id, int rank) {
  const Call call;
  Meeting meeting{};
  std::memcpy(&meeting, id.internal, sizeof meeting);
  if (meeting.tag == 0 || rank < 0 || rank >= size) return refuse(ncclInvalidArgument, "the id or the rank is none");
  if (open_group.depth > 0 || spoils_capture()) return refuse(ncclInvalidUsage, "this is in a group or a capture");
  need_context();
  ncclComm made{rank, size, current_device()};
  if (size > 1 && !meet_at(meeting, made)) return refuse(ncclInvalidUsage, "two ranks are on one GPU");
  if (call.must_fail()) return refuse(ncclSystemError, "the test wants a failure");
  *communicator = new ncclComm(std::move(made));
  ++record().communicators;
  return ncclSuccess;
}

ncclResult_t ncclCommDestroy(ncclComm_t communicator) { return end_communicator(communicator, &Record::destroyed); }
ncclResult_t ncclCommAbort(ncclComm_t communicator) { return end_communicator(communicator, &Record::aborted); }

ncclResult_t ncclCommGetAsyncError(ncclComm_t /*communicator*/, ncclResult_t* status) {
  *status = Call().must_fail() ? refuse(ncclSystemError, "the test wants a failure") : ncclSuccess;
  return ncclSuccess;
}

ncclResult_t ncclGroupStart() {
  ++open_group.depth;
  return ncclSuccess;
}

ncclResult_t ncclGroupEnd() {
  const Call call;
  if (open_group.depth == 0) return refuse(ncclInvalidUsage, "no group has started");
  if (--open_group.depth > 0) return ncclSuccess;
  const Group ended = std::exchange(open_group, {});
  if (call.must_fail()) return refuse(ncclSystemError, "the test wants a failure");
  return ended.has_failed ? ncclInvalidUsage : launch_together(ended.collectives);
}

ncclResult_t ncclAllReduce(const void* in, void* out, std::size_t count, ncclDataType_t type, ncclRedOp_t /*reduction*/,
                           ncclComm_t communicator, cudaStream_t stream) {
  return submit_collective(Exchange::all_reduce, in, out, count, type, 0, communicator, stream);
}

ncclResult_t ncclReduce(const void* in, void* out, std::size_t count, ncclDataType_t type, ncclRedOp_t /*reduction*/,
                        int root, ncclComm_t communicator, cudaStream_t stream) {
  return submit_collective(Exchange::reduce, in, out, count, type, root, communicator, stream);
}

ncclResult_t ncclReduceScatter(const void* in, void* out, std::size_t count, ncclDataType_t type,
                               ncclRedOp_t /*reduction*/, ncclComm_t communicator, cudaStream_t stream) {
  return submit_collective(Exchange::reduce_scatter, in, out, count, type, 0, communicator, stream);
}

ncclResult_t ncclAllGather(const void* in, void* out, std::size_t count, ncclDataType_t type, ncclComm_t communicator,
                           cudaStream_t stream) {
  return submit_collective(Exchange::all_gather, in, out, count, type, 0, communicator, stream);
}

ncclResult_t ncclBroadcast(const void* in, void* out, std::size_t count, ncclDataType_t type, int root,
                           ncclComm_t communicator, cudaStream_t stream) {
  return submit_collective(Exchange::broadcast, in, out, count, type, root, communicator, stream);
}
