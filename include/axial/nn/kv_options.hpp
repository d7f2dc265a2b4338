// The bias and the mask of `KvCache::attend`. They lie along the positions, and the keys lie along the slots.
#pragma once

#include <axial/ops/index/gather.hpp>
#include <axial/ops/math/operators.hpp>
#include <axial/ops/sequence/attention.hpp>

namespace axial::detail {

/// The axes of the tensor in an option.
template <class Option>
struct OptionAxesImpl {
  using type = mp_list<>;
};
template <class X>
struct OptionAxesImpl<Bias<X>> {
  using type = AxesOf<X>;
};
template <class X>
struct OptionAxesImpl<Mask<X>> : OptionAxesImpl<Bias<X>> {};
template <class Option>
using OptionAxes = typename OptionAxesImpl<Option>::type;

template <class Option>
using HoldsTensor = mp_or<mp_similar<Option, Bias<void>>, mp_similar<Option, Mask<void>>>;

template <class Option>
using IsCacheOption = mp_or<HoldsTensor<Option>, std::is_same<Option, Scale<double>>,
                            mp_similar<Option, SlidingWindow<void>>, mp_bool<is_error_v<Option>>>;

/// The options of `attend` for a cache whose `Pool` has the axis `Slot` in the place of its time axis `Along`.
template <class Pool, class Along, class Slot, class Q, class Depth, class... Options>
struct CacheOptions {
  using Named = mp_transform<Unbroadcast, mp_append<AxesOf<Q>, OptionAxes<Options>...>>;
  /// What the options call the positions of the keys.
  using Key = mp_if_c<!mp_any<HoldsTensor<Options>...>::value, Slot,
                      mp_if_c<has_axis_v<Q, Along> || mp_contains<Named, Prime<Along>>::value, Prime<Along>, Along>>;
  using Keys = mp_replace<Pool, Slot, Key>;

  // Along the queries alone, a bias does nothing and a mask hides no key: the keys were meant.
  template <class Axes>
  using NamesKeys =
      Require<!mp_contains<Axes, Along>::value || mp_contains<mp_transform<Unbroadcast, Axes>, Key>::value,
              errors::KeysNotNamed<Key, ToShape<Axes>>>;

  using Attention = typename AttentionPlan<Q, Keys, Keys, Key, Depth, OfCache, Options...>::Rule;
  using Rule = FirstError<NoneOf<mp_remove_if<mp_list<Options...>, IsCacheOption>, errors::BadCacheOption>, Attention,
                          NamesKeys<OptionAxes<Options>>..., Attention>;
};

/// Throws unless the `axis` of a bias or a mask has an entry for each position of a cache with these `lengths`. The
/// only parent of that axis is the batch.
void check_positions(const Dims& dims, int axis, const std::vector<std::int64_t>& lengths, std::int64_t capacity);

/// Brings a bias or a mask from the axis `Key` to the slots that a cache has in use.
template <class Key, class Slot, class Used, class Queries>
struct ToSlots {
  using B = mp_front<DeclaredParents<Slot>>;
  static constexpr const char* operation = "KvCache::attend";

  /// A view if each position is in the slot of its own number, and else a copy. `positions` gives each slot's.
  template <class X, class Positions>
  auto operator()(const X& x, [[maybe_unused]] const Positions& positions) const {
    using Axes = mp_replace<mp_replace<AxesOf<X>, Key, Slot>, Broadcast<Key>, Broadcast<Slot>>;
    using S = ToShape<Union<Axes, mp_list<B>>>;
    S shape{Unset{}};
    meet(detail::writer(operation, shape), {detail::source_for<AxesOf<S>>(queries), detail::source_for<AxesOf<S>>(used),
                                            detail::source_for<AxesOf<S>>(x.shape())});
    auto strides = detail::strides_for<S>(x);
    if constexpr (!has_axis_v<X, Key>) {
      return detail::view_of(x, std::move(shape), strides);
    } else {
      check_positions(detail::dims(x.shape()), axis_position_v<X, Key>, lengths, capacity);
      if constexpr (std::is_same_v<Positions, Absent>) {
        strides[axis_position_v<S, Slot>] = x.strides()[axis_position_v<X, Key>];
        return detail::view_of(x, std::move(shape), strides);
      } else {
        return detail::looked_up<Key>(operation, std::move(shape), x, positions, Trust::trusted);
      }
    }
  }

  const Used& used;
  const Queries& queries;
  const std::vector<std::int64_t>& lengths;
  std::int64_t capacity;
};

/// `option`, with `change(tensor)` in the place of its tensor.
template <class Option, class Change>
auto with_tensor(const Option& option, [[maybe_unused]] const Change& change) {
  if constexpr (mp_similar<Option, Bias<void>>::value)
    return axial::bias(change(option.tensor));
  else if constexpr (mp_similar<Option, Mask<void>>::value)
    return axial::mask(change(option.tensor));
  else
    return option;
}

/// The window among the options, or one that hides nothing.
template <class... Options>
std::int64_t window_among([[maybe_unused]] const Options&... options) {
  if constexpr (mp_any<mp_similar<Options, SlidingWindow<void>>...>::value)
    return detail::find_option<SlidingWindow<std::int64_t>>(options...).value;
  else
    return INT64_MAX;
}

/// `option`, or the window of `count` keys in the place of another.
template <class Option>
Option with_window(const Option& option, [[maybe_unused]] std::int64_t count) {
  if constexpr (mp_similar<Option, SlidingWindow<void>>::value)
    return {count};
  else
    return option;
}

/// `attention` to those keys that are `seen`, and that a mask among the options keeps.
template <class Key, class Depth, class Seen, class Q, class K, class... Options>
auto attention_among(const Seen& seen, const Q& queries, const K& keys, const K& values, const Options&... options) {
  if constexpr (!mp_any<mp_similar<Options, Mask<void>>...>::value) {
    return axial::attention<Key, Depth>(queries, keys, values, OfCache{}, axial::mask(seen), options...);
  } else {
    const auto kept = detail::find_option<OptionOf<Mask, Options...>>(options...).tensor;
    using Both = ToShape<Union<AxesOf<decltype(kept)>, AxesOf<Seen>>>;
    const auto both =
        detail::repeated(seen, detail::derive<Both>("KvCache::attend", kept.shape(), seen.shape())) && kept;
    const auto narrowed = [&](const auto& option) {
      if constexpr (mp_similar<Plain<decltype(option)>, Mask<void>>::value)
        return axial::mask(both);
      else
        return option;
    };
    return axial::attention<Key, Depth>(queries, keys, values, OfCache{}, narrowed(options)...);
  }
}

}  // namespace axial::detail
