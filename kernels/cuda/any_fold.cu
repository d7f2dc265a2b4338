// Reductions and running sums for any layout. They share out their work as reduce.cuh and scan.cuh do.
#include <axial/backend/cuda/any_layout.hpp>
#include <axial/backend/cuda/any_loops.cuh>
#include <axial/backend/cuda/reduce.cuh>
#include <axial/backend/cuda/scan.cuh>
#include <cstdlib>

namespace axial::detail::kernels::cuda::any_layout {
namespace {

/// The axis along which the elements of `operand` are closest, or none.
Axes closest_axis(const Domain& domain, const Operand& operand) {
  Axes closest = 0;
  std::int64_t least = INT64_MAX;
  for (int axis = 0; axis < domain.rank; ++axis) {
    const std::int64_t distance = std::abs(operand.strides[axis]);
    if (domain.axes[axis].size == 1 || distance == 0 || distance > least) continue;
    closest = axis_bit(axis);
    least = distance;
  }
  return closest;
}

struct Folded {
  double value;
  std::int64_t count;
};

struct JoinFolded {
  Reduction kind;

  AXIAL_DEVICE Folded none() const { return {kind == Reduction::prod ? 1.0 : 0.0, 0}; }
  AXIAL_DEVICE Folded operator()(Folded a, Folded b) const {
    return {kind == Reduction::prod ? a.value * b.value : a.value + b.value, a.count + b.count};
  }
};

template <class T>
struct FoldJob {
  enum Track { in_track, factor_track, out_track, track_count };
  enum Nest { kept, gone, nest_count };
  using AllLoops = AnyLoops<track_count, nest_count, any_width<T>>;

  AllLoops loops;
  JoinFolded join;
  /// The results of a step of the kept loops: the lanes of a pack, or 1 if the packs lie along the others.
  int results;
  bool adds;
  Team team;
  Divisor parts;
  std::int64_t part_size;
  const T* in;
  const T* factor;
  T* out;
  /// For several parts, the totals of each result side by side.
  Folded* totals;

  AXIAL_DEVICE void emit(const typename AllLoops::At& at, int lane, Folded total) const {
    if (lane > 0 && (loops.padded_lanes(at) >> lane & 1) == 0) return;
    if (join.kind == Reduction::mean && total.count > 0) total.value /= static_cast<double>(total.count);
    T& result = out[loops.lane_offset(at, out_track, lane)];
    result = static_cast<T>(adds ? result + total.value : total.value);
  }
};

template <class T>
__global__ void AXIAL_BLOCK_SIZE(block_size) fold_kernel(const __grid_constant__ FoldJob<T> job, EarlyStart start) {
  using Job = FoldJob<T>;
  constexpr int width = any_width<T>;
  constexpr int share = reduce_share / 2;
  const std::int64_t block = start.wait();
  __shared__ Folded exchange[block_size];
  const std::int64_t tile = quotient(block, job.parts);
  const std::int64_t part = block - tile * job.parts.value;
  const std::int64_t index = job.team.number(tile);
  const bool exists = index < job.loops.count(Job::kept);
  const auto result = job.loops.locate(index, {}, Job::kept);
  const std::int64_t end = exists ? smaller(job.loops.count(Job::gone), (part + 1) * job.part_size) : 0;

  Folded totals[width];
  AXIAL_UNROLL
  for (Folded& total : totals) total = job.join.none();
  for (std::int64_t first = part * job.part_size + job.team.member(); first < end; first += share * job.team.size()) {
    Pack<T, width> values[share] = {};
    Pack<T, width> factors[share] = {};
    unsigned masks[share];
    AXIAL_UNROLL
    for (int i = 0; i < share; ++i) {
      const std::int64_t step = first + i * job.team.size();
      const auto at = job.loops.locate(step, result, Job::gone);
      masks[i] = step < end ? job.loops.lanes(at) : 0;
      if (masks[i] == 0) continue;
      values[i] = job.loops.template load<Job::in_track>(job.in, at, masks[i]);
      if (job.factor) factors[i] = job.loops.template load<Job::factor_track>(job.factor, at, masks[i]);
    }
    AXIAL_UNROLL
    for (int i = 0; i < share * width; ++i) {
      const int lane = i % width;
      if ((masks[i / width] >> lane & 1) == 0) continue;
      const double value = values[i / width].lanes[lane];
      totals[lane] = job.join(totals[lane], {job.factor ? value * factors[i / width].lanes[lane] : value, 1});
    }
  }

  AXIAL_UNROLL
  for (int lane = 1; lane < width; ++lane) {
    if (job.results == 1) totals[0] = job.join(totals[0], totals[lane]);
  }
  AXIAL_UNROLL
  for (int lane = 0; lane < width; ++lane) {
    if (lane >= job.results) break;
    const Folded total = job.team.combine(totals[lane], exchange, job.join);
    if (job.team.member() != 0 || !exists) continue;
    if (job.totals)
      job.totals[(index * job.results + lane) * job.parts.value + part] = total;
    else
      job.emit(result, lane, total);
  }
}

/// Joins the parts of each result.
template <class T>
__global__ void AXIAL_BLOCK_SIZE(block_size)
    finish_fold_kernel(const __grid_constant__ FoldJob<T> job, EarlyStart start) {
  const std::int64_t number = job.team.number(start.wait());
  __shared__ Folded exchange[block_size];
  const std::int64_t index = job.results == 1 ? number : number / any_width<T>;
  const bool exists = index < job.loops.count(FoldJob<T>::kept);
  Folded total = job.join.none();
  for (std::int64_t part = job.team.member(); exists && part < job.parts.value; part += job.team.size())
    total = job.join(total, job.totals[number * job.parts.value + part]);
  total = job.team.combine(total, exchange, job.join);
  if (exists && job.team.member() == 0)
    job.emit(job.loops.locate(index, {}, FoldJob<T>::kept), static_cast<int>(number - index * job.results), total);
}

template <class T>
void launch_fold(const Fold& call) {
  using Job = FoldJob<T>;
  const bool by_columns = (closest_axis(call.domain, call.in) & ~call.gone) != 0;
  const Operand* const operands[] = {&call.in, call.factor ? call.factor : &call.in, &call.out};
  Job job{};
  const Buffer strides =
      job.loops.bind(call.domain, operands, {~call.gone, call.gone}, by_columns ? Job::kept : Job::gone);
  const ReductionCut cut = cut_reduction(job.loops.count(Job::kept), job.loops.count(Job::gone), by_columns);
  job.join = {call.kind};
  job.results = by_columns ? any_width<T> : 1;
  job.adds = call.adds;
  job.team = cut.team;
  job.parts = divisor_of(cut.parts);
  job.part_size = cut.part_size;
  job.in = static_cast<const T*>(call.in.data);
  job.factor = call.factor ? static_cast<const T*>(call.factor->data) : nullptr;
  job.out = static_cast<T*>(call.out.data);
  const std::int64_t count = job.loops.count(Job::kept) * job.results;
  const Buffer totals = cut.parts > 1 ? Buffer(static_cast<std::size_t>(count * cut.parts) * sizeof(Folded)) : Buffer();
  job.totals = totals.data<Folded>();
  launch(fold_kernel<T>, job, cut.tiles * cut.parts);
  if (cut.parts == 1) return;
  job.team = Team::along_rows(cut.parts, reduce_share, block_size);
  launch(finish_fold_kernel<T>, job, divide_up(count, block_size / job.team.size()));
}

/// What `scan_kernel` asks of a `LineJob`. The first nest numbers the lines, and the second is one line.
template <class T>
struct AnyLineJob {
  using Lines = AnyLoops<2, 2>;

  struct Line {
    std::int64_t out_stride;
    std::int64_t in_stride;

    AXIAL_DEVICE Lines::At locate(std::int64_t step, const Lines::At& start) const {
      return {{start.offsets[0] + step * out_stride, start.offsets[1] + step * in_stride}, start.point};
    }
  };

  Lines lines;
  Line line;
  Team team;
  T* out;
  const T* in;

  AXIAL_DEVICE std::int64_t length(std::int64_t index, const Lines::At& start) const {
    return index < lines.count() && lines.is_valid(start) ? lines.length(start, 1) : 0;
  }
};

}  // namespace

void run(const Fold& call) {
  with_computed_float(call.in.type, [&](auto zero) { launch_fold<decltype(zero)>(call); });
}

void run(const Scan& call) {
  const Axes along = axis_bit(call.axis);
  const Team team = closest_axis(call.domain, call.out) == along
                        ? Team::along_rows(call.domain.axes[call.axis].size, scan_share, warp_size)
                        : Team{0, 0};
  const Operand* const operands[] = {&call.out, &call.in};
  with_computed_float(call.in.type, [&](auto zero) {
    using T = decltype(zero);
    AnyLineJob<T> job{{},
                      {call.out.strides[call.axis], call.in.strides[call.axis]},
                      team,
                      static_cast<T*>(call.out.data),
                      static_cast<const T*>(call.in.data)};
    const Buffer strides = job.lines.bind(call.domain, operands, {~along, along});
    launch_scan<T>(job, call);
  });
}

}  // namespace axial::detail::kernels::cuda::any_layout
