#pragma once

#include <axial/shape/shape.hpp>
#include <iosfwd>

namespace axial {
namespace detail {

/// The name of an axis, for a place where an equals sign follows. A bare `Prime<Time>=12` would read as ">= 12".
inline std::string before_equals(const std::string& name) { return name.back() == '>' ? '(' + name + ')' : name; }

/// Programs compare and parse the `printed` form, so only pictures and their tables have the parentheses.
enum class Notation : std::uint8_t { printed, drawn };

/// As in `Batch=2` and `Hidden:256`.
inline std::string describe_axis(const std::string& name, bool is_static, std::int64_t size, Notation notation) {
  return (is_static ? name + ':' : (notation == Notation::drawn ? before_equals(name) : name) + '=') +
         std::to_string(size);
}

inline std::string describe(const Dims& dims, Notation notation = Notation::printed) {
  constexpr std::size_t most_lengths = 16;
  std::string text = "[";
  for (int axis = 0; axis < dims.rank(); ++axis) {
    if (axis > 0) text += ", ";
    text += describe_axis(type_in(dims.name(axis)()), dims.info(axis).size_slot < 0, dims.size(axis), notation);
    if (dims.info(axis).table_slot < 0 || !dims.table(axis)) continue;
    const std::vector<std::int64_t>& lengths = dims.table(axis)->values;
    text += '{';
    for (std::size_t i = 0; i < lengths.size() && i < most_lengths; ++i) {
      if (i > 0) text += ',';
      text += std::to_string(lengths[i]);
    }
    text += lengths.size() > most_lengths ? ",...}" : "}";
  }
  return text + ']';
}

}  // namespace detail

/// As in `[Batch=2, Time=5{5,3}, Hidden:256]`: a colon marks a static size, and braces hold lengths.
template <class... Axes>
std::string to_string(const Shape<Axes...>& shape) {
  return detail::describe(detail::dims(shape));
}

template <class Traits, class X, std::enable_if_t<detail::is_shape_v<X>, int> = 0>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out, [[maybe_unused]] const X& shape) {
  if constexpr (is_error_v<X>)
    return out;
  else
    return out << axial::to_string(shape);
}

template <class Traits, class A>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out, Index<A> index) {
  return out << index.value;
}

}  // namespace axial
