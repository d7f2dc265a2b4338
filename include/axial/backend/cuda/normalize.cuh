// Softmax and the norms. A team keeps its line in registers, so it reads and writes memory once. A line that does not
// fit goes in chunks, and is read again for each pass.
#pragma once

#include <axial/backend/combine.hpp>
#include <axial/backend/cuda/layout.cuh>
#include <axial/backend/cuda/long_softmax.cuh>
#include <axial/backend/cuda/team.cuh>

namespace axial::detail::kernels::cuda {

inline constexpr int largest_team = 512;

template <class T>
struct Sums {
  T first;
  T second;
};

struct AddSums {
  template <class T>
  AXIAL_DEVICE Sums<T> operator()(Sums<T> a, Sums<T> b) const {
    return {a.first + b.first, a.second + b.second};
  }
};

struct LargerSums {
  template <class T>
  AXIAL_DEVICE Sums<T> operator()(Sums<T> a, Sums<T> b) const {
    return {std::fmax(a.first, b.first), 0};
  }
};

/// Each thread holds `Share` packs. With `Fits`, that is known to be the whole line. Unless `FullTeam` is -1, a team
/// of `2^FullTeam` holds exactly one line, so that no element needs a check of its own.
template <class T, int Share, bool Fits, int FullTeam, class Lines, class Line>
struct NormalizeJob {
  using Element = T;
  using At = typename Line::At;
  static constexpr int share = Share;
  static constexpr int width = Line::width;
  static constexpr bool fits = Fits;
  static constexpr int full_team = FullTeam;

  Lines lines;
  Line line;
  Team team;
  std::int64_t chunks;
  Computed<T> epsilon;
  T* out;
  const T* in;
  const T* gain;
  const T* bias;
};

/// A thread's part of one line.
template <class Job>
class LinePart {
  using T = typename Job::Element;
  using Real = Computed<T>;
  /// Sums over many chunks need more digits.
  using Running = std::conditional_t<Job::fits, Real, double>;
  enum Track { out_track, in_track, gain_track, bias_track };
  static constexpr int count = Job::share * Job::width;
  static constexpr Real lowest = minus_infinity<Real>;
  static constexpr bool is_full = Job::full_team >= 0;
  static_assert(count <= 32, "the valid lanes are the bits of one word");

 public:
  AXIAL_DEVICE LinePart(const Job& job, std::int64_t index, Sums<Real>* exchange)
      : job_(job), start_(job.lines.locate(index)), exists_(index < job.lines.count()), exchange_(exchange) {}

  template <bool Logarithm>
  AXIAL_DEVICE void softmax() {
    Real top = lowest;
    Running sum = 0;
    for (std::int64_t chunk = 0; chunk < chunks(); ++chunk) {
      load(chunk, lowest);
      const Real before = top;
      // A NaN gets lost here, but it comes back in the exponentials.
      AXIAL_UNROLL
      for (const Real value : values_) top = std::fmax(top, value);
      if (chunk > 0) sum *= std::exp(before - shift_for(top));
      sum += exponentiate<!Logarithm>(top);
    }
    const Real shift = shift_for(team().combine({top, 0}, exchange_, LargerSums{}).first);
    const Real weight = std::exp(top - shift);
    Real total = team().combine({static_cast<Real>(sum) * weight, 0}, exchange_, AddSums{}).first;
    if (total == 0) total = 1;
    const Real factor = Logarithm ? std::log(total) : weight / total;
    for (std::int64_t chunk = 0; chunk < chunks(); ++chunk) {
      if (chunks() > 1) load(chunk, lowest);
      if (chunks() > 1 && !Logarithm) exponentiate<true>(top);
      AXIAL_UNROLL
      for (Real& value : values_) value = Logarithm ? value - shift - factor : value * factor;
      store<false, false>(chunk);
    }
  }

  template <Normalization Kind, bool HasGain, bool HasBias>
  AXIAL_DEVICE void norm() {
    constexpr bool centers = Kind == Normalization::layer_norm;
    const Sums<Real> first = sum_over<true>([](Real value) { return Sums<Real>{centers ? value : value * value, 1}; });
    const Real size = first.second;
    const Real center = centers ? first.first / size : 0;
    Real rest = 0;
    Real variance = first.first / size;
    if constexpr (centers) {
      // The second pass measures what rounding left of the mean, so a large offset costs no accuracy.
      const Sums<Real> second = sum_over<false>([&](Real value) {
        return Sums<Real>{value - center, (value - center) * (value - center)};
      });
      rest = second.first / size;
      variance = fn::Relu::scalar(second.second / size - rest * rest);
    }
    const Real scale = 1 / (Kind == Normalization::l2 ? fn::Maximum::scalar(std::sqrt(first.first), job_.epsilon)
                                                      : std::sqrt(variance + job_.epsilon));
    for (std::int64_t chunk = 0; chunk < chunks(); ++chunk) {
      if (chunks() > 1) load(chunk, 0);
      AXIAL_UNROLL
      for (Real& value : values_) value = (value - center - rest) * scale;
      store<HasGain, HasBias>(chunk);
    }
  }

 private:
  AXIAL_DEVICE Team team() const { return is_full ? Team{0, Job::full_team} : job_.team; }
  AXIAL_DEVICE bool has(int element) const { return is_full || (valid_ >> element & 1) != 0; }
  AXIAL_DEVICE std::int64_t chunks() const { return Job::fits ? 1 : job_.chunks; }

  AXIAL_DEVICE std::int64_t step(std::int64_t chunk, int pack) const {
    return (chunk * Job::share + pack) * team().size() + team().member();
  }

  /// A line of minus infinities is left unshifted, so that its exponentials are 0 and not NaN.
  AXIAL_DEVICE static Real shift_for(Real top) { return top == lowest ? 0 : top; }

  template <bool Keep>
  AXIAL_DEVICE Real exponentiate(Real top) {
    Real sum = 0;
    AXIAL_UNROLL
    for (Real& value : values_) {
      const Real power = std::exp(value - shift_for(top));
      if constexpr (Keep) value = power;
      sum += power;
    }
    return sum;
  }

  /// The sums of `terms(value)` over the valid elements of the line.
  template <bool IsFirstPass, class Terms>
  AXIAL_DEVICE Sums<Real> sum_over(Terms terms) {
    Sums<Running> total{0, 0};
    for (std::int64_t chunk = 0; chunk < chunks(); ++chunk) {
      if (IsFirstPass || chunks() > 1) load(chunk, 0);
      Sums<Real> sums{0, 0};
      AXIAL_UNROLL
      for (int i = 0; i < count; ++i) {
        if (has(i)) sums = AddSums{}(sums, terms(values_[i]));
      }
      total = AddSums{}(total, Sums<Running>{sums.first, sums.second});
    }
    return team().combine({static_cast<Real>(total.first), static_cast<Real>(total.second)}, exchange_, AddSums{});
  }

  AXIAL_DEVICE void load(std::int64_t chunk, Real fill) {
    Pack<T, Job::width> packs[Job::share] = {};
    valid_ = 0;
    AXIAL_UNROLL
    for (int i = 0; i < Job::share; ++i) {
      const auto at = job_.line.locate(step(chunk, i), start_);
      const unsigned mask =
          !exists_ || !(is_full || step(chunk, i) < job_.line.count()) || !job_.lines.is_valid(is_full ? start_ : at)
              ? 0
          : is_full ? job_.line.all_lanes
                    : job_.line.lanes(at);
      if (mask != 0) packs[i] = job_.line.template load<in_track>(job_.in, at, mask);
      valid_ |= mask << i * Job::width;
    }
    AXIAL_UNROLL
    for (int i = 0; i < count; ++i) {
      values_[i] = has(i) ? static_cast<Real>(packs[i / Job::width].lanes[i % Job::width]) : fill;
    }
  }

  template <bool HasGain, bool HasBias>
  AXIAL_DEVICE void store(std::int64_t chunk) const {
    AXIAL_UNROLL
    for (int i = 0; i < Job::share; ++i) {
      const unsigned mask = valid_ >> (is_full ? 0 : i * Job::width) & job_.line.all_lanes;
      if (mask == 0) continue;
      const auto at = job_.line.locate(step(chunk, i), start_);
      [[maybe_unused]] Pack<T, Job::width> gain, bias, pack;
      if constexpr (HasGain) gain = job_.line.template load<gain_track>(job_.gain, at, mask);
      if constexpr (HasBias) bias = job_.line.template load<bias_track>(job_.bias, at, mask);
      AXIAL_UNROLL
      for (int lane = 0; lane < Job::width; ++lane) {
        Real value = values_[i * Job::width + lane];
        if constexpr (HasGain) value *= gain.lanes[lane];
        if constexpr (HasBias) value += bias.lanes[lane];
        pack.lanes[lane] = static_cast<T>(value);
      }
      job_.line.template store<out_track>(job_.out, at, mask, pack);
    }
  }

  const Job& job_;
  typename Job::At start_;
  bool exists_;
  Sums<Real>* exchange_;
  Real values_[count] = {};
  unsigned valid_ = 0;
};

template <Normalization Kind, bool HasGain, bool HasBias, class Job>
__global__ void AXIAL_BLOCK_SIZE(largest_team) normalize_kernel(const __grid_constant__ Job job, EarlyStart start) {
  __shared__ Sums<Computed<typename Job::Element>> exchange[largest_team];
  LinePart<Job> part(job, job.team.number(start.wait()), exchange);
  if constexpr (Kind == Normalization::softmax || Kind == Normalization::log_softmax)
    part.template softmax<Kind == Normalization::log_softmax>();
  else
    part.template norm<Kind, HasGain, HasBias>();
}

/// The domain is not empty.
template <Normalization Kind, int Axis, bool HasGain, bool HasBias, class T, class L>
void normalize(const Normalize& call) {
  constexpr bool by_rows = L::domain.innermost() <= axis_bit(Axis);
  using Lines = StaticLoops<L, L::domain.all() & ~axis_bit(Axis)>;
  using Line = StaticLoops<L, axis_bit(Axis), by_rows ? widest<T> : 1>;
  // Single elements need more loads under way than vectors do.
  constexpr int most = Line::width > 1 ? 4 : sizeof(T) == 8 ? 8 : 16;
  constexpr std::int64_t packs = Line::type::static_packs;
  constexpr Team narrowest =
      by_rows ? Team::along_rows(packs, most, largest_team) : Team::along_columns(warp_size, packs, most, largest_team);
  constexpr bool fits = packs > 0 && packs <= most * narrowest.size();
  constexpr int share = fits ? static_cast<int>(divide_up(packs, narrowest.size())) : most;
  constexpr bool has_whole_lines = by_rows && !L::domain.has_parent(axis_bit(Axis));
  constexpr bool is_full = fits && has_whole_lines && Line::is_whole && packs == share * narrowest.size() &&
                           (L::domain.ragged & axis_bit(Axis)) == 0;
  constexpr bool has_long_kernel =
      has_whole_lines && !fits && (Kind == Normalization::softmax || Kind == Normalization::log_softmax);
  if constexpr (has_long_kernel) {
    if (call.domain.axes[Axis].size > most * largest_team * Line::width)
      return cuda::long_softmax<Kind == Normalization::log_softmax, Axis, T, L>(call);
  }
  if constexpr (!has_long_kernel || packs < 0) {
    using Job = NormalizeJob<T, share, fits || has_long_kernel, is_full ? narrowest.size_log : -1, typename Lines::type,
                             typename Line::type>;
    const Operand* const operands[] = {&call.out, &call.in, &call.gain, &call.bias};
    const auto lines = Lines::bind(call.domain, operands);
    const auto line = Line::bind(call.domain, operands);
    const Team team = by_rows ? Team::along_rows(line.count(), most, largest_team)
                              : Team::along_columns(lines.count(), line.count(), most, largest_team);
    const int threads = larger(team.span(), 128);
    cuda::launch(
        normalize_kernel<Kind, HasGain, HasBias, Job>,
        {lines, line, team, divide_up(line.count(), share * team.size()), static_cast<Computed<T>>(call.epsilon),
         static_cast<T*>(call.out.data), static_cast<const T*>(call.in.data), static_cast<const T*>(call.gain.data),
         static_cast<const T*>(call.bias.data)},
        divide_up(lines.count(), threads / team.size()), threads);
  }
}

}  // namespace axial::detail::kernels::cuda
