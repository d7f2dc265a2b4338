// Which axes of a model's parameters are shards.
#pragma once

#include <axial/reflect/members.hpp>

namespace axial::detail {

/// Names the mesh axis over which `A` is split, and is null if `A` is whole.
template <class A>
inline constexpr Signature mesh_axis_of = IsSharded<A>::value ? &signature_of<FrontOr<RanksOf<A>>> : nullptr;

/// The template arguments of the tensors and layers in `X`. A model may hold a list of its own kind, so the structs
/// that `X` is a part of are in the list `Around`.
template <class X, class Around, class = void>
struct PartArgumentsImpl {
  using type = mp_list<>;
};

template <class X, class Around = mp_list<>>
using PartArguments = typename PartArgumentsImpl<std::remove_cv_t<std::remove_reference_t<X>>, Around>::type;

template <class X, class Around>
struct PartArgumentsImpl<X, Around, std::enable_if_t<ListOf<X>::exists>> {
  using type = PartArguments<typename ListOf<X>::Item, Around>;
};
template <class X, class Around>
struct PartArgumentsImpl<X, Around, std::enable_if_t<boost::hana::Struct<X>::value && !mp_contains<Around, X>::value>> {
  template <class Place>
  using In = PartArguments<decltype(boost::hana::second(boost::hana::at_c<Place::value>(boost::hana::accessors<X>()))(
                               std::declval<X&>())),
                           mp_push_back<Around, X>>;
  using Places = mp_iota_c<decltype(boost::hana::length(boost::hana::accessors<X>()))::value>;
  using type = mp_unique<mp_apply<mp_append, mp_transform<In, Places>>>;
};
// An argument may be a layer or a model itself, as that of a stack or an optimiser is.
template <template <class...> class Kind, class... Arguments, class Around>
struct PartArgumentsImpl<Kind<Arguments...>, Around,
                         std::enable_if_t<is_model<Kind<Arguments...>>() && !ListOf<Kind<Arguments...>>::exists &&
                                          !boost::hana::Struct<Kind<Arguments...>>::value>> {
  using type = mp_append<mp_list<Arguments...>, PartArguments<Arguments, Around>...>;
};

/// The sharded axes of the parameters of a `Model`.
template <class Model>
using ShardsIn = mp_copy_if<PartArguments<Model>, IsSharded>;

/// Checks that this rank has all of each parameter.
template <class Model, template <class...> class Error>
using WholeModel = NoneOf<ShardsIn<Model>, Error>;

}  // namespace axial::detail
