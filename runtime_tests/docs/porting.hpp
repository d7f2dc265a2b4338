// What the tests of the tables in docs/porting.md share. Each row is a subcase, named for the row's first piece of
// code. Its expected values are those of the other library.
#pragma once

#include <axial/graph.hpp>

#include "manual.hpp"

#define GIVES(text, ...) CHECK(value_text(__VA_ARGS__) == (text))
#define HAS_SHAPE(text, ...) CHECK(shape_text(__VA_ARGS__) == (text))

namespace manual::porting {

// In a namespace of their own, so that a recipe can give a letter another meaning.
namespace letters {
struct A : Dynamic {};
struct T : Dynamic {};
struct To : Dynamic {};
}  // namespace letters
using namespace letters;

struct Taps : Static<2> {};

inline constexpr float infinity = std::numeric_limits<float>::infinity();
inline constexpr float missing = std::numeric_limits<float>::quiet_NaN();

template <class Axis = A>
Data<Axis> line_of(const std::vector<float>& values) {
  return from_values(Shape<Axis>{Size<Axis>{values.size()}}, values);
}

/// Ids into `Indexed` along `Axis`.
template <class Indexed = A, class Axis = A>
Labels<Indexed, Axis> ids_of(const std::vector<int>& values) {
  return from_values<Index<Indexed>>(Shape<Axis>{Size<Axis>{values.size()}}, values);
}

/// [3, -1, 2, -4]
inline Data<A> four() { return line_of({3, -1, 2, -4}); }

/// [[1, 2, 3], [4, 5, 6]]
inline Data<A, T> two_by_three() { return from_values(Shape<A, T>{Size<A>{2}, Size<T>{3}}, {1, 2, 3, 4, 5, 6}); }

/// [[1, 2, 3], [4, 5]]
inline Data<Batch, Time> sequences() { return Start().seq; }

/// Ones of [Batch=2, Time=3{3,2}, Hidden:6].
inline Data<Batch, Time, Hidden> frames() { return Start().x; }

}  // namespace manual::porting
