// Adjoints in memory. Each buffer with a gradient has a *shadow* of the same size, so views need no rule.
#pragma once

#include <axial/grad/tape.hpp>

namespace axial::detail::tape {

using kernels::Axes;
using kernels::axis_bit;
using kernels::Operand;
using kernels::Type;

struct Step;

struct Shadow {
  std::weak_ptr<Tape> tape;
  /// `float` or `double`.
  Type type;
  std::int64_t count;
  /// It has no data until a gradient arrives. Shadows with equal adjoints may share one.
  Allocation adjoint = {};
  /// The step of the buffer's only write, if it had no other. Nothing else of the adjoint is read then.
  const Step* writer = nullptr;
};

/// The adjoint of an operand.
struct Slot {
  /// Null if the operand has no gradient.
  std::shared_ptr<Shadow> shadow;
  std::int64_t offset = 0;
  /// Only the strides count.
  Operand layout = {};

  explicit operator bool() const { return shadow != nullptr; }

  /// The shadow must have its adjoint.
  Operand operand() const {
    Operand at = layout;
    at.type = shadow->type;
    at.data = static_cast<std::byte*>(shadow->adjoint.data) + offset * size_of(shadow->type);
    return at;
  }
};

struct Step {
  /// Without it, `pull` runs in any case.
  Slot out;
  /// The positions of `out` that were written.
  Positions written;
  /// Adds to the adjoints of the inputs, from that of `out`.
  Sink pull;

  enum class Write : std::uint8_t {
    /// The buffer had no gradient before, so its adjoint ends here.
    first,
    /// The old values were lost, so their adjoint is 0.
    replaces,
    /// The same, but `pull` adds to that shadow too.
    replaces_own_input,
    /// The old values were added to, or `pull` clears what was lost.
    adds
  } write = Write::first;
};

}  // namespace axial::detail::tape
