// Running sums. Each line is added in its order, so the speed comes from taking several lines at once.
#include <axial/backend/functions.hpp>
#include <axial/backend/host/kernels.hpp>
#include <axial/backend/host/scan.hpp>

#include "lines.hpp"
#include "padding.hpp"

namespace axial::detail::kernels::cpu {
namespace {

template <class T>
using Sum = std::conditional_t<is_float(type_of<T>), double, std::int64_t>;

/// Lines from their first step on.
template <class T>
struct Steps {
  T* out;
  const T* in;
  std::int64_t out_step;
  std::int64_t in_step;
  std::int64_t count;
};

template <class T>
[[gnu::always_inline]] inline T add_to(Sum<T>& sum, T value) {
  sum = fn::Add::scalar(sum, static_cast<Sum<T>>(value));
  return static_cast<T>(sum);
}

/// A few lines, whose sums stay in registers and hide each other's latency.
template <int Count, class T>
void scan_few(const Steps<T> steps, std::int64_t out_stride, std::int64_t in_stride) {
  Sum<T> sums[Count] = {};
  for (std::int64_t step = 0; step < steps.count; ++step) {
#pragma GCC unroll 4
    for (int i = 0; i < Count; ++i) {
      steps.out[step * steps.out_step + i * out_stride] =
          add_to(sums[i], steps.in[step * steps.in_step + i * in_stride]);
    }
  }
}

/// Lines that lie side by side in memory are summed together, so that each step reads whole cache lines.
constexpr std::int64_t most_side_by_side = 1024;

template <class T>
void scan_side_by_side(const Steps<T> steps, std::int64_t lines, std::int64_t in_stride) {
  Sum<T> sums[most_side_by_side];
  std::fill_n(sums, lines, Sum<T>{0});
  for (std::int64_t step = 0; step < steps.count; ++step) {
    T* const out = steps.out + step * steps.out_step;
    const T* const in = steps.in + step * steps.in_step;
    if (in_stride == 1) {
#pragma omp simd
      for (std::int64_t i = 0; i < lines; ++i) out[i] = add_to(sums[i], in[i]);
    } else {
      for (std::int64_t i = 0; i < lines; ++i) out[i] = add_to(sums[i], in[i * in_stride]);
    }
  }
}

template <class T>
void scan_lines(const Scan& call, const Lines& lines) {
  const std::int64_t first = call.reversed ? lines.length - 1 : 0;
  const std::int64_t direction = call.reversed ? -1 : 1;
  Steps<T> all{static_cast<T*>(call.out.data) + (lines.out_offset + first * call.out.strides[call.axis]),
               static_cast<const T*>(call.in.data) + (lines.in_offset + first * call.in.strides[call.axis]),
               direction * call.out.strides[call.axis], direction * call.in.strides[call.axis], lines.length};
  if (call.exclusive) {
    // The same sums, one step later.
    for (std::int64_t i = 0; i < lines.count; ++i) all.out[i * lines.out_stride] = T{};
    if (--all.count == 0) return;
    all.out += all.out_step;
  }
  for (std::int64_t line = 0; line < lines.count;) {
    Steps<T> steps = all;
    steps.out += line * lines.out_stride;
    steps.in += line * lines.in_stride;
    const std::int64_t left = lines.count - line;
    const std::int64_t count = std::min(left, lines.out_stride == 1 && left >= 16 ? most_side_by_side : 4);
    switch (count) {
      case 1: scan_few<1>(steps, lines.out_stride, lines.in_stride); break;
      case 2: scan_few<2>(steps, lines.out_stride, lines.in_stride); break;
      case 3: scan_few<3>(steps, lines.out_stride, lines.in_stride); break;
      case 4: scan_few<4>(steps, lines.out_stride, lines.in_stride); break;
      default: scan_side_by_side(steps, count, lines.in_stride);
    }
    line += count;
  }
}

}  // namespace

void run(const Scan& call) {
  with_type(call.in.type, [&](auto element) {
    for_each_lines(call, 2 * volume(call.domain, all_axes(call.domain)),
                   [&] { return [&](const Lines& lines) { scan_lines<decltype(element)>(call, lines); }; });
  });
}

void scan_into_new(Scan call) {
  const bool starts_in_padding = call.reversed && call.domain.axes[call.axis].lengths;
  if (!starts_in_padding && is_padding_cheap(call.domain, call.out.strides)) call.domain = with_padding(call.domain);
  run(call);
}

}  // namespace axial::detail::kernels::cpu
