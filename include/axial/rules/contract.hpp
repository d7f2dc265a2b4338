// Rules that sum axes away.
#pragma once

#include <axial/rules/broadcast.hpp>

namespace axial::detail {

template <class S, class... Gone>
struct ReduceImpl {
  using Named = Selected<AxesOf<S>, Gone...>;
  using Left = FirstError<AllFound<S, Named>, Require<(sizeof...(Gone) > 0), errors::NoAxisNamed<S>>,
                          ToShape<Without<AxesOf<S>, Named>>>;
  using type = FirstError<Unsharded<S, Named>, Left>;
};

/// The shape of `rules::Reduce`, also where `Gone...` are shards.
template <class S, class... Gone>
using Dropped = typename ReduceImpl<S, Gone...>::Left;

template <class Left, class Right, class... Gone>
struct DotImpl {
  using Named = Selected<AxesOf<Left>, Gone...>;
  using Joint = Union<AxesOf<Left>, AxesOf<Right>>;
  using type = FirstError<Left, Right, typename ReduceImpl<Left, Gone...>::type, AllPresent<Right, Named>,
                          Comparable<Left, Right>, MakeShape<Without<Joint, Named>>>;
};

template <class Shapes, class... Gone>
struct DotOfManyImpl;
template <class First, class... Others, class... Gone>
struct DotOfManyImpl<mp_list<First, Others...>, Gone...> {
  using Shapes = mp_list<First, Others...>;
  using Joint = mp_fold<mp_list<AxesOf<Others>...>, AxesOf<First>, Union>;
  using Named = Selected<Joint, Gone...>;
  template <class A>
  struct InTwo {
    template <class S>
    using Has = mp_contains<AxesOf<S>, A>;
    using type =
        Require<(mp_count_if<Shapes, Has>::value > 1), errors::AxisNotFound<A, FrontOr<mp_remove_if<Shapes, Has>>>>;
  };
  template <class A>
  using IsShared = typename InTwo<A>::type;
  using type = FirstError<First, Others..., Unsharded<First, Named>, Unsharded<Others, Named>...,
                          mp_apply<FirstError, mp_push_front<mp_transform<IsShared, Named>, Ok>>,
                          NoneOf<Repeated<Named>, errors::AxisNamedTwice, First>,
                          Require<(sizeof...(Gone) > 0), errors::NoAxisNamed<First>>,
                          mp_apply<FirstError, mp_product<Comparable, Shapes, Shapes>>, MakeShape<Joint>,
                          ToShape<Without<Joint, Named>>>;
};

/// With `IsWithin`, each sequence sees only its own keys, so a rank needs no others.
template <class Q, class K, class V, class Key, class Depth, bool IsWithin = false>
struct AttentionImpl {
  using Joint = Union<Union<AxesOf<Q>, AxesOf<K>>, AxesOf<V>>;
  using Scores = ToShape<mp_remove<Union<AxesOf<Q>, AxesOf<K>>, Depth>>;
  /// The axes of one value: those of `V` that the scores lack.
  using Value = Without<mp_transform_q<StretchTo<Joint>, AxesOf<V>>, mp_transform_q<StretchTo<Joint>, AxesOf<Scores>>>;
  using Queries = mp_transform_q<StretchTo<Joint>, AxesOf<Q>>;
  using Added = mp_append<Without<Joint, mp_append<Queries, Value, mp_list<Key>>>, Value>;
  using type =
      FirstError<Q, K, V, Present<Q, Depth>, Unsharded<K, mp_if_c<IsWithin, mp_list<Depth>, mp_list<Key, Depth>>>,
                 AllFound<K, mp_list<Key, Depth>>, Found<V, Key>,
                 Require<!mp_contains<NamesOf<Q>, Key>::value, errors::KeyAxisInQueries<Key, Q>>,
                 Childless<ToShape<Joint>, Key>, Childless<ToShape<Joint>, Depth>, Comparable<Q, K>, Comparable<K, V>,
                 Comparable<Q, V>, MakeShape<Splice<Queries, Depth, Added>>>;
};

/// The name of a layer's input axis in its weight.
template <class In, class Out>
using WeightInput = mp_if<std::is_same<In, Out>, Prime<In>, In>;

}  // namespace axial::detail

namespace axial::rules {

/// The shape that is left when `Gone...` are reduced away.
template <class S, class... Gone>
using Reduce = typename detail::ReduceImpl<S, Gone...>::type;

/// `S`, if it can be normalised along `A` with gains and biases of the shapes `Parameters...`.
template <class S, class A, class... Parameters>
using Normalize = detail::FirstError<detail::Present<S, A>, detail::Fits<Parameters, S>..., S>;

/// The axes of `Left` and then the new ones of `Right`, without `Gone...`, which both must have.
template <class Left, class Right, class... Gone>
using Dot = typename detail::DotImpl<Left, Right, Gone...>::type;

/// The same for the list `Shapes` of three or more. At least two of them must have each of `Gone...`.
template <class Shapes, class... Gone>
using DotOfMany = typename detail::DotOfManyImpl<Shapes, Gone...>::type;

/// `S` without `In`, and with `Out` at the end.
template <class S, class In, class Out>
using Linear =
    detail::FirstError<detail::Present<S, In>, detail::Childless<S, In>,
                       detail::MakeShape<detail::mp_push_back<detail::mp_remove<detail::AxesOf<S>, In>, Out>>>;

/// The axes of `Q`, with those that only `K` or `V` add in the place of `Depth`.
template <class Q, class K, class V, class Key, class Depth>
using Attention = typename detail::AttentionImpl<Q, K, V, Key, Depth>::type;

}  // namespace axial::rules
