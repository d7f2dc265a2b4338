// The space `Grad<Space>`, and how tensors enter and leave it without a copy.
#pragma once

#include <axial/grad/errors.hpp>
#include <axial/grad/tape.hpp>
#include <axial/tensor/transfer.hpp>

namespace axial {

/// The elements of `Space`, while their gradient is being taken. Only `value_and_grad` and `grad` need to name it.
template <class Space>
struct Grad {};

namespace detail {

template <class Space>
inline constexpr bool is_grad_v = mp_similar<Space, Grad<void>>::value;

/// Of the other traits it has the plain ones, so operations take their composed ways, for which few adjoints serve.
template <class Space>
struct SpaceTraits<Grad<Space>> : PlainSpace {
  static constexpr bool has_elements = SpaceTraits<Space>::has_elements;
  static constexpr bool is_host_addressable = false;
  /// A step may need the values of an operand.
  static constexpr bool reuses_buffers = false;
  static constexpr bool has_random_calls = SpaceTraits<Space>::has_random_calls || has_fused_calls_v<Space>;

  using Inner = Space;
  using Exposes = errors::HiddenFromGrad<Grad<Space>>;
  template <class To>
  using MovesTo =
      Require<!is_grad_v<To> || std::is_same_v<To, Grad<Space>>, errors::GradientChangesSpace<Grad<Space>, To>>;
  template <class Outer>
  using WithoutBackend = typename SpaceTraits<Space>::template WithoutBackend<Space>;
};

template <class Space, class... Xs>
struct DiagnosisImpl<errors::MixedSpaces<Grad<Space>, Space>, Xs...> {
  using type = errors::OutsideGrad<Space>;
};
template <class Space, class... Xs>
struct DiagnosisImpl<errors::MixedSpaces<Space, Grad<Space>>, Xs...> {
  using type = errors::OutsideGrad<Space>;
};

namespace tape {

/// What a user's function returns, from `mp_identity` of that. After an error in the function, clang takes an alias of
/// its result to be `int`.
template <class Call>
using Returned = Plain<typename mp_if<std::is_class<Call>, Call, mp_identity<Invalid>>::type>;

template <class X>
inline constexpr bool is_in_grad_v = is_grad_v<space_t<X>>;

/// The space inside a `Grad`, or any other space itself.
template <class Space>
using Beneath = mp_if_c<is_grad_v<Space>, typename SpaceTraits<Space>::Inner, Space>;

/// The elements of the tensor or view `x` in `Space`, with another `storage`. A tensor gives a tensor, which must only
/// be read, and a view a read-only view.
template <class Space, class X>
auto respaced(const X& x, Storage storage) {
  using T = element_t<X>;
  if constexpr (is_tensor_v<X>) {
    return Access::make<TensorOf<T, Space, shape_t<X>>>(x.shape(), std::move(storage), const_cast<T*>(x.data()));
  } else {
    return Access::make<ViewOf<const T, Space, shape_t<X>>>(x.shape(), x.strides(), std::move(storage), x.data());
  }
}

/// `x` as a constant in `Grad`.
template <class X>
auto lifted(const X& x) {
  const Storage& storage = Access::storage(x);
  return tape::respaced<Grad<space_t<X>>>(x, is_traced_v<X> ? storage : enclose_constant(storage));
}

/// A read-only view of `x` outside `Grad`.
template <class X>
auto lowered(const X& x) {
  return tape::respaced<Beneath<space_t<X>>>(ConstView<X>(x), Access::storage(x));
}

template <class X>
Erased erased(const char* operation, const X& x) {
  return {&Access::storage(x), detail::dims(x.shape()), detail::operand<AxesOf<X>>(operation, x)};
}

}  // namespace tape
}  // namespace detail
}  // namespace axial
