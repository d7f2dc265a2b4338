#include "normalize_tiles.hpp"

#include <cstdlib>

#include "memory.hpp"
#include "move.hpp"
#include "simd/normalize.hpp"

namespace axial::detail::kernels::cpu {
namespace {

using namespace normalize_slots;

/// Shorter lines are normalised side by side, even if they must be transposed for that.
constexpr std::int64_t shortest_line = 32;

/// An offset or a stride for each slot.
using Steps = std::array<std::int64_t, slot_count>;

Steps plus(Steps start, std::int64_t count, const Steps& step) {
  for (int slot = 0; slot < slot_count; ++slot) start[slot] += count * step[slot];
  return start;
}

/// Collects lines as the columns of a tile, so that each lane of a vector has a line of its own.
template <class T>
class Tile {
 public:
  explicit Tile(const Normalize& call)
      : call_(call),
        operands_{&call.out, &call.in, &call.gain, &call.bias},
        height_(call.domain.axes[call.axis].size),
        width_(std::min(
            round_up(std::max(1024 / height_, std::min<std::int64_t>(128, 16384 / height_)), column_step),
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

  /// Takes runs of neighbouring lines, as the layers and columns of a stack, whose rows are the positions on the lines.
  void add(const Steps& start, const Steps& run_step, const Steps& line_step, const Stack& runs) {
    const std::int64_t most = runs.columns.most;
    if (most <= column_step) {
      // A run takes as many columns as the longest one, which costs less than a move of its own.
      for (std::int64_t run = 0; run < runs.layers; run += width_ / most)
        take({plus(start, run, run_step), run_step, line_step, runs.part(run, width_ / most)});
      return;
    }
    for (std::int64_t run = 0; run < runs.layers; ++run) {
      const std::int64_t lines = runs.rows[run] > 0 ? runs.columns[run] : 0;
      for (std::int64_t line = 0; line < lines; line += width_) {
        take({plus(plus(start, run, run_step), line, line_step),
              run_step,
              line_step,
              {1, {runs.rows[run]}, {std::min(width_, lines - line)}}});
      }
    }
  }

  void flush() {
    const std::int64_t columns = round_up(used_, column_step);
    std::fill(lengths() + used_, lengths() + columns, T{1});
    normalize_loops<T>().normalize_columns({call_.kind, tile(in_slot), call_.gain.data ? tile(gain_slot) : nullptr,
                                            call_.bias.data ? tile(bias_slot) : nullptr, lengths(), longest_, columns,
                                            width_, call_.epsilon});
    for (const Part& part : parts_) move(part, out_slot);
    parts_.clear();
    used_ = longest_ = 0;
  }

 private:
  /// Some runs, from the tile's column `first` on.
  struct Part {
    Steps start;
    Steps run_step;
    Steps line_step;
    Stack runs;
    std::int64_t first = 0;
  };

  void take(Part part) {
    const Stack& runs = part.runs;
    if (used_ + runs.layers * runs.columns.most > width_) flush();
    part.first = used_;
    for (std::int64_t run = 0; run < runs.layers; ++run) {
      const std::int64_t length = runs.rows[run];
      std::fill_n(lengths() + used_, runs.columns.most, static_cast<T>(length));
      used_ += runs.columns.most;
      longest_ = std::max(longest_, length);
    }
    // Reading a little padding costs less than the branches that avoid it.
    Part read = part;
    if (height_ < shortest_line) read.runs = {runs.layers, {runs.rows.most}, {runs.columns.most}};
    for (const Slot slot : {in_slot, gain_slot, bias_slot}) {
      if (operands_[slot]->data && !is_shared_[slot]) move(read, slot);
    }
    parts_.push_back(part);
  }

  T* lengths() const { return memory_.data(); }
  /// The result takes the place of the input.
  T* tile(Slot slot) const { return &memory_[((std::max(slot, in_slot) - in_slot) * height_ + 1) * width_]; }

  void move(const Part& part, Slot slot) const {
    const Operand& operand = *operands_[slot];
    const Box own{{tile(slot) + part.first, type_of<T>, width_, 1}, part.runs.columns.most};
    const Box other{
        {address(operand, part.start[slot]), operand.type, operand.strides[call_.axis], part.line_step[slot]},
        part.run_step[slot]};
    move_stack(slot == out_slot ? other : own, slot == out_slot ? own : other, part.runs);
  }

  const Normalize& call_;
  const Operand* operands_[4];
  /// Whether all lines have the same gain, or bias, which is then in its tile from the start.
  bool is_shared_[4] = {};
  std::int64_t height_;
  std::int64_t width_;
  Scratch<T> memory_;
  boost::container::small_vector<Part, 8> parts_;
  std::int64_t used_ = 0;
  std::int64_t longest_ = 0;
};

template <class T>
void fill_tiles(const Normalize& call, const Nest& nest, const Window& window) {
  const Extent& axis = call.domain.axes[call.axis];
  Steps per_layer, per_row, per_column;
  for (int slot = 0; slot < slot_count; ++slot) {
    per_layer[slot] = nest.layer_stride(slot);
    per_row[slot] = nest.row_stride(slot);
    per_column[slot] = nest.column_stride(slot);
  }
  Tile<T> tile(call);
  const auto add = [&](const Steps& start, const Steps& run_step, std::int64_t runs, const Counts& lines) {
    const Counts lengths{axis.size, axis.lengths ? axis.lengths + start[length_slot] : nullptr, run_step[length_slot]};
    tile.add(start, run_step, per_column, {runs, lengths, lines});
  };
  nest.for_each_stack(window, [&](const std::int64_t* offsets, const Stack& stack) {
    Steps start;
    std::copy_n(offsets, slot_count, start.begin());
    const bool lengths_vary = per_column[length_slot] != 0;
    if (!lengths_vary && stack.rows.most == 1 && !stack.rows.lengths)
      return add(start, per_layer, stack.layers, stack.columns);
    for (std::int64_t layer = 0; layer < stack.layers; ++layer) {
      const Steps first = plus(start, layer, per_layer);
      if (!lengths_vary) add(first, per_row, stack.rows[layer], {stack.columns[layer]});
      for (std::int64_t row = 0; lengths_vary && row < stack.rows[layer]; ++row)
        add(plus(first, row, per_row), per_column, stack.columns[layer], {1});
    }
  });
  tile.flush();
}

}  // namespace

bool suits_tiles(const Normalize& call, const Nest& nest) {
  const std::int64_t size = call.domain.axes[call.axis].size;
  const std::int64_t step = std::abs(call.in.strides[call.axis]);
  // A decoder's rows must be rounded alike, however many there are.
  if (call.kind == Normalization::rms_norm && size < shortest_line) return true;
  const bool has_many = volume(call.domain, all_axes(call.domain)) >= 8 * static_cast<double>(size);
  return has_many && (size < shortest_line || (step > std::abs(nest.column_stride(in_slot)) && size <= 2048));
}

void normalize_in_tiles(const Normalize& call, const Nest& nest, const Window& window) {
  with_computed_float(call.in.type, [&](auto zero) { fill_tiles<decltype(zero)>(call, nest, window); });
}

}  // namespace axial::detail::kernels::cpu
