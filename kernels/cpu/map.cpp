// Feeds a formula's row function, which wants whole vectors of adjacent elements in their computed type.
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <vector>

#include "copy.hpp"
#include "move.hpp"
#include "padding.hpp"
#include "threads.hpp"

namespace axial::detail::kernels::cpu {
namespace {

constexpr std::int64_t stage_size = 1024;
// Shorter rows are collected, so that one call serves many.
constexpr std::int64_t shortest_direct_row = 32;

/// How many parts of `size` elements to stage at once. If it can be, that is a whole number of vectors.
std::int64_t parts_per_stage(std::int64_t size) {
  const std::int64_t count = stage_size / size;
  return count < row_step ? count : count / row_step * row_step;
}

/// Whether the elements of a stack without padding lie in the box as they would in a packed one.
bool is_adjacent(const Box& box, const Stack& stack) {
  return box.first.column_stride == 1 && (stack.rows.most == 1 || box.first.row_stride == stack.columns.most) &&
         (stack.layers == 1 || box.layer_stride == stack.rows.most * stack.columns.most);
}

/// Evaluates the stacks of one window. Operand 0 of the nest is the output.
class Evaluator {
 public:
  Evaluator(const Nest& nest, const Map& call, const SmallVector<const Operand*>& inputs, RowFunction function)
      : nest_(nest),
        out_(call.out),
        may_read_padding_(call.may_read_padding),
        inputs_(inputs),
        function_(function),
        rows_(inputs.size()),
        held_(inputs.size()) {
    direct_ = out_.type == computed_as(out_.type) && nest.column_stride(0) == 1;
    for (int i = 0; i < count(); ++i) {
      const std::int64_t stride = nest.column_stride(i + 1);
      direct_ = direct_ && (stride == 0 || (stride == 1 && input(i).type == computed_as(input(i).type)));
      is_uniform_ = is_uniform_ && (stride == 0 || size_of(input(i).type) == size_of(out_.type));
    }
  }

  void evaluate(const std::int64_t* offsets, const Stack& stack) {
    const std::int64_t most = stack.rows.most * stack.columns.most;
    if (stack.layers > 1 && most <= stage_size / 2 &&
        (!direct_ || stack.columns.most < shortest_direct_row * (stack.is_ragged() ? 4 : 1))) {
      const std::int64_t height = parts_per_stage(most);
      for (std::int64_t layer = 0; layer < stack.layers; layer += height)
        staged({offsets, layer, 0, 0}, stack.part(layer, height));
      return;
    }
    for (std::int64_t layer = 0; layer < stack.layers; ++layer)
      block(offsets, layer, stack.rows[layer], stack.columns[layer]);
  }

  bool defined() const { return defined_; }

 private:
  /// A position in a stack.
  struct Place {
    const std::int64_t* offsets;
    std::int64_t layer;
    std::int64_t row;
    std::int64_t column;
  };

  /// What an input's buffers hold, which may serve again if it is broadcast.
  struct Held {
    const void* repeated = nullptr;
    std::int64_t copies[row_step];
    const void* staged = nullptr;
    std::array<std::int64_t, 3> sizes;
  };

  int count() const { return static_cast<int>(inputs_.size()); }
  const Operand& input(int i) const { return *inputs_.data()[i]; }

  Box box(const Operand& operand, int i, const Place& place) const {
    const Box start = box_of(operand, nest_, i, place.offsets);
    return {start.first.at(place.layer * start.layer_stride + place.row * start.first.row_stride +
                           place.column * start.first.column_stride),
            start.layer_stride};
  }

  RowInput repeat(int i, const void* source) {
    if (input(i).type == Type::none) return {source, 0};
    Held& held = held_.data()[i];
    if (held.repeated != source) {
      if (input(i).type == Type::f32) {
        float copies[row_step];
        std::fill_n(copies, row_step, *static_cast<const float*>(source));
        std::memcpy(held.copies, copies, sizeof copies);
      } else {
        move_run(held.copies, computed_as(input(i).type), 1, source, input(i).type, 0, row_step);
      }
      held.repeated = source;
    }
    return {held.copies, 0};
  }

  void block(const std::int64_t* offsets, std::int64_t layer, std::int64_t rows, std::int64_t columns) {
    if (rows == 0 || columns == 0) return;
    const bool direct = direct_ && columns >= (rows == 1 && is_uniform_ ? row_step : shortest_direct_row);
    const std::int64_t whole = !direct ? 0 : is_uniform_ ? columns : columns / row_step * row_step;
    if (direct) in_place({offsets, layer, 0, 0}, rows, whole);
    for (std::int64_t column = whole; column < columns; column += stage_size) {
      const std::int64_t width = std::min(stage_size, columns - column);
      const std::int64_t height = parts_per_stage(width);
      for (std::int64_t row = 0; row < rows; row += height)
        staged({offsets, layer, row, column}, {1, {std::min(height, rows - row)}, {width}});
    }
  }

  void in_place(const Place& place, std::int64_t rows, std::int64_t columns) {
    struct Rows {
      char* next;
      std::int64_t bytes_apart;
      bool repeats;
    };
    const auto rows_of = [](const Plane& plane) {
      return Rows{static_cast<char*>(plane.data), plane.row_stride * size_of(plane.type), plane.column_stride == 0};
    };
    const Rows out = rows_of(box(out_, 0, place).first);
    SmallVector<Rows> in;
    for (int i = 0; i < count(); ++i) in.push_back(rows_of(box(input(i), i + 1, place).first));
    for (std::int64_t row = 0; row < rows; ++row) {
      for (int i = 0; i < count(); ++i) {
        const char* const source = in.data()[i].next + row * in.data()[i].bytes_apart;
        rows_.data()[i] = in.data()[i].repeats ? repeat(i, source) : RowInput{source, -1};
      }
      defined_ &=
          run_row(function_, out.next + row * out.bytes_apart, rows_.data(), count(), columns, size_of(out_.type));
    }
  }

  /// Evaluates a stack of at most `stage_size` elements in one call. What is not adjacent goes through a buffer.
  void staged(const Place& place, const Stack& valid) {
    // Computing some padding costs less than packing each input.
    const bool with_padding = may_read_padding_ && valid.is_ragged();
    const Stack stack = with_padding ? Stack{valid.layers, {valid.rows.most}, {valid.columns.most}} : valid;
    std::int64_t used = stack.is_ragged() ? 0 : stack.layers * stack.rows.most * stack.columns.most;
    for (std::int64_t i = 0; stack.is_ragged() && i < stack.layers; ++i) used += stack.rows[i] * stack.columns[i];
    if (used == 0) return;
    const std::int64_t padded = round_up(used, row_step);
    const auto needs_no_buffer = [&](const Box& box) {
      return used == padded && !stack.is_ragged() && !is_short_float(box.first.type) && is_adjacent(box, stack);
    };
    std::int64_t* buffer = stage_.reserve((count() + 1) * stage_size);
    const auto packed = [&](Type type) { return Box{{buffer, computed_as(type), 0, 0}, 0, true}; };
    for (int i = 0; i < count(); ++i, buffer += stage_size) {
      const Box in = box(input(i), i + 1, place);
      const auto first_use = std::find(inputs_.begin(), inputs_.end(), &input(i)) - inputs_.begin();
      if (first_use < i) {
        rows_.data()[i] = rows_.data()[first_use];
      } else if (in.first.column_stride == 0 && (in.first.row_stride == 0 || stack.rows.most == 1) &&
                 (in.layer_stride == 0 || stack.layers == 1)) {
        rows_.data()[i] = repeat(i, in.first.data);
      } else if (needs_no_buffer(in)) {
        rows_.data()[i] = {in.first.data, -1};
      } else {
        rows_.data()[i] = {buffer, -1};
        Held& held = held_.data()[i];
        const std::array sizes{stack.layers, stack.rows.most, stack.columns.most};
        if (!stack.is_ragged() && held.staged == in.first.data && held.sizes == sizes) continue;
        held.staged = stack.is_ragged() ? nullptr : in.first.data;
        held.sizes = sizes;
        const Type type = computed_as(in.first.type);
        move_stack(packed(type), in, stack);
        // The spare lanes repeat a real element, so they cannot fail where it does not.
        move_run(advance(buffer, type, used), type, 1, buffer, type, 0, padded - used);
      }
    }
    const Box out = box(out_, 0, place);
    const bool writes_directly = !with_padding && needs_no_buffer(out);
    defined_ &= function_(writes_directly ? out.first.data : buffer, rows_.data(), padded);
    const Box spread{{buffer, computed_as(out_.type), stack.columns.most, 1}, stack.rows.most * stack.columns.most};
    if (!writes_directly) move_stack(out, with_padding ? spread : packed(out_.type), valid);
  }

  const Nest& nest_;
  const Operand& out_;
  bool may_read_padding_;
  const SmallVector<const Operand*>& inputs_;
  RowFunction function_;
  SmallVector<RowInput> rows_;
  SmallVector<Held> held_;
  Scratch<std::int64_t> stage_;
  bool direct_;
  /// Whether `run_row` can take the end of a row too.
  bool is_uniform_ = count() <= most_row_inputs;
  bool defined_ = true;
};

/// Whether `in` runs across the rows of `out`, and is large enough that a blocked transposition first is faster.
bool runs_across(const Domain& domain, const Operand& out, const Operand& in) {
  bool across = false;
  bool has_adjacent = false;
  Axes axes = 0;
  for (int axis = 0; axis < domain.rank; ++axis) {
    if (in.strides[axis] == 0 || domain.axes[axis].size == 1) continue;
    axes |= axis_bit(axis);
    across = across || (out.strides[axis] == 1 && std::abs(in.strides[axis]) >= 16);
    has_adjacent = has_adjacent || in.strides[axis] == 1;
  }
  return across && has_adjacent && volume(domain, axes) >= 4096;
}

/// Small tensors with one dense layout and no padding are a single row, and are not worth planning loops for.
/// Returns the length of that row, or 0.
std::int64_t single_row(const Map& call) {
  std::int64_t count = 1;
  for (int axis = call.domain.rank - 1; axis >= 0; --axis) {
    if (call.domain.axes[axis].lengths || call.out.strides[axis] != count) return 0;
    for (int i = 0; i < call.input_count; ++i) {
      if (call.inputs[i].strides[axis] != count) return 0;
    }
    count *= call.domain.axes[axis].size;
  }
  bool plain = count % row_step == 0 && count <= longest_single_row && !is_short_float(call.out.type);
  for (int i = 0; plain && i < call.input_count; ++i) {
    plain = !is_short_float(call.inputs[i].type) && !conflicts(call.domain, call.out, call.inputs[i]);
  }
  return plain ? count : 0;
}

}  // namespace

bool run_row(RowFunction function, void* out, const RowInput* inputs, int input_count, std::int64_t count,
             std::int64_t size) {
  const std::int64_t rest = count % row_step;
  if (rest == 0) return function(out, inputs, count);
  // The last vector overlaps the one before.
  const std::int64_t skip = (count - row_step) * size;
  char* const end = static_cast<char*>(out) + skip;
  RowInput ends[most_row_inputs];
  bool in_place = false;
  for (int i = 0; i < input_count; ++i) {
    ends[i] = {static_cast<const char*>(inputs[i].data) + (skip & inputs[i].mask), inputs[i].mask};
    in_place = in_place || inputs[i].data == out;
  }
  if (!in_place) return function(out, inputs, count - rest) && function(end, ends, row_step);
  std::int64_t last[row_step];
  if (!function(last, ends, row_step) || !function(out, inputs, count - rest)) return false;
  for (std::int64_t at = 0; at < row_step * size; at += 8) std::memcpy(end + at, &last[at / 8], 8);
  return true;
}

bool run(const Map& call, RowFunction function) {
  const double elements = volume(call.domain, all_axes(call.domain));
  if (elements == 0) return true;
  if (call.may_read_padding && call.may_write_padding && is_padding_cheap(call.domain, call.out.strides)) {
    Map padded = call;
    padded.domain = with_padding(call.domain);
    return run(padded, function);
  }
  if (const std::int64_t count = single_row(call)) {
    SmallVector<RowInput> rows;
    for (int i = 0; i < call.input_count; ++i) rows.push_back({call.inputs[i].data, -1});
    return function(call.out.data, rows.data(), count);
  }

  struct Detached {
    Operand operand;
    Scratch<std::byte> memory;
  };
  std::vector<Detached> detached;
  SmallVector<const Operand*> inputs;
  SmallVector<const std::int64_t*> strides{call.out.strides};
  for (int i = 0; i < call.input_count; ++i) {
    const Operand* in = call.inputs + i;
    // A formula may name one tensor several times.
    const Operand* const first_use = std::find_if(call.inputs, in, [&](const Operand& earlier) {
      return earlier.type == in->type && same_elements(call.domain, earlier, *in);
    });
    if (first_use != in) {
      in = inputs.data()[first_use - call.inputs];
    } else if (conflicts(call.domain, call.out, *in) || runs_across(call.domain, call.out, *in)) {
      detached.reserve(static_cast<std::size_t>(call.input_count));
      Detached& copy = detached.emplace_back(Detached{*in, {}});
      copy.memory = detach(call.domain, copy.operand, call.out);
      in = &copy.operand;
    }
    inputs.push_back(in);
    strides.push_back(in->strides);
  }

  const Nest nest(call.domain, all_axes(call.domain), strides.data(), call.input_count + 1);
  std::atomic<bool> defined{true};
  parallel(nest, elements * std::max(call.cost, call.input_count), 0, [&](const Window& window) {
    Evaluator evaluator(nest, call, inputs, function);
    nest.for_each_stack(window,
                        [&](const std::int64_t* offsets, const Stack& stack) { evaluator.evaluate(offsets, stack); });
    if (!evaluator.defined()) defined = false;
  });
  return defined;
}

}  // namespace axial::detail::kernels::cpu
