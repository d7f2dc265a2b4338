// The entry points of the compiled CPU kernels, in kernels/cpu/.
#pragma once

#include <axial/backend/calls.hpp>
#include <cstddef>

namespace axial::detail::kernels::cpu {

/// Up to this many adjacent elements are not worth planning loops for.
inline constexpr std::int64_t longest_single_row = 8192;
inline constexpr int most_row_inputs = 8;

void run(const Copy& call);
/// Returns false if `function` met an element for which it is undefined.
bool run(const Map& call, RowFunction function);
/// The same for one row of at least `row_step` elements, whose inputs and result all have elements of `size` bytes.
bool run_row(RowFunction function, void* out, const RowInput* inputs, int input_count, std::int64_t count,
             std::int64_t size);
/// Returns false if it was asked for the position of the largest or smallest of nothing.
bool run(const Reduce& call);
void run(const Normalize& call);
void run(const Product& call);
Weight run(const PackWeight& call);
void run(const UnpackWeight& call);
void run(const Linear& call);
Weight run(const PackBlocks& call);
void run(const UnpackBlocks& call);
BadId run(const GatherRows& call);
void run(const Attention& call);
BadId run(const Gather& call);
BadId run(const Scatter& call);
void run(const Scan& call);
void run(const TopK& call);
BadId run(const GroupedProduct& call);
BadRow run(const DrawTokens& call);
void run(const Draw& call);
void run(const DrawMask& call);
void run(const SlideWindows& call);
Weight run(const PackFilter& call);
void run(const ApplyFilter& call);
void run(const Append& call);
void run(const Rotate& call);

/// Converts `count` adjacent elements. Floats convert to floats and integers to integers.
void convert(void* out, Type out_type, const void* in, Type in_type, std::int64_t count);

inline constexpr std::size_t alignment = 64;

/// Aligned memory from the cache. Throws `std::bad_alloc`.
void* allocate(std::size_t bytes);
void release(void* memory, std::size_t bytes) noexcept;
void set_cache_limit(std::size_t bytes);
std::size_t cached_bytes();
/// How many blocks have come from the system so far.
std::size_t blocks_obtained();

/// The most threads that a kernel started from this thread may use.
int thread_limit();
/// Sets the calling thread's own limit, 0 for none, and returns the one before.
int exchange_thread_limit(int limit);

/// The name of the instruction set that the kernels use.
const char* target_name();
/// Whether that includes AVX2 and FMA.
bool uses_avx2();

}  // namespace axial::detail::kernels::cpu
