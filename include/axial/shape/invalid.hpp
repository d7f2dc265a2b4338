// What keeps one mistake at one message: a result that everything accepts. Only a `Sketch` runs on with it.
#pragma once

#include <axial/shape/layout_members.hpp>
#include <axial/shape/methods.hpp>
#include <cstdint>
#include <utility>

namespace axial {
namespace detail {

/// The node of a failed operation.
struct Fault {
  std::uint64_t graph = 0;
  int node = -1;
};

struct InvalidShape : LayoutMembers<InvalidShape> {
  Fault fault = {};
};

/// What a subscript of a failed result gives. It may stand for an element, or take another subscript.
struct InvalidEntry {
  operator float() const { return 0; }
  template <class X>
  InvalidEntry& operator=(const X& /*x*/) {
    return *this;
  }
  template <class I>
  InvalidEntry operator[](const I& /*position*/) const {
    return {};
  }
};

}  // namespace detail

struct Invalid : detail::LayoutMembers<Invalid, detail::Methods> {
  detail::Fault fault = {};

  /// It stands for views too, which take numbers and tensors.
  template <class X>
  Invalid& operator=(const X& /*x*/) {
    return *this;
  }

  template <class Number, std::enable_if_t<std::is_arithmetic_v<Number>, int> = 0>
  explicit operator Number() const {
    return {};
  }
  template <class I>
  detail::InvalidEntry operator[](const I& /*position*/) const {
    return {};
  }

  /// It may stand for a pair, as in `auto [values, indices] = max(x, 1)`.
  template <std::size_t>
  Invalid get() const {
    return *this;
  }

  detail::InvalidShape shape() const { return {{}, fault}; }
  float* data() const { return nullptr; }
  Invalid span() const { return {}; }
  template <class... Indices>
  float& operator()(const Indices&... /*indices*/) const {
    static float nothing = 0;
    return nothing;
  }
  template <class... Indices>
  float& at(const Indices&... indices) const {
    return (*this)(indices...);
  }
};

namespace detail {

/// Specialised for tensors, views and expressions.
template <class X>
inline constexpr bool is_operand_v = std::is_same_v<X, Invalid>;

template <class X>
inline constexpr bool is_shape_v = mp_similar<X, Shape<>>::value || std::is_same_v<X, InvalidShape>;

// Structs, because g++ prints an alias spelled out.
template <class... Xs>
struct AnyOperand : std::enable_if<(is_operand_v<Plain<Xs>> || ...), int> {};
template <class X>
struct Shaped : std::enable_if<is_operand_v<Plain<X>> || is_shape_v<Plain<X>>, int> {};

// These keep our functions out of calls that are not meant for them. They never hold a shape rule.
template <class... Xs>
using if_operand = typename AnyOperand<Xs...>::type;
template <class X>
using if_shaped = typename Shaped<X>::type;

}  // namespace detail
}  // namespace axial

template <>
struct std::tuple_size<axial::Invalid> : std::integral_constant<std::size_t, 2> {};
template <std::size_t I>
struct std::tuple_element<I, axial::Invalid> {
  using type = axial::Invalid;
};
