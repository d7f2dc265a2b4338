// Feeds a formula's row function, which wants whole vectors of adjacent elements in their computed type.
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <vector>

#include "copy.hpp"
#include "move.hpp"
#include "threads.hpp"

namespace axial::detail::kernels::cpu {
namespace {

constexpr std::int64_t stage_size = 512;
// Shorter rows are collected, so that one call serves many.
constexpr std::int64_t shortest_direct_row = 32;

/// Evaluates the blocks of one window. Operand 0 of the nest is the output.
class Evaluator {
 public:
  Evaluator(const Nest& nest, const Operand& out, const SmallVector<const Operand*>& inputs, RowFunction function)
      : nest_(nest), out_(out), inputs_(inputs), function_(function), rows_(inputs.size()), repeated_(inputs.size()) {
    direct_ = out.type == computed_as(out.type) && nest.column_stride(0) == 1;
    for (int i = 0; i < count(); ++i) {
      const std::int64_t stride = nest.column_stride(i + 1);
      direct_ = direct_ && (stride == 0 || (stride == 1 && input(i).type == computed_as(input(i).type)));
      is_uniform_ = is_uniform_ && (stride == 0 || size_of(input(i).type) == size_of(out.type));
    }
  }

  void block(const std::int64_t* offsets, std::int64_t rows, std::int64_t columns) {
    const bool direct = direct_ && (columns >= shortest_direct_row || (rows == 1 && columns % row_step == 0));
    const std::int64_t whole = !direct ? 0 : is_uniform_ ? columns : columns / row_step * row_step;
    for (std::int64_t row = 0; direct && row < rows; ++row) in_place(offsets, row, whole);
    for (std::int64_t column = whole; column < columns; column += stage_size) {
      const std::int64_t width = std::min(stage_size, columns - column);
      const std::int64_t height = stage_size / width;
      for (std::int64_t row = 0; row < rows; row += height) {
        staged(offsets, row, column, std::min(height, rows - row), width);
      }
    }
  }

  bool defined() const { return defined_; }

 private:
  struct Repeated {
    const void* source = nullptr;
    std::int64_t copies[row_step];
  };

  int count() const { return static_cast<int>(inputs_.size()); }
  const Operand& input(int i) const { return *inputs_.data()[i]; }

  Plane plane(const Operand& operand, int i, const std::int64_t* offsets, std::int64_t row, std::int64_t column) const {
    const std::int64_t offset = offsets[i] + row * nest_.row_stride(i) + column * nest_.column_stride(i);
    return {address(operand, offset), operand.type, nest_.row_stride(i), nest_.column_stride(i)};
  }

  RowInput repeat(int i, const void* source) {
    if (input(i).type == Type::none) return {source, 0};
    Repeated& repeated = repeated_.data()[i];
    if (repeated.source != source) {
      move_run(repeated.copies, computed_as(input(i).type), 1, source, input(i).type, 0, row_step);
      repeated.source = source;
    }
    return {repeated.copies, 0};
  }

  void in_place(const std::int64_t* offsets, std::int64_t row, std::int64_t columns) {
    for (int i = 0; i < count(); ++i) {
      const Plane in = plane(input(i), i + 1, offsets, row, 0);
      rows_.data()[i] = in.column_stride == 0 ? repeat(i, in.data) : RowInput{in.data, -1};
    }
    defined_ &=
        run_row(function_, plane(out_, 0, offsets, row, 0).data, rows_.data(), count(), columns, size_of(out_.type));
  }

  /// Evaluates a rectangle of at most `stage_size` elements through buffers.
  void staged(const std::int64_t* offsets, std::int64_t row, std::int64_t column, std::int64_t rows,
              std::int64_t columns) {
    std::int64_t* buffer = stage_.reserve((count() + 1) * stage_size);
    const std::int64_t used = rows * columns;
    const std::int64_t padded = round_up(used, row_step);
    for (int i = 0; i < count(); ++i, buffer += stage_size) {
      const Plane in = plane(input(i), i + 1, offsets, row, column);
      const Type type = computed_as(in.type);
      if (in.column_stride == 0 && (in.row_stride == 0 || rows == 1)) {
        rows_.data()[i] = repeat(i, in.data);
        continue;
      }
      move_plane({buffer, type, columns, 1}, in, rows, columns);
      // The spare lanes repeat a real element, so they cannot fail where it does not.
      move_run(advance(buffer, type, used), type, 1, buffer, type, 0, padded - used);
      rows_.data()[i] = {buffer, -1};
    }
    defined_ &= function_(buffer, rows_.data(), padded);
    move_plane(plane(out_, 0, offsets, row, column), {buffer, computed_as(out_.type), columns, 1}, rows, columns);
  }

  const Nest& nest_;
  const Operand& out_;
  const SmallVector<const Operand*>& inputs_;
  RowFunction function_;
  SmallVector<RowInput> rows_;
  SmallVector<Repeated> repeated_;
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
    if (conflicts(call.domain, call.out, *in) || runs_across(call.domain, call.out, *in)) {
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
  parallel(nest, elements * call.input_count, 0, [&](const Window& window) {
    Evaluator evaluator(nest, call.out, inputs, function);
    Cursor cursor = nest.start();
    nest.for_each_block(cursor, window, [&](std::int64_t rows, std::int64_t columns) {
      evaluator.block(cursor.offsets.data(), rows, columns);
    });
    if (!evaluator.defined()) defined = false;
  });
  return defined;
}

}  // namespace axial::detail::kernels::cpu
