// Brings the lines along one axis to the vector loops that normalise them.
#include <cstdlib>
#include <vector>

#include "memory.hpp"
#include "move.hpp"
#include "simd/normalize.hpp"
#include "threads.hpp"

namespace axial::detail::kernels::cpu {
namespace {

enum Slot { out_slot, in_slot, gain_slot, bias_slot };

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

/// Collects lines as the columns of a tile, so that each lane of a vector has a line of its own.
template <class T>
class Tile {
 public:
  Tile(const Normalize& call, const Nest& nest)
      : call_(call),
        nest_(nest),
        operands_{&call.out, &call.in, &call.gain, &call.bias},
        height_(call.domain.axes[call.axis].size),
        width_(std::min(
            std::max(round_up(1024 / height_, column_step), 2 * column_step),
            round_up(static_cast<std::int64_t>(volume(call.domain, all_axes(call.domain))) / height_, column_step))),
        memory_((3 * height_ + 1) * width_) {
    for (const Slot slot : {in_slot, gain_slot, bias_slot}) {
      const Operand& operand = *operands_[slot];
      if (!operand.data) continue;
      const auto zeros = std::count(operand.strides, operand.strides + call.domain.rank, 0);
      is_shared_[slot] = slot != in_slot && zeros + (operand.strides[call.axis] != 0 ? 1 : 0) == call.domain.rank;
      // The vectors read columns that hold no line too.
      static constexpr T zero = 0;
      const Plane first = is_shared_[slot] ? Plane{operand.data, operand.type, operand.strides[call.axis], 0}
                                           : Plane{const_cast<T*>(&zero), type_of<T>, 0, 0};
      move_plane({tile(slot), type_of<T>, width_, 1}, first, height_, width_);
    }
  }

  /// Takes a block of the nest, whose lines all have this `length`.
  void add(const std::int64_t* offsets, std::int64_t rows, std::int64_t columns, std::int64_t length) {
    for (std::int64_t row = 0, column = 0; length > 0 && row < rows;) {
      if (used_ + std::min(columns - column, width_) > width_) flush();
      const std::int64_t count = std::min(columns - column, width_);
      const Part part{0, used_, count == columns ? std::min(rows - row, (width_ - used_) / count) : 1, count, length};
      const auto offset = [&](Slot slot) {
        return offsets[slot] + row * nest_.row_stride(slot) + column * nest_.column_stride(slot);
      };
      for (const Slot slot : {in_slot, gain_slot, bias_slot}) {
        if (operands_[slot]->data && !is_shared_[slot]) move(part, slot, offset(slot));
      }
      std::fill_n(lengths() + used_, part.runs * count, static_cast<T>(length));
      parts_.emplace_back(part).out_offset = offset(out_slot);
      used_ += part.runs * count;
      longest_ = std::max(longest_, length);
      if ((column += count) < columns) continue;
      column = 0;
      row += part.runs;
    }
  }

  void flush() {
    const std::int64_t columns = round_up(used_, column_step);
    std::fill(lengths() + used_, lengths() + columns, T{1});
    normalize_loops<T>().normalize_columns({call_.kind, tile(in_slot), call_.gain.data ? tile(gain_slot) : nullptr,
                                            call_.bias.data ? tile(bias_slot) : nullptr, lengths(), longest_, columns,
                                            width_, call_.epsilon});
    for (const Part& part : parts_) move(part, out_slot, part.out_offset);
    parts_.clear();
    used_ = longest_ = 0;
  }

 private:
  /// Some runs of neighbouring lines, from the tile's column `first` on.
  struct Part {
    std::int64_t out_offset;
    std::int64_t first;
    std::int64_t runs;
    std::int64_t lines;
    std::int64_t length;
  };

  T* lengths() const { return memory_.data(); }
  /// The result takes the place of the input.
  T* tile(Slot slot) const { return &memory_[((std::max(slot, in_slot) - in_slot) * height_ + 1) * width_]; }

  void move(const Part& part, Slot slot, std::int64_t offset) const {
    const Operand& operand = *operands_[slot];
    const Box own{{tile(slot) + part.first, type_of<T>, width_, 1}, part.lines};
    const Box other{{address(operand, offset), operand.type, operand.strides[call_.axis], nest_.column_stride(slot)},
                    nest_.row_stride(slot)};
    move_stack(slot == out_slot ? other : own, slot == out_slot ? own : other,
               {part.runs, {part.length}, {part.lines}});
  }

  const Normalize& call_;
  const Nest& nest_;
  const Operand* operands_[4];
  /// Whether all lines have the same gain, or bias, which is then in its tile from the start.
  bool is_shared_[4] = {};
  std::int64_t height_;
  std::int64_t width_;
  Scratch<T> memory_;
  boost::container::small_vector<Part, 32> parts_;
  std::int64_t used_ = 0;
  std::int64_t longest_ = 0;
};

/// Whether the lines are short, or else lie side by side and are not too long for the cache.
bool suits_tiles(const Normalize& call, const Nest& nest) {
  const std::int64_t size = call.domain.axes[call.axis].size;
  const std::int64_t step = std::abs(call.in.strides[call.axis]);
  const bool has_many = volume(call.domain, all_axes(call.domain)) >= 8 * static_cast<double>(size);
  return has_many && (size < 32 || (step > std::abs(nest.column_stride(in_slot)) && size <= 2048));
}

template <class T>
void normalize_in_tiles(const Normalize& call, const Nest& nest, const Window& window) {
  Tile<T> tile(call, nest);
  Cursor cursor = nest.start();
  const auto add = [&](std::int64_t rows, std::int64_t columns) {
    tile.add(cursor.offsets.data(), rows, columns, length_at(call.domain, call.axis, cursor.point));
  };
  if (nest.ends_in(parents_of(call.domain, axis_bit(call.axis))))
    nest.for_each_point(cursor, window, [&] { add(1, 1); });
  else
    nest.for_each_block(cursor, window, add);
  tile.flush();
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
  const Nest nest(lines, all & ~axis_bit(call.axis),
                  {call.out.strides, call.in.strides, call.gain.strides, call.bias.strides}, apart);
  with_computed_float(call.in.type, [&](auto zero) {
    using T = decltype(zero);
    parallel(nest, cost, out_slot, [&](const Window& window) {
      if (scattered)
        normalize_scattered<T>(call, nest, window);
      else if (suits_tiles(call, nest))
        normalize_in_tiles<T>(call, nest, window);
      else
        normalize_prefixes<T>(call, nest, window);
    });
  });
}

}  // namespace axial::detail::kernels::cpu
