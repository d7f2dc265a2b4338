// Why loading passes over a field, for the message that it gives if a file has tensors for that field.
#pragma once

#include <axial/reflect/members.hpp>
#include <memory>
#include <tuple>

namespace axial::detail {

enum class OtherField : std::uint8_t {
  constant,
  optional,
  pointer,
  map,
  tuple,
  list,
  view,
  derived,
  undeclared,
  plain
};

template <class T, class Space, class... Axes>
void take_base(const Tensor<T, Space, Axes...>*);
template <class In, class Out, class T, class Space>
void take_base(const nn::Linear<In, Out, T, Space>*);
template <class In, class Out, class Space>
void take_base(const nn::QuantizedLinear<In, Out, Space>*);
template <class Layer>
void take_base(const Unrolling<Layer>*);

template <class X>
using IfDerived = decltype(detail::take_base(std::declval<X*>()));
template <class X>
using IfMap = mp_list<typename X::key_type, typename X::mapped_type>;
template <class X>
using IfContainer = mp_list<typename X::value_type, typename X::allocator_type>;

/// An array or `std::vector` is judged by its items.
template <class Field>
constexpr OtherField other_field() {
  using X = std::remove_const_t<Field>;
  if constexpr (is_model<X>())
    return OtherField::constant;
  else if constexpr (ListOf<X>::exists)
    return other_field<typename ListOf<X>::Item>();
  else if constexpr (mp_similar<X, std::optional<int>>::value)
    return OtherField::optional;
  else if constexpr (std::is_pointer_v<X> || mp_similar<X, std::unique_ptr<int>>::value ||
                     mp_similar<X, std::shared_ptr<int>>::value || mp_similar<X, std::weak_ptr<int>>::value)
    return OtherField::pointer;
  else if constexpr (mp_similar<X, std::tuple<>>::value || mp_similar<X, std::pair<int, int>>::value)
    return OtherField::tuple;
  else if constexpr (is_operand_v<X>)
    return OtherField::view;
  else if constexpr (mp_valid<IfDerived, X>::value)
    return OtherField::derived;
  else if constexpr (mp_valid<IfMap, X>::value)
    return OtherField::map;
  else if constexpr (mp_valid<IfContainer, X>::value)
    return std::is_class_v<typename X::value_type> ? OtherField::list : OtherField::plain;
  else
    return std::is_class_v<X> ? OtherField::undeclared : OtherField::plain;
}

}  // namespace axial::detail
