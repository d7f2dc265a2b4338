// What the rows of operations.inc name besides their operands. It needs <axial/axial.hpp> before it.
#pragma once

/// Where a row names an axis or an operand, the first form runs, and the second must give one compile error.
#define OR(right, ...) right
#define AXIS(A) OR(A, Wrong)
#define FEATURE(A) OR(A, WrongFeature)

/// The element type of the operands.
#define REAL element_t<decltype(in.x)>
/// The tests of gradients give a user's function its derivatives here.
#define DERIVABLE(f) f

/// What the tests must know of a row.
enum Needs : std::uint8_t {
  plain = 0,
  /// It takes no axis and no second operand, so that none can be wrong.
  no_axis = 1,
  /// It refuses an empty sequence.
  no_empty = 2,
  /// A sequence's result rightly depends on its batch.
  mixes_batch = 4,
};

/// A user's function, for any space.
struct Blend {
  float weight;

  template <class T>
  AXIAL_HOST_DEVICE T operator()(T a, T b) const {
    return a > b ? a : weight * b;
  }
  template <class T, class A>
  AXIAL_HOST_DEVICE T operator()(T a, axial::Index<A> id, int offset) const {
    return a * static_cast<T>(id.value + offset);
  }
};
