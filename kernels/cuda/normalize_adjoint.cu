// The adjoints of softmax and the norms. A team passes over its line up to three times, and the cache keeps it.
#include <axial/backend/cuda/any_layout.hpp>
#include <axial/backend/cuda/any_loops.cuh>
#include <axial/backend/cuda/team.cuh>
#include <axial/backend/functions.hpp>

namespace axial::detail::kernels::cuda::any_layout {
namespace {

template <class Real>
struct LineAdjointJob {
  enum Track { value_track, adjoint_track, gain_track, result_track, term_track, track_count };
  enum Nest { lines, line, nest_count };
  using AllLoops = AnyLoops<track_count, nest_count, any_width<Real>>;

  AllLoops loops;
  Team team;
  Normalization kind;
  bool adds;
  Real epsilon;
  /// The result of a softmax, or the input of a norm.
  const Real* values;
  const Real* adjoints;
  /// These three may be null. The gain's adjoint is a sum of the `terms`.
  const Real* gains;
  Real* results;
  Real* terms;
};

/// Sums over a line. For a norm, a value is taken from the mean, and an adjoint is times the gain.
template <class Real>
struct LineSums {
  Real values;
  Real squares;
  Real adjoints;
  Real products;

  AXIAL_DEVICE LineSums operator()(LineSums a, LineSums b) const {
    return {a.values + b.values, a.squares + b.squares, a.adjoints + b.adjoints, a.products + b.products};
  }
};

template <class Real>
__global__ void AXIAL_BLOCK_SIZE(block_size)
    line_adjoint_kernel(const __grid_constant__ LineAdjointJob<Real> job, EarlyStart start) {
  using Job = LineAdjointJob<Real>;
  using Sums = LineSums<Real>;
  using Lanes = Pack<Real, any_width<Real>>;
  constexpr int width = any_width<Real>;
  const std::int64_t index = job.team.number(start.wait());
  __shared__ Sums exchange[block_size];
  const auto first = job.loops.locate(index, {}, Job::lines);
  const bool exists = index < job.loops.count(Job::lines) && job.loops.is_valid(first, Job::lines);
  const auto size = static_cast<Real>(exists ? job.loops.length(first, Job::line) : 0);
  const auto weighted = [](Real value, Real weight) { return fn::Weighted::scalar(value, weight); };

  // Calls `visit(at, mask, values)` for this thread's packs.
  const auto pass = [&](const auto& visit) {
    for (std::int64_t step = job.team.member(); exists && step < job.loops.count(Job::line); step += job.team.size()) {
      const auto at = job.loops.locate(step, first, Job::line);
      const unsigned mask = job.loops.lanes(at);
      if (mask == 0) break;
      visit(at, mask, job.loops.template load<Job::value_track>(job.values, at, mask));
    }
  };
  const auto with_gains = [&](Lanes adjoints, const typename Job::AllLoops::At& at, unsigned mask) {
    if (!job.gains) return adjoints;
    const Lanes gains = job.loops.template load<Job::gain_track>(job.gains, at, mask);
    AXIAL_UNROLL
    for (int lane = 0; lane < width; ++lane) adjoints.lanes[lane] = weighted(gains.lanes[lane], adjoints.lanes[lane]);
    return adjoints;
  };

  const bool centers = job.kind == Normalization::layer_norm;
  Real center = 0;
  if (centers) {
    pass([&](const auto& /*at*/, unsigned /*mask*/, const Lanes& values) {
      AXIAL_UNROLL
      for (const Real value : values.lanes) center += value;
    });
    center = job.team.combine(Sums{center, 0, 0, 0}, exchange, Sums{}).values / size;
  }
  Sums sums{};
  pass([&](const auto& at, unsigned mask, const Lanes& values) {
    const Lanes adjoints = with_gains(job.loops.template load<Job::adjoint_track>(job.adjoints, at, mask), at, mask);
    AXIAL_UNROLL
    for (int lane = 0; lane < width; ++lane) {
      if ((mask >> lane & 1) == 0) continue;
      const Real value = values.lanes[lane] - center;
      sums = Sums{}(sums, {value, value * value, adjoints.lanes[lane], weighted(value, adjoints.lanes[lane])});
    }
  });
  sums = job.team.combine(sums, exchange, Sums{});

  // What rounding left of the mean, as in the forward kernel.
  const Real rest = centers ? sums.values / size : 0;
  const bool is_l2 = job.kind == Normalization::l2;
  const Real root = std::sqrt(is_l2 ? sums.squares : fn::Relu::scalar(sums.squares / size - rest * rest) + job.epsilon);
  // Below epsilon, the divisor of `l2` is a constant.
  const bool is_clamped = is_l2 && root <= job.epsilon;
  const Real scale = 1 / (is_clamped ? job.epsilon : root);
  const Real mean_adjoint = centers ? sums.adjoints / size : 0;
  const Real mean_product =
      is_clamped ? 0 : weighted(scale, sums.products - weighted(rest, sums.adjoints)) / (is_l2 ? 1 : size);
  pass([&](const auto& at, unsigned mask, const Lanes& values) {
    Lanes terms = job.loops.template load<Job::adjoint_track>(job.adjoints, at, mask);
    const Lanes adjoints = with_gains(terms, at, mask);
    Lanes results{};
    if (job.adds) results = job.loops.template load<Job::result_track>(static_cast<const Real*>(job.results), at, mask);
    AXIAL_UNROLL
    for (int lane = 0; lane < width; ++lane) {
      const Real value = values.lanes[lane];
      const Real adjoint = adjoints.lanes[lane];
      if (job.kind == Normalization::softmax) {
        results.lanes[lane] += weighted(adjoint - sums.products, value);
      } else if (job.kind == Normalization::log_softmax) {
        results.lanes[lane] += adjoint - weighted(std::exp(value), sums.adjoints);
      } else {
        const Real normal = (value - center - rest) * scale;
        results.lanes[lane] += weighted(scale, adjoint - mean_adjoint - weighted(normal, mean_product));
        terms.lanes[lane] = weighted(normal, terms.lanes[lane]);
      }
    }
    if (job.results) job.loops.template store<Job::result_track>(job.results, at, mask, results);
    if (job.terms) job.loops.template store<Job::term_track>(job.terms, at, mask, terms);
  });
}

bool suits_lines(const NormalizeAdjoint& call, const Operand& values) {
  const auto is_adjacent = [&](const Operand& operand) { return !operand.data || operand.strides[call.axis] == 1; };
  const auto is_one_line = [&](const Operand& operand) {
    bool suits = is_adjacent(operand);
    for (int axis = 0; operand.data && axis < call.domain.rank; ++axis)
      suits = suits && (axis == call.axis || call.domain.axes[axis].size == 1 || operand.strides[axis] == 0);
    return suits;
  };
  return is_adjacent(values) && is_adjacent(call.out_adjoint) && is_adjacent(call.in_adjoint) &&
         is_one_line(call.gain_adjoint) && is_one_line(call.bias_adjoint) &&
         !has_parent(call.domain, axis_bit(call.axis));
}

/// Adds all lines of `terms` to `total`.
void add_up(const NormalizeAdjoint& call, const Operand& total, const Operand& terms) {
  run(Fold{Reduction::sum, call.domain, ~axis_bit(call.axis), total, terms, nullptr, true});
}

template <class Real>
void launch_line_adjoint(const NormalizeAdjoint& call, const Operand& values, bool is_norm) {
  using Job = LineAdjointJob<Real>;
  const Domain& domain = call.domain;
  const Operand none{nullptr, values.type, {}};
  Operand terms = none;
  Buffer term_memory;
  if (is_norm && call.gain_adjoint.data) {
    std::int64_t count = domain.axes[call.axis].size;
    for (int axis = domain.rank - 1; axis >= 0; --axis) {
      terms.strides[axis] = axis == call.axis ? 1 : std::exchange(count, count * domain.axes[axis].size);
    }
    term_memory = Buffer(static_cast<std::size_t>(count) * sizeof(Real));
    terms.data = term_memory.data();
  }
  const Operand& gains = is_norm && call.gain.data ? call.gain : none;
  const Operand& results = call.in_adjoint.data ? call.in_adjoint : none;
  const Operand* const operands[] = {&values, &call.out_adjoint, &gains, &results, &terms};
  Job job{{},
          {},
          call.kind,
          results.data && call.adds,
          static_cast<Real>(call.epsilon),
          static_cast<const Real*>(values.data),
          static_cast<const Real*>(call.out_adjoint.data),
          static_cast<const Real*>(gains.data),
          static_cast<Real*>(results.data),
          static_cast<Real*>(terms.data)};
  const Buffer strides = job.loops.bind(domain, operands, {~axis_bit(call.axis), axis_bit(call.axis)});
  job.team = Team::along_rows(job.loops.count(Job::line), 4, block_size);
  launch(line_adjoint_kernel<Real>, job, divide_up(job.loops.count(Job::lines), block_size / job.team.size()));
  if (terms.data) add_up(call, call.gain_adjoint, terms);
}

}  // namespace

bool run(const NormalizeAdjoint& call) {
  const bool is_norm = call.kind != Normalization::softmax && call.kind != Normalization::log_softmax;
  const Operand& values = is_norm ? call.in : call.out;
  if (!suits_lines(call, values)) return false;
  // First, as the input's adjoint may take the place of the result's.
  if (is_norm && call.bias_adjoint.data) add_up(call, call.bias_adjoint, call.out_adjoint);
  if (call.in_adjoint.data || (is_norm && call.gain_adjoint.data))
    with_computed_float(values.type, [&](auto zero) { launch_line_adjoint<decltype(zero)>(call, values, is_norm); });
  return true;
}

}  // namespace axial::detail::kernels::cuda::any_layout
