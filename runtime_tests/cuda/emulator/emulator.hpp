// CUDA on the CPU, as strict as its rules allow.
//
// - Each thread of a block is a fiber. A warp runs as far as it can before the next one starts, so a missing barrier
//   shows, in one thread order or the other. Threads that do not meet at a barrier or a shuffle fail the launch.
// - A stream runs nothing until something waits for it, and no stream waits for another by itself.
// - New device memory holds NaN. Under ASan, the host cannot touch it.
// - There are two devices. The grids of device 1 hold at most three blocks.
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
};

struct Record {
  int launches = 0;
  int uploads = 0;
  int waits = 0;
  int products = 0;
  std::int64_t multiplications = 0;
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

/// Queues `work`, which returns false if it failed. The stream must be of the current device.
cudaError_t enqueue(cudaStream_t stream, std::function<bool()> work);

int current_device();

/// The device that holds all the `bytes` at `pointer`, or -1.
int device_of(const void* pointer, std::size_t bytes = 1);

/// Opens or closes all device memory to the code that runs.
void set_accessible(bool accessible);

/// Returns false if threads did not meet.
bool run_grid(dim3 grid, dim3 block, const std::function<void()>& thread);

}  // namespace emulator
