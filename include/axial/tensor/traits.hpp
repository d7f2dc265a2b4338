// The element type and space of an operand, and the checks on them.
#pragma once

#include <axial/backend/functions.hpp>
#include <axial/backend/host/space.hpp>
#include <axial/backend/operands.hpp>
#include <axial/shape/shape.hpp>

namespace axial {

template <class T, class Space, class... Axes>
class Tensor;
template <class T, class Space, class... Axes>
class View;

namespace detail {

template <class T, class S, class... Axes>
struct Traits<Tensor<T, S, Axes...>> {
  using Element = T;
  using Space = S;
};
template <class T, class S, class... Axes>
struct Traits<View<T, S, Axes...>> : Traits<Tensor<std::remove_const_t<T>, S>> {};

// A tensor with bad axes has given its error already. Naming that again keeps later operations quiet.
template <class T, class Space, class... Axes>
struct ShapeOfImpl<Tensor<T, Space, Axes...>> {
  using type = MakeShape<mp_list<Axes...>>;
};
template <class T, class Space, class... Axes>
struct ShapeOfImpl<View<T, Space, Axes...>> : ShapeOfImpl<Tensor<T, Space, Axes...>> {};

/// Checks that this file can run operations in `Space`.
template <class Space>
using Runs = Require<Backend<Space>::exists, typename SpaceTraits<Space>::template WithoutBackend<Space>>;

template <class T, class Space, class... Axes>
struct UsableImpl<Tensor<T, Space, Axes...>> {
  using type = FirstError<Runs<Space>, MakeShape<mp_list<Axes...>>>;
};
template <class T, class Space, class... Axes>
struct UsableImpl<View<T, Space, Axes...>> : UsableImpl<Tensor<T, Space, Axes...>> {};

template <class T, class Space, class... Axes>
inline constexpr bool is_operand_v<Tensor<T, Space, Axes...>> = true;
template <class T, class Space, class... Axes>
inline constexpr bool is_operand_v<View<T, Space, Axes...>> = true;

template <class T, class Space, class... Axes>
inline constexpr bool is_traced_v<Tensor<T, Space, Axes...>> = is_traced_v<Space>;
template <class T, class Space, class... Axes>
inline constexpr bool is_traced_v<View<T, Space, Axes...>> = is_traced_v<Space>;

template <class T, class Space, class... Axes>
inline constexpr bool is_sketched_v<Tensor<T, Space, Axes...>> = is_sketched_v<Space>;
template <class T, class Space, class... Axes>
inline constexpr bool is_sketched_v<View<T, Space, Axes...>> = is_sketched_v<Space>;

template <class X>
inline constexpr bool is_tensor_v = mp_similar<X, Tensor<void, void>>::value;
template <class X>
inline constexpr bool is_view_v = mp_similar<X, View<void, void>>::value;

template <class T, class Space, class... Axes>
struct ArrangementsImpl<View<T, Space, Axes...>> {
  using type = mp_list<Arrangement<false, mp_list<Axes...>>>;
};

template <class T, class Space, class S>
using TensorOf = mp_apply<Tensor, mp_push_front<AxesOf<S>, T, Space>>;
template <class T, class Space, class S>
using ViewOf = mp_apply<View, mp_push_front<AxesOf<S>, T, Space>>;

/// A tensor with the elements and space of `X`, and the shape `S`.
template <class X, class S>
using TensorLike = TensorOf<element_t<X>, space_t<X>, S>;

/// Whether the elements of an `X&&` may be written to. A view is like a pointer: its own constness does not count.
template <class X>
inline constexpr bool is_writable_v =
    is_view_v<Plain<X>> ? !std::is_const_v<mp_eval_or<void, mp_front, Plain<X>>>
                        : is_tensor_v<Plain<X>> && !std::is_const_v<std::remove_reference_t<X>>;

/// A view with the shape `S` of the elements of an `X&&`.
template <class X, class S>
using ViewLike = ViewOf<mp_if_c<is_writable_v<X>, element_t<X>, const element_t<X>>, space_t<X>, S>;

template <class X>
struct DenseImpl {
  using type = mp_if_c<is_shape_v<Plain<X>> && !is_error_v<Plain<X>>, errors::NotATensor<Plain<X>>, Usable<X>>;
};

/// The shape of `X`, if that is a tensor or a view.
template <class X>
using Dense = typename DenseImpl<X>::type;

/// Checks that a tensor type can exist. Holding it, and asking for its shape, need no backend.
template <class T, class Space>
using Holdable = FirstError<Require<kernel_type<T> != kernels::Type::none, errors::NotAnElementType<T>>,
                            Require<SpaceTraits<Space>::is_space, errors::UnknownSpace<Space>>>;

/// Checks that this file can make such a tensor.
template <class T, class Space>
using Storable = FirstError<Holdable<T, Space>, Runs<Space>>;

/// Checks `x(indices...)`.
template <class X, class... Indices>
using ElementAccess = FirstError<rules::Element<shape_t<X>, Indices...>, typename SpaceTraits<space_t<X>>::Exposes,
                                 Require<SpaceTraits<space_t<X>>::is_host_addressable, errors::NotOnHost<space_t<X>>>>;

template <class X, class... Others>
using SameSpace = FirstError<
    Ok, Require<std::is_same_v<space_t<X>, space_t<Others>>, errors::MixedSpaces<space_t<X>, space_t<Others>>>...>;

template <class X, class... Others>
struct AlikeImpl {
  using type =
      FirstError<SameSpace<X, Others...>, Require<std::is_same_v<element_t<X>, element_t<Others>>,
                                                  errors::MixedElementTypes<element_t<X>, element_t<Others>>>...>;
};

/// Checks that tensors can be computed with together.
template <class X, class... Others>
using Alike = typename AlikeImpl<X, Others...>::type;

struct Integers {};
/// Numbers and indices.
struct Ordered {};

template <class T, class Kind>
inline constexpr bool is_kind_v =
    std::is_same_v<Kind, fn::Floats>    ? is_float_v<T>
    : std::is_same_v<Kind, fn::Numbers> ? is_float_v<T> || is_integer_v<T>
    : std::is_same_v<Kind, fn::Bools>   ? std::is_same_v<T, bool>
    : std::is_same_v<Kind, Integers>    ? is_integer_v<T>
                                        : std::is_same_v<Kind, fn::Anything> || !std::is_same_v<T, bool>;

template <class T, class Kind>
using OfKind = Require<is_kind_v<T, Kind>, errors::WrongElementType<T, Kind>>;

}  // namespace detail
}  // namespace axial
