// Depthwise convolutions and pools, straight from the input: a tap past the ends of a sequence is not read.
#pragma once

#include <axial/backend/calls.hpp>
#include <axial/backend/combine.hpp>
#include <axial/backend/cuda/layout.cuh>

namespace axial::detail::kernels::cuda {

/// The placements of a window's two tracks.
template <class Window>
struct WindowTracks;
template <int Axis, int Taps, int Stride, int Dilation, int Before, bool IsRagged>
struct WindowTracks<KnownWindow<Axis, Taps, Stride, Dilation, Before, IsRagged>> {
  using Position = Placement<true, Axis>;
  using Lengths = std::conditional_t<IsRagged, AnyPlacement, Placement<true>>;
};

template <class... Windows>
struct WindowList;

template <int... Axis, int... Taps, int... Stride, int... Dilation, int... Before, bool... IsRagged>
struct WindowList<KnownWindow<Axis, Taps, Stride, Dilation, Before, IsRagged>...> {
  static constexpr int count = sizeof...(Axis);
  static constexpr int taps = (Taps * ...);
  static constexpr Axes axes = (axis_bit(Axis) | ...);

  /// The first position that window `w` reads for the result's `position`.
  AXIAL_DEVICE static std::int64_t start(int w, std::int64_t position) {
    constexpr int strides[] = {Stride...};
    constexpr int befores[] = {Before...};
    return position * strides[w] - befores[w];
  }

  /// The place of `tap`, one of all windows together, in window `w`.
  AXIAL_DEVICE static int place(int w, int tap) {
    constexpr int sizes[] = {Taps...};
    AXIAL_UNROLL
    for (int inner = count - 1; inner > 0; --inner) tap /= inner > w ? sizes[inner] : 1;
    return tap % sizes[w];
  }

  AXIAL_DEVICE static int distance(int w, int tap) {
    constexpr int dilations[] = {Dilation...};
    return place(w, tap) * dilations[w];
  }

  /// How many taps of window `w` lie in its first `room` positions, of which there is at least one.
  AXIAL_DEVICE static int taps_within(int w, std::int64_t room) {
    constexpr int sizes[] = {Taps...};
    constexpr int dilations[] = {Dilation...};
    return room > std::int64_t{sizes[w] - 1} * dilations[w] ? sizes[w] : static_cast<int>(room - 1) / dilations[w] + 1;
  }
};

/// The packs lie along `Inner`. With `KeepsWeights`, a thread has its weights in registers for several results.
template <Windowing Kind, class T, class List, bool KeepsWeights, class Outer, class Inner>
struct WindowsJob {
  using Element = T;
  using Windows = List;
  using At = typename Inner::At;
  /// After these, each window has a track for the result's position, and then each has one for the input's lengths.
  enum Track { out_track, in_track, weight_track, first_position_track };
  static constexpr Windowing kind = Kind;
  static constexpr bool keeps_weights = KeepsWeights;
  static constexpr int width = Inner::width;
  static constexpr int share = KeepsWeights ? 8 : 1;

  struct Axis {
    std::int64_t size;
    const std::int64_t* lengths;
    std::int64_t in_stride;
    std::int64_t weight_stride;
    std::int64_t after;
  };

  Outer outer;
  Inner inner;
  Divisor packs = {};
  Axis axes[List::count] = {};
  bool counts_all = {};
  T* out = {};
  const T* in = {};
  const T* weight = {};
};

/// A thread's results.
template <class Job>
class WindowsPart {
  using T = typename Job::Element;
  using Value = Computed<T>;
  using Windows = typename Job::Windows;
  using At = typename Job::At;
  static constexpr int width = Job::width;
  static constexpr Value nothing = identity<Value>(Job::kind == Windowing::max ? Reduction::max : Reduction::sum);
  static constexpr int most_unrolled = 32;

 public:
  AXIAL_DEVICE explicit WindowsPart(const Job& job) : job_(job) {}

  AXIAL_DEVICE void run(std::int64_t index) {
    const std::int64_t group = quotient(index, job_.packs);
    const At pack = job_.inner.locate(index - group * job_.packs.value);
    const std::int64_t end = smaller((group + 1) * Job::share, job_.outer.count());
    if constexpr (Job::keeps_weights) {
      AXIAL_UNROLL
      for (int tap = 0; tap < Windows::taps; ++tap) load_weights(tap, pack, job_.inner.lanes(pack), weights_[tap]);
    }
    AXIAL_NO_UNROLL
    for (std::int64_t place = group * Job::share; place < end; ++place) {
      At at = job_.outer.locate(place, pack);
      at.position = pack.position;
      if (const unsigned mask = job_.outer.is_valid(at) ? job_.inner.lanes(at) : 0; mask != 0) compute(at, mask);
    }
  }

 private:
  struct Reach {
    std::int64_t starts[Windows::count];
    std::int64_t lengths[Windows::count];
  };

  AXIAL_DEVICE void load_weights(int tap, At at, unsigned mask, Value (&weights)[width]) const {
    AXIAL_UNROLL
    for (int w = 0; w < Windows::count; ++w)
      at.offsets[Job::weight_track] += Windows::place(w, tap) * job_.axes[w].weight_stride;
    const auto pack = job_.inner.template load<Job::weight_track>(job_.weight, at, mask);
    AXIAL_UNROLL
    for (int lane = 0; lane < width; ++lane) weights[lane] = pack.lanes[lane];
  }

  /// Returns whether the tap is inside the sequence.
  AXIAL_DEVICE bool add_tap(int tap, At at, unsigned mask, const Reach& reach, Value (&totals)[width]) {
    bool is_inside = true;
    AXIAL_UNROLL
    for (int w = 0; w < Windows::count; ++w) {
      const std::int64_t position = reach.starts[w] + Windows::distance(w, tap);
      is_inside = is_inside && static_cast<std::uint64_t>(position) < static_cast<std::uint64_t>(reach.lengths[w]);
      at.offsets[Job::in_track] += position * job_.axes[w].in_stride;
    }
    Pack<T, width> pack{};
    if (is_inside) pack = job_.inner.template load<Job::in_track>(job_.in, at, mask);
    if constexpr (Job::kind == Windowing::weighted_sum && !Job::keeps_weights) load_weights(tap, at, mask, weights_[0]);
    AXIAL_UNROLL
    for (int lane = 0; lane < width; ++lane) {
      const Value value = pack.lanes[lane];
      if constexpr (Job::kind == Windowing::weighted_sum)
        totals[lane] =
            fn::Add::scalar(totals[lane], fn::Multiply::scalar(value, weights_[Job::keeps_weights ? tap : 0][lane]));
      else if constexpr (Job::kind == Windowing::mean)
        totals[lane] += value;
      else if (is_inside)
        totals[lane] = fn::Maximum::scalar(totals[lane], value);
    }
    return is_inside;
  }

  AXIAL_DEVICE void compute(const At& at, unsigned mask) {
    Reach reach;
    AXIAL_UNROLL
    for (int w = 0; w < Windows::count; ++w) {
      const auto& axis = job_.axes[w];
      reach.starts[w] = Windows::start(w, at.offsets[Job::first_position_track + w]);
      reach.lengths[w] =
          axis.lengths ? axis.lengths[at.offsets[Job::first_position_track + Windows::count + w]] : axis.size;
    }
    Value totals[width];
    AXIAL_UNROLL
    for (Value& total : totals) total = nothing;
    [[maybe_unused]] int inside = 0;
    if constexpr (Job::keeps_weights || Windows::taps <= most_unrolled) {
      AXIAL_UNROLL
      for (int tap = 0; tap < Windows::taps; ++tap) inside += add_tap(tap, at, mask, reach, totals) ? 1 : 0;
    } else {
      AXIAL_NO_UNROLL
      for (int tap = 0; tap < Windows::taps; ++tap) inside += add_tap(tap, at, mask, reach, totals) ? 1 : 0;
    }
    if (Job::kind == Windowing::mean && job_.counts_all) {
      inside = 1;
      AXIAL_UNROLL
      for (int w = 0; w < Windows::count; ++w)
        inside *= Windows::taps_within(w, reach.lengths[w] + job_.axes[w].after - reach.starts[w]);
    }
    Pack<T, width> result;
    AXIAL_UNROLL
    for (int lane = 0; lane < width; ++lane) {
      if constexpr (Job::kind == Windowing::mean) totals[lane] /= static_cast<Value>(inside == 0 ? 1 : inside);
      result.lanes[lane] = static_cast<T>(totals[lane]);
    }
    job_.inner.template store<Job::out_track>(job_.out, at, mask, result);
  }

  const Job& job_;
  Value weights_[Job::keeps_weights ? Windows::taps : 1][width] = {};
};

template <class Job>
__global__ void AXIAL_BLOCK_SIZE(block_size) windows_kernel(const __grid_constant__ Job job, std::int64_t first_block) {
  WindowsPart<Job>(job).run((first_block + blockIdx.x) * block_size + thread_number());
}

/// The domain is not empty, and all lengths are on the device. The operands of `L` are the tracks of the job.
template <Windowing Kind, class T, class L, class... Known>
void slide_windows(const SlideWindows& call) {
  using Windows = WindowList<Known...>;
  constexpr Axes inner_axis = L::domain.innermost() & ~Windows::axes;
  constexpr int most_weights = 288 / static_cast<int>(larger(sizeof(Computed<T>), sizeof(float)));
  constexpr bool keeps_weights = Kind == Windowing::weighted_sum && inner_axis != 0 && Windows::taps <= most_weights &&
                                 (L::operands[2].axes & L::domain.real & ~inner_axis) == 0 &&
                                 (L::domain.ragged & inner_axis) == 0;
  constexpr int lanes = smaller(widest<T>, keeps_weights ? 1 << (log2_up(most_weights / Windows::taps + 1) - 1) : 8);
  using Outer = StaticLoops<L, L::domain.all() & ~inner_axis>;
  using Inner = StaticLoops<L, inner_axis, smaller(lanes, 8)>;
  using Job = WindowsJob<Kind, T, Windows, keeps_weights, typename Outer::type, typename Inner::type>;

  // The windows move the input themselves.
  Operand in = call.in;
  Operand positions[Windows::count] = {};
  const Operand* operands[L::operand_count] = {&call.out, &in, &call.weight};
  for (int w = 0; w < Windows::count; ++w) {
    in.strides[call.windows[w].axis] = 0;
    positions[w].strides[call.windows[w].axis] = 1;
    operands[Job::first_position_track + w] = &positions[w];
    operands[Job::first_position_track + Windows::count + w] = &call.windows[w].lengths;
  }
  Job job{Outer::bind(call.domain, operands), Inner::bind(call.domain, operands)};
  job.counts_all = call.counts_all;
  job.out = static_cast<T*>(call.out.data);
  job.in = static_cast<const T*>(call.in.data);
  job.weight = static_cast<const T*>(call.weight.data);
  job.packs = divisor_of(job.inner.count());
  for (int w = 0; w < Windows::count; ++w) {
    const WindowAxis& window = call.windows[w];
    job.axes[w] = {window.size, static_cast<const std::int64_t*>(window.lengths.data), call.in.strides[window.axis],
                   window.weight_stride, window.after};
  }
  cuda::launch(windows_kernel<Job>, job,
               divide_up(divide_up(job.outer.count(), Job::share) * job.packs.value, block_size));
}

}  // namespace axial::detail::kernels::cuda
