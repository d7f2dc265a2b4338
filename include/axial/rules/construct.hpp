// Rules for making a shape and for addressing what it holds.
#pragma once

#include <axial/axis/index.hpp>
#include <axial/rules/checks.hpp>

namespace axial::detail {

template <class A>
using HasLengths = mp_bool<IsRagged<A>::value || IsPacked<A>::value>;

template <class S, class Sized, class WithLengths, class Inherited>
using Construct =
    FirstError<MakeShape<AxesOf<S>>, AllFound<S, Sized>, AllFound<S, WithLengths>,
               NoneOf<mp_remove_if<WithLengths, HasLengths>, errors::NotRagged, S>,
               NoneOf<Without<mp_remove_if<AxesOf<S>, IsStatic>, mp_append<Sized, WithLengths, Inherited>>,
                      errors::MissingSize, S>,
               S>;

template <class T>
using IsIndex = mp_bool<is_index_v<T>>;

template <class S, class Needed, class Indices>
struct AddressesImpl {
  using type = FirstError<S, NoneOf<mp_remove_if<Indices, IsIndex>, errors::NotAnIndex>,
                          AllFound<S, mp_transform<IndexedAxis, Indices>>,
                          NoneOf<Without<Needed, mp_transform<IndexedAxis, Indices>>, errors::AxisLeftOut, S>>;
};

/// Checks that the list `Indices` holds an `Index` for each of `Needed`, and none for an axis that `S` lacks.
template <class S, class Needed, class Indices>
using Addresses = typename AddressesImpl<S, Needed, Indices>::type;

}  // namespace axial::detail

namespace axial::rules {

/// `Shape<Axes...>`, if those are at most 12 different axes.
template <class... Axes>
using WellFormed = detail::MakeShape<detail::mp_list<Axes...>>;

/// What `x(indices...)` addresses: one element.
template <class S, class... Indices>
using Element = detail::FirstError<detail::Addresses<S, detail::AxesOf<S>, detail::mp_list<Indices...>>, Shape<>>;

/// What `indices<A>(x, parents...)` ranges over: one sequence.
template <class S, class A, class... Indices>
using Sequence =
    detail::FirstError<detail::Found<S, A>,
                       detail::Addresses<S, detail::ParentsIn<detail::AxesOf<S>, A>, detail::mp_list<Indices...>>,
                       Shape<A>>;

/// The shape of the lengths of `A`: those of its parents that `S` has.
template <class S, class A>
using LengthsOf = detail::FirstError<detail::Found<S, A>, detail::ToShape<detail::ParentsIn<detail::AxesOf<S>, A>>>;

/// The shape of the mask of `A`: itself and its parents, in the order of `S`.
template <class S, class A>
using SequenceMask =
    detail::FirstError<detail::Present<S, A>,
                       detail::ToShape<detail::Within<
                           detail::AxesOf<S>, detail::mp_push_back<detail::ParentsIn<detail::AxesOf<S>, A>, A>>>>;

/// `S`, if `A` can take lengths of the shape `Given`.
template <class S, class A, class Given = Shape<>>
using WithLengths =
    detail::FirstError<detail::Present<S, A>, detail::Require<is_ragged_v<A>, errors::NotRagged<A, S>>, Given,
                       detail::NoneOf<detail::Without<detail::AxesOf<Given>, detail::AxesOf<LengthsOf<S, A>>>,
                                      errors::NotInTarget, Given, LengthsOf<S, A>>,
                       S>;

}  // namespace axial::rules
