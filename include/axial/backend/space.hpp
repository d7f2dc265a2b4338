// A space is where a tensor's elements live. `Backend<Space>` is all that operations know of it.
#pragma once

#include <axial/backend/formula.hpp>
#include <axial/backend/fused_calls.hpp>
#include <axial/backend/storage.hpp>
#include <axial/shape/dims.hpp>
#include <axial/shape/invalid.hpp>
#include <cstddef>
#include <memory>

namespace axial {

/// Main memory, and the CPU kernels.
struct Host {};

/// The memory of an NVIDIA GPU. Operations on its tensors need nvcc and `<axial/cuda.cuh>`.
struct Cuda {};

/// Shapes without elements. Its operations check and compute shapes, and a `Graph` records them.
struct Trace {};

/// `Trace` for the classroom: an operation that breaks a rule compiles, and is a red node of the graph.
struct Sketch {};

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
inline constexpr bool is_sketched_v<Sketch> = true;

/// The traits of a space like main memory. Others start from these.
struct PlainSpace {
  static constexpr bool is_space = true;
  /// Whether its tensors have elements at all.
  static constexpr bool has_elements = true;
  /// Whether code on the host may follow the pointers to them.
  static constexpr bool is_host_addressable = true;
  /// Whether a result may take over the buffer of an expiring operand.
  static constexpr bool reuses_buffers = true;
  /// Whether its backend runs the fused calls too.
  static constexpr bool has_fused_calls = false;

  /// Its `DLDeviceType`, and the number of the device that holds `data`.
  static constexpr int dlpack_device = 1;
  static int device_of(const char* /*operation*/, const void* /*data*/) { return 0; }

  /// The error of an operation in a file that does not see the backend.
  template <class Space>
  using WithoutBackend = errors::UnknownSpace<Space>;
};

/// What any compiler may know of a space. It is specialised where the space is declared.
template <class Space>
struct SpaceTraits : PlainSpace {
  static constexpr bool is_space = false;
};

template <>
struct SpaceTraits<Host> : PlainSpace {};

template <>
struct SpaceTraits<Cuda> : PlainSpace {
  static constexpr bool is_host_addressable = false;
  static constexpr bool has_fused_calls = true;

  static constexpr int dlpack_device = 2;
  static int device_of(const char* operation, const void* data);

  template <class Space>
  using WithoutBackend = errors::NeedsCuda<Space>;
};

template <>
struct SpaceTraits<Trace> : PlainSpace {
  static constexpr bool has_elements = false;
  static constexpr bool is_host_addressable = false;
  /// A buffer stands for the operation that wrote it.
  static constexpr bool reuses_buffers = false;
};
template <>
struct SpaceTraits<Sketch> : SpaceTraits<Trace> {};

/// Whether `X` is a space without elements, or an operand in one.
template <class X>
inline constexpr bool is_traced_v = !SpaceTraits<X>::has_elements;

template <class Space>
inline constexpr bool has_fused_calls_v = SpaceTraits<Space>::has_fused_calls;

/// Runs the calls of a space. docs/extending.md gives the contract.
template <class Space>
struct Backend {
  static constexpr bool exists = false;
};

template <>
struct Backend<Host> {
  static constexpr bool exists = true;

  static Allocation allocate(const char* operation, std::int64_t count, std::size_t element_size);

  static const std::int64_t* lengths(const char* /*operation*/, const Dims& dims, int axis) {
    return dims.lengths(axis);
  }

  /// After the call come its typed domain, output and inputs, for spaces that specialise on them or record them.
  template <class Call, class... Typed>
  static auto run(const char* /*operation*/, const Call& call, const Typed&... /*typed*/) {
    return kernels::cpu::run(call);
  }

  template <class Call, class... Typed>
  static void run(const char* /*operation*/, const Call& call, const kernels::Weight& weight,
                  const Typed&... /*typed*/) {
    kernels::cpu::run(call, weight);
  }

  template <class Formula, class... Typed>
  static bool map(const char* /*operation*/, const kernels::Map& call, const Typed&... /*typed*/) {
    return kernels::cpu::run(call, kernels::cpu::row_function<Formula>());
  }
};

/// Storage that keeps a caller's object alive.
Storage adopt(std::shared_ptr<const void> owner);

/// The size of `count` elements. Throws `ShapeError` if it overflows.
std::size_t checked_bytes(const char* operation, std::int64_t count, std::size_t element_size);

}  // namespace detail
}  // namespace axial
