// Loops over the valid positions of a domain. Every kernel walks its operands with these, so none sees padding.
#pragma once

#include <algorithm>
#include <array>
#include <axial/backend/domain.hpp>
#include <boost/container/small_vector.hpp>
#include <vector>

namespace axial::detail::kernels {

template <class T>
using SmallVector = boost::container::small_vector<T, 8>;

/// A position on each axis. The spare entry belongs to the loops that only pad a nest to depth two.
using Point = std::array<std::int64_t, max_joint_rank + 1>;

inline Axes all_axes(const Domain& domain) { return axis_bit(domain.rank) - 1; }

inline std::int64_t length_at(const Domain& domain, int axis, const Point& point) {
  const Extent& extent = domain.axes[axis];
  if (!extent.lengths) return extent.size;
  std::int64_t sequence = 0;
  for (int i = 0; i < extent.parent_count; ++i) {
    sequence = sequence * domain.axes[extent.parents[i]].size + point[extent.parents[i]];
  }
  return extent.lengths[sequence];
}

/// The axes that the lengths of `axes` vary over.
Axes parents_of(const Domain& domain, Axes axes);

/// The same as a function of the axes alone.
struct ParentsIn {
  const Domain& domain;

  Axes operator()(Axes axes) const { return parents_of(domain, axes); }
};

/// The number of positions on `axes`, padding included.
double volume(const Domain& domain, Axes axes);

/// The strides of a dense array over `domain`, and its element count.
std::int64_t dense_strides(const Domain& domain, std::int64_t* strides);

/// Writes the strides with which a position gives the number of its sequence along an axis, if that has lengths.
void number_sequences(const Domain& domain, const Extent& along, std::int64_t* strides);

/// The part of a nest that one task runs: `begin` up to `end` of one loop, and all of the others.
struct Window {
  int loop = -1;
  std::int64_t begin = 0;
  std::int64_t end = 0;
};

/// Where a walk stands: the positions of parent axes, and each operand's offset in elements.
struct Cursor {
  Point point{};
  SmallVector<std::int64_t> offsets;
};

/// The number of rows or of columns in each layer of a stack.
struct Counts {
  std::int64_t most;
  /// Null if all layers have the most. Else layer `i` has `lengths[i * step] * unit - first`, within those bounds.
  const std::int64_t* lengths = nullptr;
  std::int64_t step = 0;
  std::int64_t unit = 1;
  std::int64_t first = 0;

  std::int64_t operator[](std::int64_t layer) const {
    return lengths ? std::clamp<std::int64_t>(lengths[layer * step] * unit - first, 0, most) : most;
  }
  Counts from(std::int64_t layer) const {
    return {most, lengths ? lengths + layer * step : nullptr, step, unit, first};
  }
};

/// Rectangles, one after another, which may each be a sequence. A kernel can loop over many small ones by itself.
struct Stack {
  std::int64_t layers;
  Counts rows;
  Counts columns;

  bool is_ragged() const { return rows.lengths || columns.lengths; }
  Stack part(std::int64_t first, std::int64_t count) const {
    return {std::min(count, layers - first), rows.from(first), columns.from(first)};
  }
};

/// Loops over some axes of a domain. They follow the memory order of the first operand, except that parents come
/// before their ragged children; axes that are adjacent in every operand share one loop. Parents outside the nest take
/// their positions from the cursor.
class Nest {
 public:
  /// Each operand is an array of strides, one for each axis of the domain. The cursor tracks the positions on the
  /// `tracked` axes as it does for parents.
  Nest(const Domain& domain, Axes axes, const std::int64_t* const* operands, int operand_count, Axes tracked = 0);
  Nest(const Domain& domain, Axes axes, std::initializer_list<const std::int64_t*> operands, Axes tracked = 0)
      : Nest(domain, axes, operands.begin(), static_cast<int>(operands.size()), tracked) {}

  int depth() const { return depth_; }
  std::int64_t size(int loop) const { return loops_[loop].size; }
  std::int64_t stride(int loop, int operand) const { return strides(loop)[operand]; }
  std::int64_t layer_stride(int operand) const { return layer_loop() < 0 ? 0 : stride(layer_loop(), operand); }
  std::int64_t row_stride(int operand) const { return stride(depth_ - 2, operand); }
  std::int64_t column_stride(int operand) const { return stride(depth_ - 1, operand); }

  /// Whether the innermost loop is the only one.
  bool is_line() const { return loops_[depth_ - 2].axis == max_joint_rank; }
  std::int64_t line_length(const Point& point) const { return count(depth_ - 1, point); }
  /// Whether the innermost loop runs over one of the `axes`, which must be parents.
  bool ends_in(Axes axes) const { return (axes & axis_bit(loops_[depth_ - 1].axis)) != 0; }

  /// Makes `loop` the one over rows, if no lengths depend on it.
  void make_rows(int loop);

  Cursor start() const { return {{}, SmallVector<std::int64_t>(static_cast<std::size_t>(operand_count_))}; }

  /// Calls `visit(rows, columns)` with the cursor at the start of each rectangle of the two innermost loops.
  template <class Visit>
  void for_each_block(Cursor& cursor, const Window& window, Visit&& visit) const {
    walk(0, cursor, window, visit);
  }

  /// Calls `visit(offsets, stack)` for stacks that cover the window, with each operand's offset at their start. Where
  /// sequences lie side by side in the first operand, a stack has only a few positions of each.
  template <class Visit>
  void for_each_stack(const Window& window, const Visit& visit) const {
    Cursor cursor = start();
    visit_stacks(0, cursor, window, {&visit, [](const void* context, const std::int64_t* offsets, const Stack& stack) {
                                       (*static_cast<const Visit*>(context))(offsets, stack);
                                     }});
  }

  /// Calls `visit(count)` with the cursor at the start of each run of the innermost loop.
  template <class Visit>
  void for_each_run(Cursor& cursor, const Window& window, Visit&& visit) const {
    for_each_block(cursor, window, [&](std::int64_t rows, std::int64_t columns) {
      repeat(depth_ - 2, rows, cursor, [&] { visit(columns); });
    });
  }

  /// Calls `visit()` with the cursor at each position.
  template <class Visit>
  void for_each_point(Cursor& cursor, const Window& window, Visit&& visit) const {
    for_each_run(cursor, window, [&](std::int64_t count) { repeat(depth_ - 1, count, cursor, visit); });
  }

  /// Cuts one loop into up to `count` windows. It is one along which `written` moves, unless that is -1.
  std::vector<Window> cut(std::int64_t count, int written) const;

 private:
  struct Loop {
    int axis;           // the outermost of the axes that share the loop, which alone may be ragged
    std::int64_t unit;  // the size of the others together
    std::int64_t size;
    bool ragged;
  };

  struct StackVisitor {
    const void* context;
    void (*visit)(const void* context, const std::int64_t* offsets, const Stack& stack);
  };

  int layer_loop() const { return is_parent(depth_ - 2) ? depth_ - 2 : depth_ - 3; }
  Counts counts(int loop, const Point& point, const Window& window) const;
  void visit_stacks(int loop, Cursor& cursor, const Window& window, const StackVisitor& visitor) const;
  void visit_layers(std::int64_t layers, Cursor& cursor, const Window& window, const StackVisitor& visitor) const;
  void visit_in_tiles(const Stack& stack, int ragged, Cursor& cursor, const StackVisitor& visitor) const;

  const std::int64_t* strides(int loop) const { return strides_.data() + std::int64_t{loop} * operand_count_; }

  std::int64_t count(int loop, const Point& point) const {
    return loops_[loop].ragged ? length_at(*domain_, loops_[loop].axis, point) * loops_[loop].unit : loops_[loop].size;
  }

  void move(int loop, std::int64_t steps, Cursor& cursor) const {
    const std::int64_t* step = strides(loop);
    std::int64_t* offsets = cursor.offsets.data();
    for (int i = 0; i < operand_count_; ++i) offsets[i] += steps * step[i];
    cursor.point[loops_[loop].axis] += steps;
  }

  template <class Visit>
  void repeat(int loop, std::int64_t count, Cursor& cursor, Visit&& visit) const {
    for (std::int64_t i = 0; i < count; ++i) {
      visit();
      move(loop, 1, cursor);
    }
    move(loop, -count, cursor);
  }

  /// Calls `visit(count)` with the cursor at the start of what the window leaves of `loop`, unless that is nothing.
  template <class Visit>
  void enter(int loop, Cursor& cursor, const Window& window, Visit&& visit) const {
    const bool cut_here = loop == window.loop;
    const std::int64_t begin = cut_here ? window.begin : 0;
    const std::int64_t end = std::min(count(loop, cursor.point), cut_here ? window.end : INT64_MAX);
    if (begin >= end) return;
    if (begin > 0) move(loop, begin, cursor);
    visit(end - begin);
    if (begin > 0) move(loop, -begin, cursor);
  }

  template <class Visit>
  void walk(int loop, Cursor& cursor, const Window& window, Visit& visit) const {
    enter(loop, cursor, window, [&](std::int64_t steps) {
      if (loop < depth_ - 2) return repeat(loop, steps, cursor, [&] { walk(loop + 1, cursor, window, visit); });
      const auto visit_rows = [&](std::int64_t rows) {
        enter(loop + 1, cursor, window, [&](std::int64_t columns) { visit(rows, columns); });
      };
      if (is_parent(loop))
        repeat(loop, steps, cursor, [&] { visit_rows(1); });
      else
        visit_rows(steps);
    });
  }

  bool is_parent(int loop) const { return (parents_ & axis_bit(loops_[loop].axis)) != 0; }
  void add_axis(int axis, const std::int64_t* const* operands);

  const Domain* domain_;
  Axes parents_;
  int operand_count_;
  int depth_ = 0;
  std::array<Loop, max_joint_rank> loops_;
  boost::container::small_vector<std::int64_t, 32> strides_;
};

/// Whether the dense result of an `argmax` or `argmin` holds a position, and not -1, wherever it is valid.
bool all_found(const Domain& result, const std::int64_t* positions);

}  // namespace axial::detail::kernels
