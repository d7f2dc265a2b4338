// The softmax of lines that do not fit the registers. A block reads its line twice, the second time backwards, so that
// much of it is still in the cache. If the lines are few, each is cut into parts, and each pass is a launch.
#pragma once

#include <axial/backend/combine.hpp>
#include <axial/backend/cuda/layout.cuh>
#include <axial/backend/cuda/team.cuh>

namespace axial::detail::kernels::cuda {

inline constexpr int long_line_threads = 1024;

/// The sum of `exp(x - top)` over some elements.
template <class Real>
struct Exponentials {
  Real top;
  Real sum;

  /// A line of minus infinities is left unshifted, so that its exponentials are 0 and not NaN.
  AXIAL_DEVICE Real shift() const { return top == minus_infinity<Real> ? 0 : top; }

  AXIAL_DEVICE Exponentials operator+(const Exponentials& other) const {
    const Exponentials both{std::fmax(top, other.top), 0};
    return {both.top, sum * std::exp(top - both.shift()) + other.sum * std::exp(other.top - both.shift())};
  }
};

template <class T, class Lines, class Line>
struct LongSoftmaxJob {
  Lines lines;
  Line line;
  Divisor parts;
  /// For several parts, that of each. A launch then either `measures` or `writes`.
  Exponentials<Computed<T>>* measured;
  bool measures;
  bool writes;
  T* out;
  const T* in;
};

template <bool Logarithm, class T, class Lines, class Line>
__global__ void AXIAL_BLOCK_SIZE(long_line_threads)
    long_softmax_kernel(const __grid_constant__ LongSoftmaxJob<T, Lines, Line> job, std::int64_t first_block) {
  using Real = Computed<T>;
  constexpr int width = widest<T>;
  // The packs that fit the registers of so large a block. Run-time strides take some of those.
  constexpr int share = sizeof(T) == 4 ? 4 : Line::template are_adjacent<0, 1> ? 2 : 1;
  __shared__ Exponentials<Real> exchange[long_line_threads / warp_size];
  const std::int64_t block = first_block + blockIdx.x;
  const std::int64_t index = quotient(block, job.parts);
  const auto start = job.lines.locate(index);
  if (!job.lines.is_valid(start)) return;
  const std::int64_t in_stride = job.line.template stride<1>();
  const std::int64_t out_stride = job.line.template stride<0>();
  const T* const in = job.in + start.offsets[1];
  // The packs are aligned in memory, so the first may start before the line.
  const int skew = in_stride == 1 ? static_cast<int>(reinterpret_cast<std::uintptr_t>(in) / sizeof(T) % width) : 0;
  const std::int64_t length = job.line.length(start);
  const std::int64_t span = quotient(divide_up(length + skew, width) + job.parts.value - 1, job.parts) * width;
  const std::int64_t begin = (block - index * job.parts.value) * span - skew;
  const std::int64_t end = smaller(begin + span, length);
  const auto lanes_at = [&](std::int64_t first) {
    const unsigned below_end = (1U << larger<std::int64_t>(smaller<std::int64_t>(end - first, width), 0)) - 1;
    return first < 0 ? below_end >> skew << skew : below_end;
  };
  constexpr int step = long_line_threads * width;
  const std::int64_t own = begin + thread_number() * width;

  Exponentials<Real> total{minus_infinity<Real>, 0};
  if (job.measures) {
    double sum = 0;
    for (std::int64_t first = own; first < end; first += share * step) {
      Pack<T, width> packs[share];
      AXIAL_UNROLL
      for (int i = 0; i < share; ++i)
        packs[i] = load_pack<width>(in + (first + i * step) * in_stride, in_stride, lanes_at(first + i * step));
      Real values[share * width];
      const Real before = total.top;
      AXIAL_UNROLL
      for (int i = 0; i < share * width; ++i) {
        const bool is_valid = (lanes_at(first + i / width * step) >> i % width & 1) != 0;
        values[i] = is_valid ? static_cast<Real>(packs[i / width].lanes[i % width]) : minus_infinity<Real>;
        // A NaN gets lost here, but it comes back in the exponentials.
        total.top = std::fmax(total.top, values[i]);
      }
      Real added = 0;
      AXIAL_UNROLL
      for (const Real value : values) added += std::exp(value - total.shift());
      sum = sum * std::exp(before - total.shift()) + added;
    }
    total.sum = static_cast<Real>(sum);
  } else if (thread_number() < job.parts.value) {
    total = job.measured[index * job.parts.value + thread_number()];
  }
  total = Team{0, 10}.combine(total, exchange, [](const auto& a, const auto& b) { return a + b; });
  if (!job.writes) {
    if (thread_number() == 0) job.measured[block] = total;
    return;
  }
  const Real sum = total.sum == 0 ? 1 : total.sum;
  const Real factor = Logarithm ? std::log(sum) : 1 / sum;
  T* const out = job.out + start.offsets[0];
  for (std::int64_t round = own < end ? (end - 1 - own) / (share * step) : -1; round >= 0; --round) {
    const std::int64_t first = own + round * (share * step);
    Pack<T, width> packs[share];
    AXIAL_UNROLL
    for (int i = 0; i < share; ++i)
      packs[i] = load_pack<width>(in + (first + i * step) * in_stride, in_stride, lanes_at(first + i * step));
    AXIAL_UNROLL
    for (int i = 0; i < share; ++i) {
      AXIAL_UNROLL
      for (T& lane : packs[i].lanes)
        lane = static_cast<T>(Logarithm ? lane - total.shift() - factor : std::exp(lane - total.shift()) * factor);
      store_pack(out + (first + i * step) * out_stride, out_stride, lanes_at(first + i * step), packs[i]);
    }
  }
}

/// The domain is not empty, and `Axis` is no parent.
template <bool Logarithm, int Axis, class T, class L>
void long_softmax(const Normalize& call) {
  using Lines = StaticLoops<L, L::domain.all() & ~axis_bit(Axis)>;
  using Line = StaticLoops<L, axis_bit(Axis)>;
  const auto kernel = long_softmax_kernel<Logarithm, T, typename Lines::type, typename Line::type>;
  const Operand* const operands[] = {&call.out, &call.in, &call.gain, &call.bias};
  const auto lines = Lines::bind(call.domain, operands);
  const auto line = Line::bind(call.domain, operands);
  const std::int64_t room = smaller<std::int64_t>(target().processors / lines.count(), long_line_threads);
  const std::int64_t parts = larger<std::int64_t>(smaller(room, line.size() / (long_line_threads * widest<T>)), 1);
  const std::int64_t blocks = lines.count() * parts;
  using Measured = Exponentials<Computed<T>>;
  const Buffer measured = parts > 1 ? Buffer(static_cast<std::size_t>(blocks) * sizeof(Measured)) : Buffer();
  const auto run = [&](bool measures, bool writes) {
    cuda::launch(kernel,
                 {lines, line, divisor_of(parts), measured.data<Measured>(), measures, writes,
                  static_cast<T*>(call.out.data), static_cast<const T*>(call.in.data)},
                 blocks, long_line_threads);
  };
  run(true, parts == 1);
  if (parts > 1) run(false, true);
}

}  // namespace axial::detail::kernels::cuda
