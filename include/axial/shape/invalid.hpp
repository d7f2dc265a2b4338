// What keeps one mistake at one message: a result that everything accepts. Only a `Sketch` runs on with it.
#pragma once

#include <axial/shape/layout_members.hpp>
#include <cstdint>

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

}  // namespace detail

struct Invalid : detail::LayoutMembers<Invalid> {
  detail::Fault fault = {};

  /// It stands for views too, which take numbers and tensors.
  template <class X>
  Invalid& operator=(const X& /*x*/) {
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
