// The second half of a transposed convolution. Each pixel of the result fetches the taps that land on it, so it is
// written once.
#include <axial/backend/host/resampling.hpp>

#include "sides.hpp"
#include "threads.hpp"

namespace axial::detail::kernels::cpu {
namespace {

/// With fewer channels, finding a pixel's taps costs more than a pass over the result for each tap.
constexpr std::int64_t fewest_overlapped = 16;

/// Calls `visit(offset)` for each tap that lands on `point`, from those of the side `first` on.
template <class Visit>
void for_each_landing(const OverlapAdd& call, const Side* sides, int first, const Point& point, std::int64_t offset,
                      const Visit& visit) {
  if (first == call.count) return visit(offset);
  const Side& side = sides[first];
  const std::int64_t length = side.in_length(call.domain, point);
  std::int64_t start = point[side.axis] + side.before;
  for (std::int64_t tap = 0; tap < side.taps && start >= 0; ++tap, start -= side.dilation) {
    const std::int64_t position = start / side.stride;
    if (position * side.stride != start || position >= length) continue;
    for_each_landing(call, sides, first + 1, point, offset + position * side.in_stride + tap * side.weight_stride(),
                     visit);
  }
}

template <class T>
void add_overlaps(const OverlapAdd& call) {
  const int last = call.domain.rank - 1;
  const std::int64_t channels = call.domain.axes[last].size;
  Side sides[most_windows];
  Operand still = call.in;
  for (int i = 0; i < call.count; ++i) {
    sides[i] = Side(call, call.windows[i].axis);
    still.strides[sides[i].axis] = 0;
  }
  const Nest nest(call.domain, axis_bit(last) - 1, {call.out.strides, still.strides},
                  slid_axes(call) | parents_in(call));
  parallel(nest, 2 * volume(call.domain, all_axes(call.domain)), 0, [&](const Window& window) {
    Cursor cursor = nest.start();
    nest.for_each_point(cursor, window, [&] {
      T* const out = static_cast<T*>(call.out.data) + cursor.offsets[0];
      std::fill_n(out, channels, T{0});
      for_each_landing(call, sides, 0, cursor.point, cursor.offsets[1], [&, out, channels](std::int64_t offset) {
        const T* const in = static_cast<const T*>(call.in.data) + offset;
#pragma omp simd
        for (std::int64_t i = 0; i < channels; ++i) out[i] += in[i];
      });
    });
  });
}

}  // namespace

bool run(const OverlapAdd& call) {
  const int last = call.domain.rank - 1;
  const Extent& channels = call.domain.axes[last];
  const bool is_plain = ((slid_axes(call) | parents_in(call)) & axis_bit(last)) == 0 && !channels.lengths;
  if (!is_plain || channels.size < fewest_overlapped || call.in.strides[last] != 1) return false;
  with_computed_float(call.out.type, [&](auto zero) { add_overlaps<decltype(zero)>(call); });
  return true;
}

}  // namespace axial::detail::kernels::cpu
