// Runs the threads of a grid.
#include <algorithm>
#include <boost/context/fiber.hpp>
#include <boost/context/protected_fixedsize_stack.hpp>
#include <deque>
#include <utility>

#include "emulator.hpp"

// Null without ASan, which must be told of each change of stack.
extern "C" [[gnu::weak]] void __sanitizer_start_switch_fiber(void** fake_stack, const void* bottom, std::size_t size);
extern "C" [[gnu::weak]] void __sanitizer_finish_switch_fiber(void* fake_stack, const void** bottom, std::size_t* size);

namespace emulator {
namespace {

namespace context = boost::context;

constexpr unsigned warp_size = 32;

struct Stack {
  const void* bottom = nullptr;
  std::size_t size = 0;
};

/// Resumes `other`, which runs on `stack`.
void switch_to(context::fiber& other, Stack& stack) {
  void* fake_stack = nullptr;
  if (__sanitizer_start_switch_fiber) __sanitizer_start_switch_fiber(&fake_stack, stack.bottom, stack.size);
  other = std::move(other).resume();
  if (__sanitizer_finish_switch_fiber) __sanitizer_finish_switch_fiber(fake_stack, &stack.bottom, &stack.size);
}

enum class Phase { ready, at_barrier, at_meeting, done };

const std::function<void()>* running_kernel = nullptr;

/// A fiber that runs the kernel once for each block.
class Thread {
 public:
  Thread() {
    context::protected_fixedsize_stack allocator(std::size_t{256} << 10);
    const context::stack_context memory = allocator.allocate();
    stack_ = {static_cast<char*>(memory.sp) - memory.size, memory.size};
    fiber_ =
        context::fiber(std::allocator_arg, context::preallocated(memory.sp, memory.size, memory), allocator,
                       [this](context::fiber&& scheduler) -> context::fiber {
                         if (__sanitizer_finish_switch_fiber)
                           __sanitizer_finish_switch_fiber(nullptr, &scheduler_stack_.bottom, &scheduler_stack_.size);
                         scheduler_ = std::move(scheduler);
                         for (;;) {
                           (*running_kernel)();
                           stop(Phase::done);
                         }
                       });
  }

  void resume() { switch_to(fiber_, stack_); }

  void stop(Phase reason) {
    phase = reason;
    switch_to(scheduler_, scheduler_stack_);
  }

  dim3 index;
  unsigned number = 0;
  Phase phase = Phase::done;
  std::pair<const char*, int> barrier;
  void (*work)(void* const*) = nullptr;
  void* given = nullptr;

 private:
  context::fiber fiber_;
  context::fiber scheduler_;
  Stack stack_;
  Stack scheduler_stack_;
};

Thread* running = nullptr;
bool has_faulted = false;

unsigned in_order(unsigned i, unsigned count) { return settings().reverse ? count - 1 - i : i; }

dim3 position_in(dim3 size, std::uint64_t number) {
  return {static_cast<unsigned>(number % size.x), static_cast<unsigned>(number / size.x % size.y),
          static_cast<unsigned>(number / size.x / size.y)};
}

/// Does the work of a meeting if all the lanes of the warp have come to it.
bool hold_meeting(Thread* const* lanes, unsigned count) {
  void* given[warp_size];
  for (unsigned i = 0; i < warp_size; ++i) {
    if (i >= count || lanes[i]->phase != Phase::at_meeting || lanes[i]->work != lanes[0]->work) return false;
    given[i] = lanes[i]->given;
  }
  lanes[0]->work(given);
  for (unsigned i = 0; i < warp_size; ++i) lanes[i]->phase = Phase::ready;
  return true;
}

void run_warp(Thread* const* lanes, unsigned count) {
  do {
    for (unsigned i = 0; i < count; ++i) {
      running = lanes[in_order(i, count)];
      threadIdx = running->index;
      if (running->phase == Phase::ready) running->resume();
    }
  } while (hold_meeting(lanes, count));
}

bool run_block(const std::vector<Thread*>& threads) {
  const auto count = static_cast<unsigned>(threads.size());
  const unsigned warps = (count + warp_size - 1) / warp_size;
  for (Thread* thread : threads) thread->phase = Phase::ready;
  // After a fault the threads still run to their ends, so that their fibers can be used again.
  for (bool good = true;;) {
    for (unsigned i = 0; i < warps; ++i) {
      const unsigned first = in_order(i, warps) * warp_size;
      run_warp(&threads[first], std::min(warp_size, count - first));
    }
    if (std::all_of(threads.begin(), threads.end(), [](const Thread* thread) { return thread->phase == Phase::done; }))
      return good;
    for (Thread* thread : threads) {
      good = good && thread->phase == Phase::at_barrier && thread->barrier == threads[0]->barrier;
      if (thread->phase != Phase::done) thread->phase = Phase::ready;
    }
  }
}

std::string place_of(const std::string& file, int line) {
  return file.substr(file.rfind('/') + 1) + ':' + std::to_string(line);
}

}  // namespace

void barrier(const char* file, int line) {
  if (threadIdx.x == 0) record().barriers.insert(place_of(file, line));
  if (!settings().removed_barrier.empty() && settings().removed_barrier == place_of(file, line)) return;
  running->barrier = {file, line};
  running->stop(Phase::at_barrier);
}

void fault() { has_faulted = true; }

unsigned thread_in_block() { return running->number; }

void meet_in_warp(void (*work)(void* const* lanes), void* own) {
  running->work = work;
  running->given = own;
  running->stop(Phase::at_meeting);
}

unsigned shuffle(unsigned mask, unsigned value, unsigned source) {
  struct Lane {
    unsigned value, source, result;
  } own{value, source, 0};
  if (mask != ~0U || source >= warp_size) fault();
  meet_in_warp(
      [](void* const* lanes) {
        for (unsigned i = 0; i < warp_size; ++i) {
          Lane& lane = *static_cast<Lane*>(lanes[i]);
          lane.result = static_cast<Lane*>(lanes[lane.source % warp_size])->value;
        }
      },
      &own);
  return own.result;
}

bool run_grid(dim3 grid, dim3 block, std::size_t shared_bytes, const std::function<void()>& thread) {
  // Never destroyed: a fiber would have to be unwound.
  static auto& pool = *new std::deque<Thread>;
  std::vector<Thread*> threads(std::size_t{block.x} * block.y * block.z);
  for (std::size_t i = 0; i < threads.size(); ++i) {
    threads[i] = i < pool.size() ? &pool[i] : &pool.emplace_back();
    threads[i]->index = position_in(block, i);
    threads[i]->number = static_cast<unsigned>(i);
  }
  running_kernel = &thread;
  gridDim = grid;
  blockDim = block;
  bool good = true;
  const std::uint64_t count = std::uint64_t{grid.x} * grid.y * grid.z;
  for (std::uint64_t i = 0; i < count; ++i) {
    if (i == settings().end_blocks) i = std::max(i, count - i);
    blockIdx = position_in(grid, settings().reverse ? count - 1 - i : i);
    begin_block(shared_bytes);
    good = run_block(threads) && good;
  }
  running_kernel = nullptr;
  return !std::exchange(has_faulted, false) && good;
}

}  // namespace emulator
