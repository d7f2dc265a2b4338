#pragma once

#include <axial/rules/contract.hpp>
#include <axial/tensor/view.hpp>

namespace axial {
namespace detail {

template <class Query>
struct Causal {};

struct WithinSequences {};

/// The option that a cache adds. Its keys and values may be 16-bit floats for `float` queries, and queries without a
/// causal axis stand at the last position.
struct OfCache {};

template <class Count>
struct SlidingWindow {
  Count value;
};

[[noreturn]] void fail_on_window(std::int64_t count);

/// Checks that `X` can be stored in, or attend to, the keys `Stored` of a cache.
template <class Stored, class X>
using SuitsCache =
    mp_if_c<std::is_same_v<element_t<X>, float> && kernels::is_short_float(kernel_type<element_t<Stored>>),
            SameSpace<Stored, X>, Alike<Stored, X>>;

template <class Number>
struct Scale {
  Number value;
};

template <class X>
struct Bias {
  X tensor;
};

template <class X>
struct Mask {
  X tensor;
};

template <class X>
struct trace::ArgumentsOf<Bias<X>> {
  static void add(Arguments& arguments, const Bias<X>& option) { ArgumentsOf<X>::add(arguments, option.tensor); }
};
template <class X>
struct trace::ArgumentsOf<Mask<X>> {
  static void add(Arguments& arguments, const Mask<X>& option) { ArgumentsOf<X>::add(arguments, option.tensor); }
};

/// The option among `Options...` that is a `Kind`, or one that holds `Absent`.
template <template <class> class Kind, class... Options>
using OptionOf = FrontOr<mp_copy_if_q<mp_list<Options...>, mp_bind_back<mp_similar, Kind<void>>>, Kind<Absent>>;

template <class Option>
Option find_option() {
  return {};
}
template <class Option, class First, class... Rest>
Option find_option([[maybe_unused]] const First& first, [[maybe_unused]] const Rest&... rest) {
  if constexpr (std::is_same_v<Option, First>)
    return first;
  else
    return detail::find_option<Option>(rest...);
}

template <class Q, class K, class V, class Key, class Depth, class... Options>
struct AttentionPlan {
  static constexpr bool is_within = mp_contains<mp_list<Options...>, WithinSequences>::value;
  using Shapes = AttentionImpl<Dense<Q>, Dense<K>, Dense<V>, Key, Depth, is_within>;
  using Query = mp_front<OptionOf<Causal, Options...>>;
  using Added = mp_front<OptionOf<Bias, Options...>>;
  using Kept = mp_front<OptionOf<Mask, Options...>>;
  using QueryAxes = Without<typename Shapes::Queries, mp_append<AxesOf<K>, AxesOf<V>>>;
  using Scores = ToShape<mp_transform_q<StretchTo<typename Shapes::Joint>, AxesOf<typename Shapes::Scores>>>;
  using Window = OptionOf<SlidingWindow, Options...>;
  using Known =
      mp_list<Causal<Query>, OptionOf<Scale, Options...>, Window, Bias<Added>, Mask<Kept>, WithinSequences, OfCache>;
  static constexpr bool is_of_cache = mp_contains<mp_list<Options...>, OfCache>::value;
  /// The axis whose sequences see only themselves.
  using Packing = mp_if_c<is_within, FrontOr<mp_copy_if<QueryAxes, IsPacked>>, void>;
  using Separable =
      FirstError<Require<IsPacked<Packing>::value &&
                             (IsPacked<Key>::value ||
                              std::is_same_v<Key, Prime<Packing>>)&&mp_contains<mp_list<Absent, Packing>, Query>::value,
                         errors::NotPackedAlike<Key, shape_t<Q>>>,
                 Require<std::is_same_v<RanksOf<Key>, RanksOf<Packing>>, errors::ShardAndWhole<Key, shape_t<Q>>>,
                 Childless<ToShape<typename Shapes::Joint>, Packing>>;

  template <class X, class Check>
  using IfGiven = mp_if<std::is_same<X, Absent>, Ok, Check>;

  using Rule = FirstError<
      typename HeadDiagnosis<typename Shapes::type, Depth>::type, Options...,
      mp_if_c<is_of_cache, SuitsCache<K, Q>, Alike<Q, K, V>>, OfKind<element_t<Q>, fn::Floats>,
      NoneOf<mp_append<Without<mp_list<Options...>, Known>, Repeated<mp_list<Options...>>>, errors::BadOption>,
      Unsharded<shape_t<Q>, mp_remove<mp_list<Query>, Packing>>,
      IfGiven<Query, Require<mp_contains<QueryAxes, Query>::value, errors::NotAQueryAxis<Query, shape_t<Q>>>>,
      IfGiven<mp_front<Window>,
              Require<is_of_cache || !std::is_same_v<Query, Absent>, errors::WindowNotCausal<shape_t<Q>>>>,
      mp_if_c<is_within, Separable, Ok>, IfGiven<Added, FirstError<Fits<shape_t<Added>, Scores>, Alike<Q, Added>>>,
      IfGiven<Kept, FirstError<Fits<shape_t<Kept>, Scores>, SameSpace<Q, Kept>, OfKind<element_t<Kept>, fn::Bools>>>,
      typename Shapes::type>;
};

/// The sequences along the packed axis `queries`, and along `keys`, which has the same lengths unless it is packed too.
/// Throws unless they pair up.
kernels::PackedSequences packed_sequences(const Dims& joint, int queries, int keys);

template <class Key, class Depth, class Plan, class Q, class K, class V, class Factor, class Count, class Added,
          class Kept>
auto attended(const Q& q, const K& k, const V& v, [[maybe_unused]] Factor factor, [[maybe_unused]] Count window,
              const Added& added, const Kept& kept) {
  const char* const operation = "attention";
  using Axes = typename Plan::Shapes::Joint;
  using S = typename Plan::Rule;
  const auto all = detail::joint<Axes>(operation, q.shape(), k.shape(), v.shape(), added.shape(), kept.shape());
  auto out = detail::uninitialized<element_t<Q>, space_t<Q>>(operation, detail::derive<S>(operation, all));
  constexpr int key = place_of<Axes, Key>;
  constexpr int depth = place_of<Axes, Depth>;
  constexpr int query = place_of<Axes, typename Plan::Query>;
  constexpr int packing = place_of<Axes, typename Plan::Packing>;
  constexpr kernels::Axes query_axes = axis_set<Axes, typename Plan::QueryAxes>;
  constexpr kernels::Axes value_axes = axis_set<Axes, typename Plan::Shapes::Value>;
  constexpr bool has_window = !std::is_same_v<Count, Absent>;
  kernels::Attention call;
  call.domain = detail::domain(all);
  call.key_axis = key;
  call.depth_axis = depth;
  call.causal_axis = query;
  call.query_axes = query_axes;
  call.value_axes = value_axes;
  call.has_scale = !std::is_same_v<Factor, Absent>;
  call.scale = 1;
  call.out = detail::operand<Axes>(operation, out);
  call.queries = detail::operand<Axes>(operation, q);
  call.keys = detail::operand<Axes>(operation, k);
  call.values = detail::operand<Axes>(operation, v);
  call.bias = detail::operand<Axes>(operation, added);
  call.mask = detail::operand<Axes>(operation, kept);
  if constexpr (!std::is_same_v<Factor, Absent>) call.scale = factor;
  if constexpr (has_window) call.window = window;
  if constexpr (packing >= 0) call.sequences = packed_sequences(detail::dims(all), packing, key);
  Backend<space_t<Q>>::run(operation, call,
                           kernels::Known<key, depth, query, packing, query_axes, value_axes, has_window>{}, all, out,
                           q, k, v, added, kept);
  return out;
}

}  // namespace detail

/// An option of `attention`: no position of `Query` sees a later key. The two are aligned at each sequence's end, so
/// the last query sees all keys.
template <class Query>
inline constexpr detail::Causal<Query> causal{};

/// An option of `attention` for queries along a `Packed` axis `P`: each sequence sees only itself. The keys lie along
/// `Prime<P>`, or along another `Packed` axis with as many sequences.
inline constexpr detail::WithinSequences within_sequences{};

/// An option of `attention`, beside `causal`: a query sees only `count` keys, of which the last is at its own position.
/// Throws `Error` for a count below 1.
template <class Integer, class... None,
          std::enable_if_t<detail::is_integer_v<Integer> && sizeof...(None) == 0, int> = 0>
detail::SlidingWindow<std::int64_t> sliding_window(Integer count, None... /*none*/) {
  if (count < 1) detail::fail_on_window(static_cast<std::int64_t>(count));
  return {static_cast<std::uint64_t>(count) > INT64_MAX ? INT64_MAX : static_cast<std::int64_t>(count)};
}

/// An option of `attention`: the factor of the scores, in place of one over the root of the depth.
template <class Number, std::enable_if_t<std::is_arithmetic_v<Number>, int> = 0>
detail::Scale<double> scale(Number factor) {
  return {static_cast<double>(factor)};
}

/// An option of `attention`: added to the scaled scores, of whose axes it may have any. Minus infinity hides a key,
/// as a mask does.
template <class X, detail::if_operand<X> = 0>
auto bias(const X& x) {
  using Rule = detail::Dense<X>;
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, x);
  else
    return detail::Bias<detail::ViewOf<const element_t<X>, space_t<X>, Rule>>{x};
}

/// An option of `attention`: a key is seen only where the mask is true.
template <class X, detail::if_operand<X> = 0>
auto mask(const X& x) {
  using Rule = detail::Dense<X>;
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, x);
  else
    return detail::Mask<detail::ViewOf<const element_t<X>, space_t<X>, Rule>>{x};
}

/// The softmax over `Key` of the scaled `dot<Depth>(q, k)`, applied to `v`, without storing the scores. The result has
/// the order of `q`, with the axes of a value in the place of `Depth`. A query that sees no key gives zeros.
template <class Key, class Depth, class Q, class K, class V, class... Options, detail::if_operand<Q, K, V> = 0>
auto attention(const Q& q, const K& k, const V& v, const Options&... options) {
  using Plan = detail::AttentionPlan<Q, K, V, Key, Depth, Options...>;
  using Rule = typename Plan::Rule;
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, Q, K, V>), __func__, q, k, v, options...);
  } else {
    return detail::attended<Key, Depth, Plan>(
        q, k, v, detail::find_option<detail::OptionOf<detail::Scale, Options...>>(options...).value,
        detail::find_option<typename Plan::Window>(options...).value,
        detail::find_option<detail::OptionOf<detail::Bias, Options...>>(options...).tensor,
        detail::find_option<detail::OptionOf<detail::Mask, Options...>>(options...).tensor);
  }
}

}  // namespace axial
