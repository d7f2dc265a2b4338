// Brings the lines along one axis to the vector loops that normalise them.
#include <vector>

#include "memory.hpp"
#include "move.hpp"
#include "normalize_tiles.hpp"
#include "simd/normalize.hpp"
#include "threads.hpp"

namespace axial::detail::kernels::cpu {
namespace {

using namespace normalize_slots;

/// The lines that are transposed together when the axis is not innermost: those that share cache lines.
constexpr std::int64_t group_size = 16;

/// A gain or bias as a contiguous line of `T`. It is copied only if it must be, and only when it changes.
template <class T>
class Parameter {
 public:
  Parameter(const Operand& operand, int axis) : operand_(operand), stride_(operand.strides[axis]) {}

  const T* line(std::int64_t offset, std::int64_t count) {
    if (!operand_.data) return nullptr;
    if (operand_.type == type_of<T> && stride_ == 1) return static_cast<const T*>(operand_.data) + offset;
    if (offset != offset_ || count > count_) {
      move_run(copy_.reserve(count), type_of<T>, 1, address(operand_, offset), operand_.type, stride_, count);
      offset_ = offset;
      count_ = count;
    }
    return copy_.data();
  }

 private:
  const Operand& operand_;
  std::int64_t stride_;
  Scratch<T> copy_;
  std::int64_t offset_ = 0;
  std::int64_t count_ = 0;
};

/// Lines whose valid elements are a prefix.
template <class T>
void normalize_prefixes(const Normalize& call, const Nest& nest, const Window& window) {
  const auto normalize = normalize_loops<T>().normalize;
  const std::int64_t out_stride = call.out.strides[call.axis];
  const std::int64_t in_stride = call.in.strides[call.axis];
  const bool direct = call.in.type == type_of<T> && out_stride == 1 && in_stride == 1;
  Parameter<T> gain(call.gain, call.axis);
  Parameter<T> bias(call.bias, call.axis);
  Scratch<T> buffer;
  Cursor cursor = nest.start();

  // `lines` neighbours along the nest's innermost loop, all of one length.
  const auto normalize_run = [&](std::int64_t lines) {
    const std::int64_t count = length_at(call.domain, call.axis, cursor.point);
    const auto offset = [&](Slot slot, std::int64_t line) {
      return cursor.offsets[slot] + line * nest.column_stride(slot);
    };
    const auto normalize_line = [&](std::int64_t line, T* out, const T* in) {
      Line<T> job{};
      job.kind = call.kind;
      job.out = out;
      job.in = in;
      job.count = count;
      job.gain = gain.line(offset(gain_slot, line), count);
      job.bias = bias.line(offset(bias_slot, line), count);
      job.epsilon = call.epsilon;
      normalize(job);
    };
    for (std::int64_t first = 0; count > 0 && first < lines; first += direct ? 1 : group_size) {
      void* out = address(call.out, offset(out_slot, first));
      void* in = address(call.in, offset(in_slot, first));
      if (direct) {
        normalize_line(first, static_cast<T*>(out), static_cast<const T*>(in));
        continue;
      }
      const std::int64_t group = std::min(group_size, lines - first);
      const Plane staged{buffer.reserve(group * count), type_of<T>, count, 1};
      move_plane(staged, {in, call.in.type, nest.column_stride(in_slot), in_stride}, group, count);
      for (std::int64_t i = 0; i < group; ++i) normalize_line(first + i, &buffer[i * count], &buffer[i * count]);
      move_plane({out, call.out.type, nest.column_stride(out_slot), out_stride}, staged, group, count);
    }
  };
  if (nest.ends_in(parents_of(call.domain, axis_bit(call.axis))))
    nest.for_each_point(cursor, window, [&] { normalize_run(1); });
  else
    nest.for_each_run(cursor, window, normalize_run);
}

/// Lines along a parent of ragged axes, whose valid elements lie anywhere. The nest has no padding in view.
template <class T>
void normalize_scattered(const Normalize& call, const Nest& nest, const Window& window) {
  const Domain& domain = call.domain;
  const std::int64_t size = domain.axes[call.axis].size;
  const Operand* const operands[] = {&call.out, &call.in, &call.gain, &call.bias};
  const Scratch<T> buffer(4 * size);
  std::vector<std::int64_t> valid;
  Cursor cursor = nest.start();
  const auto element = [&](int slot, std::int64_t position) {
    return address(*operands[slot], cursor.offsets.data()[slot] + position * operands[slot]->strides[call.axis]);
  };
  nest.for_each_point(cursor, window, [&] {
    valid.clear();
    for (Point point = cursor.point; point[call.axis] < size; ++point[call.axis]) {
      bool inside = true;
      for (int axis = 0; axis < domain.rank; ++axis) {
        inside = inside && (!domain.axes[axis].lengths || point[axis] < length_at(domain, axis, point));
      }
      if (inside) valid.push_back(point[call.axis]);
    }
    const auto count = static_cast<std::int64_t>(valid.size());
    if (count == 0) return;
    const auto collect = [&](int slot) -> T* {
      if (!operands[slot]->data) return nullptr;
      for (std::int64_t i = 0; i < count; ++i) {
        convert(&buffer[slot * size + i], type_of<T>, element(slot, valid.data()[i]), operands[slot]->type, 1);
      }
      return &buffer[slot * size];
    };
    normalize_loops<T>().normalize(
        {call.kind, buffer.data(), collect(in_slot), count, collect(gain_slot), collect(bias_slot), call.epsilon});
    for (std::int64_t i = 0; i < count; ++i) {
      convert(element(out_slot, valid.data()[i]), call.out.type, &buffer[i], type_of<T>, 1);
    }
  });
}

}  // namespace

void run(const Normalize& call) {
  const Axes all = all_axes(call.domain);
  const double cost = 4 * volume(call.domain, all);
  if (cost == 0) return;
  const bool scattered = (parents_of(call.domain, all) & axis_bit(call.axis)) != 0;
  Domain lines = call.domain;
  Axes apart = 0;
  if (scattered) {
    // Validity is then tested element by element, which needs the position on every axis.
    for (int axis = 0; axis < lines.rank; ++axis) lines.axes[axis].lengths = nullptr;
    apart = all;
  }
  std::int64_t sequences[max_joint_rank] = {};
  number_sequences(lines, lines.axes[call.axis], sequences);
  const Nest nest(lines, all & ~axis_bit(call.axis),
                  {call.out.strides, call.in.strides, call.gain.strides, call.bias.strides, sequences}, apart);
  const bool in_tiles = !scattered && suits_tiles(call, nest);
  parallel(nest, cost, out_slot, [&](const Window& window) {
    if (in_tiles) return normalize_in_tiles(call, nest, window);
    with_computed_float(call.in.type, [&](auto zero) {
      using T = decltype(zero);
      if (scattered)
        normalize_scattered<T>(call, nest, window);
      else
        normalize_prefixes<T>(call, nest, window);
    });
  });
}

}  // namespace axial::detail::kernels::cpu
