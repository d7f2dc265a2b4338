// The arithmetic of a backward pass: temporaries, the fixed formulas, and adding to adjoints.
#pragma once

#include "shadow.hpp"

namespace axial::detail::tape {

/// Whether two positions of `operand` may be one element, other than by a stride of 0.
bool may_overlap(const Positions& positions, const Operand& operand);

/// Every function does nothing for `positions` that are empty.
class Pass {
 public:
  using Arguments = std::initializer_list<Operand>;

  explicit Pass(const Engine& engine) : engine_(engine) {}

  const Engine& engine() const { return engine_; }

  /// A temporary whose elements are not set. Its axes are in the order of those of `like`, or else of the domain.
  Array dense(const Positions& positions, Type type, const Operand* like = nullptr) const;
  Array number(double value, Type type) const;
  Operand zero(Type type);

  /// A copy of `in` over the axes along which that moves, with elements of `type`.
  Array copy(const Positions& positions, const Operand& in, Type type) const;
  /// `kept` itself, or a copy in `float` if it has 16-bit floats.
  Array read(const Positions& positions, const Array& kept) const;

  /// `out = total + formula`, where the `sources` are in the order of `SourceNumber`, after the total.
  void map(const Positions& positions, const CompiledFormula& formula, const Operand& out, const Operand& total,
           const std::function<Operand(int source)>& sources) const;
  void map(const Positions& positions, Fixed formula, const Operand& out, const Operand& total,
           Arguments arguments) const;
  Array value(const Positions& positions, Fixed formula, Arguments arguments);
  Array reduce(kernels::Reduction kind, const Positions& positions, Axes gone, const Operand& in) const;

  // These add to a `slot`, and do nothing if it is null. It may repeat elements, as broadcasts and windows do.

  void add(const Slot& slot, const Positions& positions, const Array& value);
  void add(const Slot& slot, const Positions& positions, Fixed formula, Arguments arguments);
  /// `evaluate(out, total)` sets `out` to the total and the value.
  void add_map(const Slot& slot, const Positions& positions,
               const std::function<void(const Operand& out, const Operand& total)>& evaluate);
  /// `left * right`, summed over the axes that are not among the `kept` ones.
  void add_product(const Slot& slot, const Positions& positions, Axes kept, const Operand& left, Axes left_axes,
                   const Operand& right, Axes right_axes);

  /// A dense array for a kernel to write a contribution to. It is the adjoint itself, without a `storage`, if that has
  /// nothing yet. Pass it to `finish` afterwards.
  Array destination(const Slot& slot, const Positions& positions);
  void finish(const Slot& slot, const Positions& positions, const Array& written);

  /// The adjoint, to be changed in place. It starts as zeros.
  Operand open(const Slot& slot) const;
  /// The same, but it gives true, and leaves the elements unset, if the `positions` are all that count and none has a
  /// gradient yet.
  bool claim(const Slot& slot, const Positions& positions) const;

 private:
  void reduce_into(const Operand& out, kernels::Reduction kind, const Positions& positions, Axes gone,
                   const Operand& in) const;

  const Engine& engine_;
  Array zero_ = {};
};

/// `count` adjacent elements.
inline Positions line_of(std::int64_t count) { return Positions().with_axis(count); }
inline Operand flat(void* data, Type type) { return {data, type, {1}}; }

}  // namespace axial::detail::tape
