// Rules for the parts of sequence models: slices by position, losses, recurrences and search.
#pragma once

#include <axial/rules/construct.hpp>
#include <axial/rules/contract.hpp>
#include <axial/rules/resize.hpp>

namespace axial::detail {

template <class S, class A, class To, class Start>
struct SliceNdImpl {
  using Over = Union<ParentsIn<AxesOf<S>, A>, AxesOf<Start>>;
  using Ids = MakeShape<mp_push_back<Over, To>>;
  using type = FirstError<Present<S, A>, Start, Childless<S, A>, NotPacked<S, A>,
                          NoneOf<Within<AxesOf<Start>, mp_list<A>>, errors::DuplicateAxis, Start>,
                          rules::Replace<S, A, To>, rules::Gather<S, A, Ids>>;
};

template <class S, class A, class... Parts>
struct UnflattenImpl {
  using Ids = MakeShape<mp_push_back<ParentsIn<AxesOf<S>, A>, Parts...>>;
  using type = FirstError<Present<S, A>, Require<(sizeof...(Parts) > 0), errors::NoAxisNamed<S>>, Childless<S, A>,
                          NotPacked<S, A>, SplitAlike<A, Parts>..., typename SameParts<A, Merged<Parts...>>::type,
                          MakeShape<Splice<AxesOf<S>, A, mp_list<Parts...>>>>;
};

/// The axis `A` of `S`, or if `A` is a role, the one that has it.
template <class S, class A>
using AxisFor = mp_eval_if_not<IsRole<A>, FirstError<Present<S, A>, A>, WithRole, S, A>;

template <class S, class A, class In, class Hidden>
struct RecurrentImpl {
  using Along = AxisOrVoid<AxisFor<S, A>>;
  /// The axes that tell the sequences apart.
  using Sequences = Without<AxesOf<S>, mp_list<Along, In>>;
  using State = ToShape<mp_push_back<Sequences, Hidden>>;
  using type = FirstError<S, AxisFor<S, A>, AllPresent<S, mp_list<Along, In>>, Childless<S, Along>, NotPacked<S, Along>,
                          Unsharded<State, mp_list<Hidden>>, rules::Linear<S, In, Hidden>>;
};

template <class S, class A>
struct BeamSearchImpl {
  using Open = Without<AxesOf<S>, mp_push_back<Selected<AxesOf<S>, BatchRole>, Beam>>;
  using Labels = mp_if<std::is_void<A>, FrontOr<Open>, A>;
  using Others = Without<AxesOf<S>, mp_list<Beam, Broadcast<Beam>, Labels>>;
  using type = FirstError<
      S, Unsharded<S, mp_list<Beam>>, Require<!std::is_void_v<A> || mp_size<Open>::value == 1, errors::NoAxisNamed<S>>,
      AllPresent<S, mp_list<Labels>>, Childless<S, Labels>, Childless<S, Beam>,
      Require<!std::is_same_v<Labels, Beam>, errors::AxisNamedTwice<Beam, S>>, MakeShape<WithAxis<Others, Beam>>>;
};

}  // namespace axial::detail

namespace axial::rules {

/// `S` with the axes of `Start` that it lacks, and then `To`, in the place of `A`.
template <class S, class A, class To, class Start>
using SliceNd = typename detail::SliceNdImpl<S, A, To, Start>::type;

/// `S` with `Parts...`, which may all be ragged, in the place of `A`.
template <class S, class A, class... Parts>
using Unflatten = typename detail::UnflattenImpl<S, A, Parts...>::type;

/// `Left`, if `Right` has the same axes in any order.
template <class Left, class Right>
using Loss =
    detail::FirstError<Left, Right,
                       detail::NoneOf<detail::mp_append<detail::Without<detail::AxesOf<Left>, detail::AxesOf<Right>>,
                                                        detail::Without<detail::AxesOf<Right>, detail::AxesOf<Left>>>,
                                      errors::AxesDiffer, Left, Right>,
                       Left>;

/// The outputs of a recurrent layer along the axis or role `A`: `S` without `In`, and with `Hidden` at the end.
template <class S, class A, class In, class Hidden>
using Recurrent = typename detail::RecurrentImpl<S, A, In, Hidden>::type;

/// `S` without the labels `A`, and with `Beam` after its batch axis. By default they are its only other axis.
template <class S, class A = void>
using BeamSearch = typename detail::BeamSearchImpl<S, A>::type;

}  // namespace axial::rules
