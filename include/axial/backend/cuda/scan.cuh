// Running sums. A few long lines are cut into parts: one launch adds up each, and a second goes on from those totals.
#pragma once

#include <axial/backend/cuda/layout.cuh>
#include <axial/backend/cuda/reducers.cuh>
#include <axial/backend/cuda/team.cuh>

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

template <class T, class Job>
struct ScanJob : Job {
  bool exclusive;
  bool reversed;
  /// Otherwise it only makes the totals.
  bool writes;
  Divisor line_count;
  std::int64_t parts;
  std::int64_t part_size;
  /// Of each part of each line.
  Wide<T>* totals;
};

/// The neighbouring elements that a thread adds up by itself.
inline constexpr int scan_share = 4;
/// A shorter line is not worth a second launch.
inline constexpr std::int64_t shortest_cut_scan = 2048;

/// The team is within a warp.
template <class T, class Job>
__global__ void AXIAL_BLOCK_SIZE(block_size)
    scan_kernel(const __grid_constant__ ScanJob<T, Job> job, std::int64_t first_block) {
  const auto add = [](Wide<T> a, Wide<T> b) { return fn::Add::scalar(a, b); };
  const std::int64_t number = job.team.number(first_block + blockIdx.x);
  const std::int64_t part = quotient(number, job.line_count);
  const std::int64_t index = number - part * job.line_count.value;
  const auto start = job.lines.locate(index);
  const std::int64_t length = part < job.parts ? job.length(index, start) : 0;
  const auto at = [&](std::int64_t step) { return job.line.locate(job.reversed ? length - 1 - step : step, start); };
  Wide<T> carried = 0;
  if (job.writes && job.totals) {
    for (std::int64_t before = job.team.member(); length > 0 && before < part; before += job.team.size())
      carried = add(carried, job.totals[index * job.parts + before]);
    for (int distance = 1; distance < job.team.size(); distance *= 2)
      carried = add(carried, shuffled(carried, distance));
  }
  for (std::int64_t chunk = 0; chunk < job.part_size; chunk += scan_share * job.team.size()) {
    const std::int64_t first = part * job.part_size + chunk + scan_share * job.team.member();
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
      if (job.writes && first + i < length)
        job.out[at(first + i).offsets[0]] = static_cast<T>(job.exclusive ? sum : next);
      sum = next;
    }
  }
  if (!job.writes && part < job.parts && job.team.member() == 0) job.totals[index * job.parts + part] = carried;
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

template <class T, class Job>
void launch_scan(const Job& job, const Scan& call) {
  const std::int64_t size = call.domain.axes[call.axis].size;
  const std::int64_t lines = job.lines.count();
  const std::int64_t round = scan_share * job.team.size();
  // Each part adds up the totals of those before it, so they cannot be too many.
  const std::int64_t room =
      smaller<std::int64_t>(target().processors * 1024 / (lines * job.team.size()), 128 * job.team.size());
  const std::int64_t part_size =
      larger<std::int64_t>(divide_up(size, larger<std::int64_t>(room, 1) * round), 4) * round;
  const std::int64_t parts = size < shortest_cut_scan ? 1 : divide_up(size, part_size);
  const Buffer totals = parts > 1 ? Buffer(static_cast<std::size_t>(lines * parts) * sizeof(Wide<T>)) : Buffer();
  const auto run = [&](bool writes) {
    cuda::launch(scan_kernel<T, Job>,
                 {job, call.exclusive, call.reversed, writes, divisor_of(lines), parts, parts > 1 ? part_size : size,
                  totals.data<Wide<T>>()},
                 divide_up(lines * parts, block_size / job.team.size()));
  };
  if (parts > 1) run(false);
  run(true);
}

/// The domain is not empty.
template <class T, class L, int Axis>
void scan(const Scan& call) {
  cuda::launch_scan<T>(cuda::line_job<T, T, L, Axis>(call, warp_size), call);
}

}  // namespace axial::detail::kernels::cuda
