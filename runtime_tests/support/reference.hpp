// A plain reference for the operations. A tensor is a table from named positions to values, in which padding has no
// entry; operations are joins and groupings of tables. It shares no code with the kernels.
#pragma once

#include <doctest/doctest.h>

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "axes.hpp"

namespace reference {

using Position = std::map<std::string, std::int64_t>;
using Table = std::map<Position, double>;
using Names = std::vector<std::string>;
using Values = std::vector<double>;

/// `combine(a, b)` wherever the positions agree on their shared axes.
Table join(const Table& a, const Table& b, const std::function<double(double, double)>& combine);
Table apply(const Table& a, const std::function<double(double)>& function);
/// One result for each group of entries that differ only on the `gone` axes. Groups without entries give none.
Table reduce(const Table& a, const Names& gone, const std::function<double(const Values&)>& function);
/// The entries at `position` of `axis`, without that axis.
Table select(const Table& a, const std::string& axis, std::int64_t position);

double sum(const Values& values);
double mean(const Values& values);
double variance(const Values& values);

Table dot(const Table& a, const Table& b, const Names& gone);
Table softmax(const Table& a, const std::string& axis);
Table layer_norm(const Table& a, const std::string& axis, double epsilon);

/// The first difference, or nothing. Where `expected` has no entry, `found` may hold `of_nothing`, if that is given.
std::string difference(const Table& found, const Table& expected, double tolerance, const double* of_nothing = nullptr);

bool is_close(double found, double expected, double tolerance);

struct Axis {
  std::string name;
  std::int64_t size;
  std::int64_t stride;
  Ints lengths;
  Names parents;
};

/// Calls `visit(position, offset, is_valid)` for each element.
void walk(const std::vector<Axis>& axes, const std::function<void(const Position&, std::int64_t, bool)>& visit);

template <class... Axes>
Names names_of(Shape<Axes...>* /*shape*/) {
  return {detail::name_of<Axes>()...};
}

template <class X, class... Axes>
std::vector<Axis> axes_of(const X& x, [[maybe_unused]] const Shape<Axes...>& shape) {
  [[maybe_unused]] const auto strides = detail::strides_of(x);
  return {Axis{detail::name_of<Axes>(), size<Axes>(shape), strides[axis_position_v<X, Axes>],
               is_ragged_v<Axes> ? lengths<Axes>(shape) : Ints{},
               names_of(static_cast<rules::LengthsOf<Shape<Axes...>, Axes>*>(nullptr))}...};
}

template <class T>
double number(T value) {
  if constexpr (detail::is_index_v<T>)
    return static_cast<double>(value.value);
  else
    return static_cast<double>(value);
}

/// The valid entries of a tensor or view.
template <class X>
Table table(const X& x) {
  Table entries;
  walk(axes_of(x, x.shape()), [&](const Position& position, std::int64_t offset, bool valid) {
    if (valid) entries[position] = number(x.data()[offset]);
  });
  return entries;
}

/// `x` with `value` in its padding.
template <class X, class Value>
X poisoned(X x, Value value) {
  walk(axes_of(x, x.shape()), [&](const Position& /*position*/, std::int64_t offset, bool valid) {
    if (!valid) x.data()[offset] = element_t<X>(value);
  });
  return x;
}

/// Random values, with NaN in the padding.
template <class T = float, class S>
auto sample(const S& shape, std::uint64_t seed) {
  return poisoned(random_normal<T>(shape, seed), junk);
}

}  // namespace reference

using reference::poisoned;
using reference::sample;
using reference::table;

/// Compares a result with the reference. A sum of nothing, which has no entry there, must be 0.
template <class X>
std::string mismatch(const X& found, const reference::Table& expected, double tolerance = 1e-5) {
  const double zero = 0;
  return reference::difference(table(found), expected, tolerance, &zero);
}

/// The message of the `Exception` that `action` throws.
template <class Exception, class Action>
std::string message_of(Action action) {
  try {
    action();
  } catch (const Exception& error) {
    return error.what();
  }
  return "nothing was thrown";
}

namespace doctest {

template <class T>
struct StringMaker<std::vector<T>> {
  static String convert(const std::vector<T>& values) {
    std::string text;
    for (const T value : values) text += (text.empty() ? "" : ", ") + std::to_string(reference::number(value));
    return ("{" + text + "}").c_str();
  }
};

}  // namespace doctest
