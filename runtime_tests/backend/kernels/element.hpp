// The element types as run-time values, so that one case and one reference serve them all.
#pragma once

#include <axial/element/table.hpp>
#include <limits>
#include <vector>

namespace suite {

using namespace axial::detail::kernels;

/// Holds every element exactly, and has more digits than any kernel computes with.
using Number = long double;
static_assert(std::numeric_limits<Number>::digits >= 64);

inline constexpr Number infinity = std::numeric_limits<Number>::infinity();
inline constexpr Number not_a_number = std::numeric_limits<Number>::quiet_NaN();

struct Element {
  Type type;
  std::int64_t size;
  bool is_float;
  bool is_bool;
  /// The finite range.
  Number lowest;
  Number highest;
  /// The distance from 1 to the next value, and the smallest positive value. Both are 0 for integers.
  Number epsilon;
  Number tiniest;
  Number (*load)(const void* at);
  /// `value` is within the range, unless the type is a float.
  void (*store)(void* at, Number value);

  /// The element in which arithmetic on this one is done.
  const Element& computed() const;
  /// The float nearest to `value`, ties to even. An integer type leaves it as it is.
  Number rounded(Number value) const;
  /// The integer that the lowest `bits` stand for.
  Number wrapped(std::uint64_t bits) const;
  /// These are exact for floats as far as a `Number` goes, and wrap around for integers.
  Number sum(Number a, Number b) const;
  Number product(Number a, Number b) const;
};

/// One for each of `ElementTypes`.
const std::vector<Element>& elements();
const Element& element_of(Type type);

/// An integer in two's complement.
std::uint64_t bits_of(Number whole);

/// Makes a value for `element` of 64 random bits.
using Values = Number (*)(const Element& element, std::uint64_t random);

/// Floats from -2 up to 2, and integers of the whole range.
Number any_value(const Element& element, std::uint64_t random);
/// Whole numbers from -3 (or 0) to 3. They tie often, and their sums are exact in any order.
Number small_value(const Element& element, std::uint64_t random);

}  // namespace suite
