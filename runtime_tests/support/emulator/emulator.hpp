// CUDA on the CPU, as strict as its rules allow.
//
// - Each thread of a block is a fiber. A warp runs as far as it can before the next one starts, so a missing barrier
//   shows, in one thread order or the other. Threads that do not meet at a barrier or a shuffle fail the launch.
// - A stream runs nothing until something waits for it, and no stream waits for another by itself.
// - New device memory holds NaN. Under ASan, the host cannot touch it.
// - An asynchronous copy or product has no effect until its thread waits for it. Meanwhile, a copy's target holds NaN.
// - A capture refuses, and is spoiled by, the calls that CUDA's documentation prohibits.
// - There are three devices. Device 0 is an sm_90a. Device 1 is an sm_86 whose grids hold at most three blocks.
//   Device 2 is an sm_75 without memory pools.
// - NCCL goes over MPI. A collective runs its stream and reads its input at once, so that no rank waits for a stream
//   that nothing runs. It writes its output like any other work. It fails unless its buffers lie on the communicator's
//   device and overlap only in place, and all ranks make the same call, in the same group and the same capture.
#pragma once

#include <cuda_runtime.h>

#include <mutex>
#include <set>
#include <string>

namespace emulator {

struct Settings {
  /// Runs blocks, warps and lanes from the last to the first. `AXIAL_THREAD_ORDER=reverse` sets it at the start.
  bool reverse = false;
  /// Leaves out all but this many blocks at each end of a grid.
  unsigned end_blocks = ~0U;
  /// The barrier that does nothing, as in `Record::barriers`.
  std::string removed_barrier;
  /// The call of CUDA or cuBLAS that fails: the next is 1.
  int failing_call = 0;
  /// Calls are only counted. Nothing runs, new memory takes no room, and downloads give zeros.
  bool only_counts = false;
  /// cuBLASLt and cuDNN find no kernel for anything.
  bool lacks_library_kernels = false;
};

struct Record {
  /// Of kernels and of graphs.
  int launches = 0;
  /// Copies and fills on the device.
  int copies = 0;
  int uploads = 0;
  int waits = 0;
  int products = 0;
  int convolutions = 0;
  std::int64_t multiplications = 0;
  /// The calls that allowed TF32.
  int rounded = 0;
  int handles = 0;
  /// NCCL's collectives, as in "AllReduce 24" with the bytes of its count. Commas part those of a group, and
  /// semicolons the others.
  std::string collectives;
  /// The communicators that were made, destroyed, and aborted.
  int communicators = 0;
  int destroyed = 0;
  int aborted = 0;
  /// How often a warp ran `mma.sync`, and its part of a `wgmma`.
  std::int64_t mma = 0;
  std::int64_t wgmma = 0;
  /// The devices on which a context was needed.
  std::set<int> contexts;
  /// The places of the barriers that were reached.
  std::set<std::string> barriers;
};

bool has_asan();

Settings& settings();
Record& record();

/// The bytes of device 0 that are allocated, and those that its pool holds.
std::uint64_t used_bytes();
std::uint64_t reserved_bytes();

// The rest is for the emulator's own files.

/// Holds the emulator for one call of the API.
class Call {
 public:
  Call();

  bool must_fail() const { return must_fail_; }

 private:
  std::lock_guard<std::recursive_mutex> lock_;
  bool must_fail_;
};

/// Queues `work`, which returns false if it failed, or adds it to the graph that the stream is capturing. The stream
/// must be of the current device. Work that is queued adds 1 to the `count`.
cudaError_t enqueue(cudaStream_t stream, std::function<bool()> work, int Record::*count = nullptr);

/// The same for work that other processes wait for. The stream runs up to it at once, or when its graph is launched.
cudaError_t enqueue_urgent(cudaStream_t stream, std::function<bool()> work);

bool is_capturing(cudaStream_t stream);

/// For a call that a capture cannot see. If this thread is in one that is not relaxed, spoils that and returns true.
bool spoils_capture();

struct Device {
  int architecture;
  unsigned most_blocks;
  int most_shared_bytes;
  bool has_pools;
};

inline constexpr int device_count = 3;

int current_device();
const Device& device_at(int number);

/// Makes the context of the current device, as each call that does work there does.
void need_context();

/// That of the device whose kernel is running.
int& running_architecture();

/// Fails the launch that is running.
void fault();

/// The lanes of the calling warp meet, and `work` gets what each gave, once for all of them.
void meet_in_warp(void (*work)(void* const* lanes), void* own);

/// Gives the next block `bytes` of dynamic shared memory that hold NaN.
void begin_block(std::size_t bytes);

/// The device that holds all the `bytes` at `pointer`, or -1.
int device_of(const void* pointer, std::size_t bytes = 1);

/// Opens or closes all device memory to the code that runs.
void set_accessible(bool accessible);

/// Returns false if threads did not meet.
bool run_grid(dim3 grid, dim3 block, std::size_t shared_bytes, const std::function<void()>& thread);

}  // namespace emulator
