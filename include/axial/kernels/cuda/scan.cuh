// Running sums, and the largest entries of each line.
#pragma once

#include <axial/kernels/cuda/layout.cuh>
#include <axial/kernels/cuda/reducers.cuh>
#include <axial/kernels/cuda/team.cuh>
#include <axial/kernels/order.hpp>

namespace axial::detail::kernels::cuda {

/// A team for each line along an axis that is no parent.
template <class Out, class T, class Lines, class Line>
struct LineJob {
  Lines lines;
  Line line;
  Team team;
  Out* out;
  const T* in;

  /// The valid length of the line number `index`, which starts at `start`.
  AXIAL_DEVICE std::int64_t length(std::int64_t index, const typename Line::At& start) const {
    return index < lines.count() && lines.is_valid(start) ? line.length(start) : 0;
  }
};

template <class Job>
struct ScanJob : Job {
  bool exclusive;
  bool reversed;
};

/// The neighbouring elements that a thread adds up by itself.
inline constexpr int scan_share = 4;

/// The team is within a warp.
template <class T, class Job>
__global__ void AXIAL_BLOCK_SIZE(block_size)
    scan_kernel(const __grid_constant__ ScanJob<Job> job, std::int64_t first_block) {
  const auto add = [](Wide<T> a, Wide<T> b) { return fn::Add::scalar(a, b); };
  const std::int64_t index = job.team.number(first_block + blockIdx.x);
  const auto start = job.lines.locate(index);
  const std::int64_t length = job.length(index, start);
  const auto at = [&](std::int64_t step) { return job.line.locate(job.reversed ? length - 1 - step : step, start); };
  Wide<T> carried = 0;
  for (std::int64_t chunk = 0; chunk < job.line.size(); chunk += scan_share * job.team.size()) {
    const std::int64_t first = chunk + scan_share * job.team.member();
    Wide<T> values[scan_share];
    Wide<T> total = 0;
    AXIAL_UNROLL
    for (int i = 0; i < scan_share; ++i) {
      values[i] = first + i < length ? static_cast<Wide<T>>(job.in[at(first + i).offsets[1]]) : 0;
      total = add(total, values[i]);
    }
    Wide<T> sum = carried;
    for (int distance = 1; distance < job.team.size(); distance *= 2) {
      const Wide<T> other = shuffled(total, distance);
      if ((job.team.member() & distance) != 0) sum = add(sum, other);
      total = add(total, other);
    }
    carried = add(carried, total);
    AXIAL_UNROLL
    for (int i = 0; i < scan_share; ++i) {
      const Wide<T> next = add(sum, values[i]);
      if (first + i < length) job.out[at(first + i).offsets[0]] = static_cast<T>(job.exclusive ? sum : next);
      sum = next;
    }
  }
}

struct Candidate {
  std::uint64_t key;
  std::int64_t position;

  AXIAL_DEVICE bool precedes(const Candidate& other) const {
    return key > other.key || (key == other.key && position < other.position);
  }
};

template <class Job>
struct TopJob : Job {
  std::int64_t count;
  /// All bits for the smallest entries.
  std::uint64_t flip;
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
      const Candidate candidate{order_key(job.in[job.line.locate(position, start).offsets[1]]) ^ job.flip, position};
      if (before.precedes(candidate) && candidate.precedes(best)) best = candidate;
    }
    before = job.team.combine(best, exchange, [](Candidate a, Candidate b) { return a.precedes(b) ? a : b; });
    if (place < length && job.team.member() == 0) job.out[job.line.locate(place, start).offsets[0]] = before.position;
  }
}

/// The lines along `Axis`, with teams of up to `threads` if that is innermost.
template <class Out, class T, class L, int Axis, class Call>
auto line_job(const Call& call, int threads) {
  using Lines = StaticLoops<L, L::domain.all() & ~axis_bit(Axis)>;
  using Line = StaticLoops<L, axis_bit(Axis)>;
  const Operand* const operands[] = {&call.out, &call.in};
  const Team team = L::domain.innermost() <= axis_bit(Axis)
                        ? Team::along_rows(call.domain.axes[Axis].size, scan_share, threads)
                        : Team{0, 0};
  return LineJob<Out, T, typename Lines::type, typename Line::type>{
      Lines::bind(call.domain, operands), Line::bind(call.domain, operands), team, static_cast<Out*>(call.out.data),
      static_cast<const T*>(call.in.data)};
}

/// The domain is not empty.
template <class T, class L, int Axis>
void scan(const Scan& call) {
  auto job = cuda::line_job<T, T, L, Axis>(call, warp_size);
  cuda::launch(scan_kernel<T, decltype(job)>, {job, call.exclusive, call.reversed},
               divide_up(job.lines.count(), block_size / job.team.size()));
}

template <class T, class L, int Axis>
void top(const TopK& call) {
  auto job = cuda::line_job<std::int64_t, T, L, Axis>(call, block_size);
  cuda::launch(top_kernel<decltype(job)>, {job, call.count, call.largest ? 0 : ~std::uint64_t{0}},
               divide_up(job.lines.count(), block_size / job.team.size()));
}

}  // namespace axial::detail::kernels::cuda
