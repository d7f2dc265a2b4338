// The `Host` space, its settings and its backend.
#pragma once

#include <axial/backend/host/evaluator.hpp>
#include <axial/backend/space.hpp>

namespace axial {

/// Main memory, and the CPU kernels.
struct Host {};

/// While it lives, operations on this thread use at most `threads` threads. It cannot raise an enclosing limit.
class ThreadLimit {
 public:
  explicit ThreadLimit(int threads);
  ThreadLimit(const ThreadLimit&) = delete;
  ThreadLimit& operator=(const ThreadLimit&) = delete;
  ~ThreadLimit();

 private:
  int enclosing_;
};

/// Bounds the freed memory that is kept for later tensors, and releases any above that. The default is 256 MiB.
/// Each GPU keeps as much, and releases the rest when Axial next waits for it.
void set_cache_limit(std::size_t bytes);

/// The freed host memory that is being kept.
std::size_t cached_bytes();

/// The instruction set that the CPU kernels use, such as "AVX2".
const char* cpu_target();

namespace detail {

template <>
struct SpaceTraits<Host> : PlainSpace {
  static constexpr bool has_image_calls = true;
  static constexpr bool has_decoder_calls = true;
  static constexpr bool has_random_calls = true;
};

template <>
struct Backend<Host> {
  static constexpr bool exists = true;

  static Allocation allocate(const char* operation, std::int64_t count, std::size_t element_size);

  static const std::int64_t* lengths(const char* /*operation*/, const Dims& dims, int axis) {
    return dims.lengths(axis);
  }

  template <class Call, class Known, class... Typed>
  static auto run(const char* /*operation*/, const Call& call, Known /*known*/, const Typed&... /*typed*/) {
    return kernels::cpu::run(call);
  }

  template <class Formula, class... Typed>
  static bool run(const char* /*operation*/, const kernels::Map& call, kernels::KnownTypes<Formula> /*formula*/,
                  const Typed&... /*typed*/) {
    return kernels::cpu::run(call, kernels::cpu::row_function<Formula>());
  }
};

}  // namespace detail
}  // namespace axial
