// The largest entries of each line. A block selects those of one chunk in shared memory, and the sorted runs of a line
// are then merged, several at a time. Short lines are searched once for each entry instead.
#pragma once

#include <axial/backend/cuda/scan.cuh>
#include <axial/backend/order_key.hpp>

namespace axial::detail::kernels::cuda {

inline constexpr int longest_chunk = 2048;
inline constexpr int merged_runs = 8;

struct Candidate {
  std::uint64_t key;
  std::int64_t position;

  AXIAL_DEVICE bool precedes(const Candidate& other) const {
    return key > other.key || (key == other.key && position < other.position);
  }
};

/// For each line, `count` sorted runs with room for `size` entries, each of the best among `span` positions.
struct Runs {
  Candidate* entries;
  Divisor count;
  Divisor size;
  std::int64_t span;

  AXIAL_DEVICE Candidate* at(std::int64_t line, std::int64_t run) const {
    return entries + (line * count.value + run) * size.value;
  }

  /// The entries that `run` has in a line of that `length`.
  AXIAL_DEVICE std::int64_t filled(std::int64_t run, std::int64_t length) const {
    return larger<std::int64_t>(smaller(length - run * span, size.value), 0);
  }
};

template <class Job>
struct TopJob : Job {
  std::int64_t count;
  /// All bits for the smallest entries.
  std::uint64_t flip;
  /// What a kernel reads and makes. The last run has no entries: it is the result.
  Runs from;
  Runs to;

  template <class At>
  AXIAL_DEVICE Candidate candidate(const At& start, std::int64_t position) const {
    return {order_key(this->in[this->line.locate(position, start).offsets[1]]) ^ flip, position};
  }

  template <class At>
  AXIAL_DEVICE void put(std::int64_t index, const At& start, std::int64_t run, std::int64_t place,
                        const Candidate& entry) const {
    if (to.entries)
      to.at(index, run)[place] = entry;
    else
      this->out[this->line.locate(place, start).offsets[0]] = entry.position;
  }
};

/// Each pass over the line finds the best entry that follows the one before.
template <class Job>
__global__ void AXIAL_BLOCK_SIZE(block_size)
    top_kernel(const __grid_constant__ TopJob<Job> job, std::int64_t first_block) {
  __shared__ Candidate exchange[block_size];
  const std::int64_t index = job.team.number(first_block + blockIdx.x);
  const auto start = job.lines.locate(index);
  const std::int64_t length = job.length(index, start);
  Candidate before{~std::uint64_t{0}, -1};
  for (std::int64_t place = 0; place < job.count; ++place) {
    Candidate best{0, INT64_MAX};
    for (std::int64_t position = job.team.member(); position < length; position += job.team.size()) {
      const Candidate candidate = job.candidate(start, position);
      if (before.precedes(candidate) && candidate.precedes(best)) best = candidate;
    }
    before = job.team.combine(best, exchange, [](Candidate a, Candidate b) { return a.precedes(b) ? a : b; });
    if (place < length && job.team.member() == 0) job.put(index, start, 0, place, before);
  }
}

/// Sorts the best `kept` of `size` entries to the front; both are powers of two. This is a bitonic sort that drops the
/// worse half of each pair of runs once those are long enough. The whole block calls it.
AXIAL_DEVICE void select_best(Candidate* entries, int size, int kept) {
  const auto order = [entries](int first, int second) {
    const Candidate a = entries[first];
    const Candidate b = entries[second];
    if (!b.precedes(a)) return;
    entries[first] = b;
    entries[second] = a;
  };
  // Each round joins pairs of runs that start `gap` apart.
  for (int gap = 1, pairs = size / 2; gap < size; gap *= 2, pairs /= 2) {
    const int run = smaller(gap, kept);
    for (int i = thread_number(); i < pairs * run; i += block_size) {
      const int first = (i & -run) * (2 * gap / run);
      order(first + (i & (run - 1)), first + gap + run - 1 - (i & (run - 1)));
    }
    __syncthreads();
    const int half = smaller(gap, kept / 2);
    for (int distance = run / 2; distance > 0; distance /= 2) {
      for (int i = thread_number(); i < pairs * half; i += block_size) {
        const int within = i & (half - 1);
        const int first = (i - within) * (2 * gap / half) + 2 * (within & -distance) + (within & (distance - 1));
        order(first, first + distance);
      }
      __syncthreads();
    }
  }
}

template <class Job>
__global__ void AXIAL_BLOCK_SIZE(block_size)
    select_kernel(const __grid_constant__ TopJob<Job> job, std::int64_t first_block) {
  __shared__ Candidate entries[longest_chunk];
  const std::int64_t index = quotient(first_block + blockIdx.x, job.to.count);
  const std::int64_t run = first_block + blockIdx.x - index * job.to.count.value;
  const auto start = job.lines.locate(index);
  const std::int64_t length = job.length(index, start);
  const std::int64_t first = run * job.to.span;
  if (first >= length) return;
  int size = 1;
  while (size < smaller(length - first, job.to.span)) size *= 2;
  int kept = 1;
  while (kept < job.to.filled(run, length)) kept *= 2;
  for (int i = thread_number(); i < size; i += block_size)
    entries[i] = first + i < length ? job.candidate(start, first + i) : Candidate{0, INT64_MAX};
  __syncthreads();
  select_best(entries, size, kept);
  for (int i = thread_number(); i < job.to.filled(run, length); i += block_size)
    job.put(index, start, run, i, entries[i]);
}

/// A thread finds the place of one entry, by counting those before it in the other runs.
template <class Job>
__global__ void AXIAL_BLOCK_SIZE(block_size)
    merge_kernel(const __grid_constant__ TopJob<Job> job, std::int64_t first_block) {
  const Runs& from = job.from;
  const std::int64_t number = (first_block + blockIdx.x) * block_size + thread_number();
  const std::int64_t runs_before = quotient(number, from.size);
  const std::int64_t index = quotient(runs_before, from.count);
  const std::int64_t run = runs_before - index * from.count.value;
  const auto start = job.lines.locate(index);
  const std::int64_t length = job.length(index, start);
  std::int64_t place = number - runs_before * from.size.value;
  if (place >= from.filled(run, length)) return;
  const Candidate entry = from.at(index, run)[place];
  const std::int64_t group = run / merged_runs;
  for (std::int64_t other = group * merged_runs; other < (group + 1) * merged_runs && place < job.count; ++other) {
    std::int64_t low = 0;
    for (std::int64_t high = other == run ? 0 : from.filled(other, length); low < high;) {
      const std::int64_t middle = (low + high) / 2;
      if (from.at(index, other)[middle].precedes(entry))
        low = middle + 1;
      else
        high = middle;
    }
    place += low;
  }
  if (place < job.count) job.put(index, start, group, place, entry);
}

/// The result is not empty.
template <class T, class L, int Axis>
void top(const TopK& call) {
  constexpr std::int64_t short_line = 128;
  using Job = decltype(cuda::line_job<std::int64_t, T, L, Axis>(call, block_size));
  TopJob<Job> job{cuda::line_job<std::int64_t, T, L, Axis>(call, block_size),
                  call.count,
                  call.largest ? 0 : ~std::uint64_t{0},
                  {},
                  {}};
  const std::int64_t size = job.line.size();
  const std::int64_t lines = job.lines.count();
  if constexpr (L::domain.sizes[Axis] < 0 || L::domain.sizes[Axis] > short_line) {
    if (size > short_line && (call.count > 2 || lines < target().processors)) {
      Buffer read;
      for (std::int64_t span = longest_chunk; job.to.count.value != 1; span *= merged_runs) {
        job.from = job.to;
        job.to = {nullptr, divisor_of(divide_up(size, span)), divisor_of(smaller(call.count, span)), span};
        const auto entries = static_cast<std::size_t>(lines * job.to.count.value * job.to.size.value);
        Buffer written = job.to.count.value > 1 ? Buffer(entries * sizeof(Candidate)) : Buffer();
        job.to.entries = written.data<Candidate>();
        if (span == longest_chunk)
          cuda::launch(select_kernel<Job>, job, lines * job.to.count.value);
        else
          cuda::launch(merge_kernel<Job>, job,
                       divide_up(lines * job.from.count.value * job.from.size.value, block_size));
        read = std::move(written);
      }
      return;
    }
  }
  cuda::launch(top_kernel<Job>, job, divide_up(lines, block_size / job.team.size()));
}

}  // namespace axial::detail::kernels::cuda
