// What keeps one mistake at one message: a result that everything accepts, and that no running program ever holds.
#pragma once

#include <axial/shape/layout_members.hpp>

namespace axial {
namespace detail {

struct InvalidShape : LayoutMembers<InvalidShape> {};

}  // namespace detail

struct Invalid : detail::LayoutMembers<Invalid> {
  detail::InvalidShape shape() const { return {}; }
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

/// Used as `return reject(sizeof(Rule))`. Taking the size of an error stops the build with its message, and doing so
/// in the operation itself keeps helpers out of the compiler's trace.
inline Invalid reject(std::size_t /*size_of_rule*/) { return {}; }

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
