// Random values and dropout masks, a block at a time.
#include "simd/random.hpp"

#include <algorithm>
#include <axial/backend/host/kernels.hpp>
#include <axial/backend/random.hpp>

#include "threads.hpp"

namespace axial::detail::kernels::cpu {
namespace {

constexpr std::int64_t draw_block = 1024;

/// Calls `draw(first, count)` for blocks that cover `total` values, each of which costs as much as `cost` copies.
template <class Draw>
void for_draw_blocks(std::int64_t total, double cost, const Draw& draw) {
  constexpr std::int64_t task_size = 4 * draw_block;
  parallel_for(threads_for(static_cast<double>(total) * cost), (total + task_size - 1) / task_size,
               [&](std::int64_t task) {
                 const std::int64_t end = std::min(total, (task + 1) * task_size);
                 for (std::int64_t first = task * task_size; first < end; first += draw_block)
                   draw(first, std::min(draw_block, end - first));
               });
}

template <class T>
void draw_uniform(const Draw& call, std::int64_t first, std::int64_t count) {
  double shares[draw_block];
  random_loops().shares(shares, call.seed, first, round_up(count, draw_step));
  // This is no vector loop, where a fused multiply-add would make the values depend on the instruction set.
  T* const out = static_cast<T*>(call.out) + first;
  const double low = call.low;
  const double high = call.high;
#pragma omp simd
  for (std::int64_t i = 0; i < count; ++i) out[i] = uniform_between<T>(low, high, shares[i]);
}

template <class T>
void draw_normal(const Draw& call, std::int64_t first, std::int64_t count) {
  Computed<T> values[draw_block];
  if constexpr (std::is_same_v<T, double>) {
    // The last bits of a double are the C library's.
    for (std::int64_t i = 0; i < count; i += 2) normal_pair(values + i, call.seed, first + i);
  } else {
    random_loops().normal(values, call.seed, first, round_up(count, draw_step));
  }
  convert(static_cast<T*>(call.out) + first, call.type, values, computed_as(call.type), count);
}

/// The seed of each entry of a mask, which is a sum with a term for each axis.
class EntrySeeds {
 public:
  explicit EntrySeeds(const DrawMask& call) : call_(call), outer_rank_(call.rank) {
    inner_[0] = 0;
    while (outer_rank_ > 0 && call.sizes[outer_rank_ - 1] <= most_inner / inner_count_) {
      const int axis = --outer_rank_;
      for (std::int64_t i = call.sizes[axis] - 1; i >= 0; --i) {
        const std::uint64_t term = bits_at(call.axis_seeds[axis], i);
        for (std::int64_t j = 0; j < inner_count_; ++j) inner_[i * inner_count_ + j] = inner_[j] + term;
      }
      inner_count_ *= call.sizes[axis];
    }
  }

  void list(std::uint64_t* out, std::int64_t first, std::int64_t count) const {
    if (outer_rank_ == 0) return add_to_inner(out, call_.seed, first, count);
    const int last = outer_rank_ - 1;
    const std::uint64_t last_seed = call_.axis_seeds[last];
    const std::int64_t last_size = call_.sizes[last];
    const std::int64_t width = inner_count_;
    std::int64_t column = first % width;
    std::int64_t position = first / width % last_size;
    for (std::int64_t line = first / width / last_size; count > 0; ++line, position = 0) {
      const std::uint64_t start = seed_of_line(line);
      const std::uint64_t alone = start + inner_[0];
      // A last axis that is too long for the table has no inner sums.
      for (; width == 1 && position < last_size && count > 0; ++position, --count)
        *out++ = alone + bits_at(last_seed, position);
      for (; position < last_size && count > 0; ++position, column = 0) {
        const std::int64_t taken = std::min(count, width - column);
        add_to_inner(out, start + bits_at(last_seed, position), column, taken);
        out += taken;
        count -= taken;
      }
    }
  }

 private:
  static constexpr std::int64_t most_inner = 4096;

  /// The sum over the outer axes but the last.
  std::uint64_t seed_of_line(std::int64_t line) const {
    std::uint64_t seed = call_.seed;
    for (int axis = outer_rank_ - 2; axis >= 0; line /= call_.sizes[axis--])
      seed += bits_at(call_.axis_seeds[axis], line % call_.sizes[axis]);
    return seed;
  }

  void add_to_inner(std::uint64_t* out, std::uint64_t seed, std::int64_t first, std::int64_t count) const {
#pragma omp simd
    for (std::int64_t i = 0; i < count; ++i) out[i] = seed + inner_[first + i];
  }

  const DrawMask& call_;
  int outer_rank_;
  /// The sums over as many of the last axes as fit here.
  std::int64_t inner_count_ = 1;
  std::uint64_t inner_[most_inner];
};

}  // namespace

void run(const Draw& call) {
  with_float(call.type, [&](auto zero) {
    using T = decltype(zero);
    const auto draw = call.is_normal ? &draw_normal<T> : &draw_uniform<T>;
    for_draw_blocks(call.count, call.is_normal ? 12 : 4,
                    [&](std::int64_t first, std::int64_t count) { draw(call, first, count); });
  });
}

void run(const DrawMask& call) {
  if (call.count == 0) return;
  const EntrySeeds entries(call);
  for_draw_blocks(call.count, 6, [&](std::int64_t first, std::int64_t count) {
    std::uint64_t seeds[draw_block];
    bool kept[draw_block];
    const std::int64_t padded = round_up(count, draw_step);
    entries.list(seeds, first, count);
    std::fill(seeds + count, seeds + padded, 0);
    random_loops().kept(kept, seeds, call.rate, padded);
    std::copy_n(kept, count, call.out + first);
  });
}

}  // namespace axial::detail::kernels::cpu
