// Rules that sum axes away.
#pragma once

#include <axial/rules/broadcast.hpp>

namespace axial::detail {

template <class S, class... Gone>
struct ReduceImpl {
  using Named = Selected<AxesOf<S>, Gone...>;
  using type = FirstError<AllPresent<S, Named>, Require<(sizeof...(Gone) > 0), errors::NoAxisNamed<S>>,
                          ToShape<Without<AxesOf<S>, Named>>>;
};

template <class Left, class Right, class... Gone>
struct DotImpl {
  using Named = Selected<AxesOf<Left>, Gone...>;
  using Joint = Union<AxesOf<Left>, AxesOf<Right>>;
  using type = FirstError<Left, Right, typename ReduceImpl<Left, Gone...>::type, AllPresent<Right, Named>,
                          Comparable<Left, Right>, MakeShape<Without<Joint, Named>>>;
};

template <class Q, class K, class V, class Key, class Depth>
struct AttentionImpl {
  using Joint = Union<Union<AxesOf<Q>, AxesOf<K>>, AxesOf<V>>;
  using Scores = ToShape<mp_remove<Union<AxesOf<Q>, AxesOf<K>>, Depth>>;
  /// The axes of one value: those of `V` that the scores lack.
  using Value = Without<mp_transform_q<StretchTo<Joint>, AxesOf<V>>, mp_transform_q<StretchTo<Joint>, AxesOf<Scores>>>;
  using Queries = mp_transform_q<StretchTo<Joint>, AxesOf<Q>>;
  using Added = mp_append<Without<Joint, mp_append<Queries, Value, mp_list<Key>>>, Value>;
  using type = FirstError<Q, K, V, Present<Q, Depth>, AllPresent<K, mp_list<Key, Depth>>, Present<V, Key>,
                          Require<!mp_contains<NamesOf<Q>, Key>::value, errors::KeyAxisInQueries<Key, Q>>,
                          Childless<ToShape<Joint>, Key>, Childless<ToShape<Joint>, Depth>, Comparable<Q, K>,
                          Comparable<K, V>, Comparable<Q, V>, MakeShape<Splice<Queries, Depth, Added>>>;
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

/// `S` without `In`, and with `Out` at the end.
template <class S, class In, class Out>
using Linear =
    detail::FirstError<detail::Present<S, In>, detail::Childless<S, In>,
                       detail::MakeShape<detail::mp_push_back<detail::mp_remove<detail::AxesOf<S>, In>, Out>>>;

/// The axes of `Q`, with those that only `K` or `V` add in the place of `Depth`.
template <class Q, class K, class V, class Key, class Depth>
using Attention = typename detail::AttentionImpl<Q, K, V, Key, Depth>::type;

}  // namespace axial::rules
