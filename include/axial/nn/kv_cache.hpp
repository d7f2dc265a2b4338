#pragma once

#include <axial/nn/kv_ledger.hpp>
#include <axial/nn/search.hpp>

namespace axial {
namespace detail {

/// A place for one key and its value.
template <class B>
struct Slot : Ragged<B> {};

template <class S>
struct CacheAxes {
  using B = AxisOrVoid<WithRole<S, BatchRole>>;
  using Along = AxisOrVoid<WithRole<S, TimeRole>>;
  /// The axes of one key.
  using Entry = Without<AxesOf<S>, mp_list<B, Beam, Along>>;
  using Check =
      FirstError<S, Require<std::is_same_v<DeclaredParents<Along>, mp_list<B>> && !mp_empty<Entry>::value &&
                                !IsPacked<B>::value && std::is_same_v<mp_copy_if<AxesOf<S>, IsRagged>, mp_list<Along>>,
                            errors::BadCache<S>>>;
  /// With the slots before the last axis, the keys of one head are adjacent.
  using Stored =
      mp_if_c<is_error_v<Check>, Shape<>, ToShape<mp_insert<mp_push_front<Entry, B>, mp_size<Entry>, Slot<B>>>>;
};

}  // namespace detail

namespace nn {

/// The keys and values that a decoder has seen, as in `KvCache<float, Host, Batch, Beam, Time, Heads, Depth>`. `Beam`
/// is optional. Hypotheses share their common past, and reordering them moves no key. A call that throws changes
/// nothing.
template <class T, class Space, class... Axes>
class KvCache {
  using S = Shape<Axes...>;
  using Parts = detail::CacheAxes<rules::WellFormed<Axes...>>;
  using B = typename Parts::B;
  using Along = typename Parts::Along;
  using Slot = detail::Slot<B>;
  using Pool = detail::TensorOf<T, Space, typename Parts::Stored>;
  using Check = detail::FirstError<typename Parts::Check, detail::OfKind<T, detail::fn::Floats>, int>;
  static_assert(sizeof(Check) > 0);

  template <class X>
  using Holds = detail::FirstError<
      Check, detail::AllPresent<detail::Dense<X>, detail::mp_push_back<typename Parts::Entry, B>>,
      detail::NoneOf<detail::Without<detail::AxesOf<X>, detail::AxesOf<S>>, errors::NotInTarget, shape_t<X>, S>,
      detail::Alike<Pool, X>>;

 public:
  /// A cache without room, to be assigned to.
  KvCache() = default;

  /// An empty cache. The size of the time axis in `limits` is its capacity, and that of `Beam` the most hypotheses.
  explicit KvCache([[maybe_unused]] const S& limits) {
    if constexpr (!is_error_v<Check>) {
      const std::int64_t beams = detail::beam_size_of(limits, 1);
      ledger_ = {&detail::signature_of<Along>, axial::size<B>(limits), beams, axial::size<Along>(limits)};
      const shape_t<Pool> shape{limits, Size<Slot>{beams * ledger_.capacity()}};
      keys_ = detail::uninitialized<T, Space>("KvCache", shape);
      values_ = detail::uninitialized<T, Space>("KvCache", shape);
    }
  }

  std::int64_t capacity() const { return ledger_.capacity(); }

  /// What it holds now: each sequence's length, and the hypotheses of the latest step, or 1 while they are all alike.
  S shape() const {
    return S{keys_.shape(), Lengths<Along>{ledger_.lengths()}, detail::beam_at(ledger_.beams(), ledger_.step())};
  }

  /// Adds keys and values at the end of each sequence: as many as its length along their time axis, and one if they
  /// have none. Those without `Beam` are shared by all hypotheses. Past the capacity it throws `ShapeError`.
  template <class K, class V, detail::if_operand<K, V> = 0>
  auto append([[maybe_unused]] const K& keys, [[maybe_unused]] const V& values) {
    using Rule = detail::FirstError<Holds<K>, Holds<V>, detail::Covered<shape_t<K>, shape_t<V>>,
                                    detail::Covered<shape_t<V>, shape_t<K>>>;
    if constexpr (is_error_v<Rule>)
      detail::reject<Rule>(sizeof(detail::Raised<Rule, K, V>), "KvCache::append", keys, values);
    else
      store(keys, values);
  }

  /// `attention` of `queries` to what each hypothesis has seen. If they have the time axis, they are its last
  /// positions, and none sees a later one. It takes the option `scale(s)`.
  template <class Depth, class Q, class... Options, detail::if_operand<Q> = 0>
  auto attend([[maybe_unused]] const Q& queries, [[maybe_unused]] const Options&... options) const {
    using Rule = detail::FirstError<
        Check, detail::Present<detail::Dense<Q>, B>, detail::Present<S, Depth>,
        detail::NoneOf<detail::Without<detail::mp_list<Options...>, detail::mp_list<detail::Scale<double>>>,
                       errors::BadOption>,
        typename detail::AttentionPlan<Q, Pool, Pool, Slot, Depth, Options...>::Rule>;
    if constexpr (is_error_v<Rule>)
      return detail::reject<Rule>(sizeof(detail::Raised<Rule, Q>), "KvCache::attend", queries);
    else
      return attended<Depth>(queries, options...);
  }

  /// Makes each hypothesis continue the one that `src_beams`, over the batch axis and `Beam`, names.
  template <class Src, detail::if_operand<Src> = 0>
  auto reorder([[maybe_unused]] const Src& src_beams) {
    using Rule =
        detail::FirstError<Check, detail::Present<S, Beam>, detail::Present<detail::Dense<Src>, Beam>,
                           detail::Fits<shape_t<Src>, Shape<B, Beam>>, detail::Alike<Tensor<Index<Beam>, Space>, Src>>;
    if constexpr (is_error_v<Rule>) {
      detail::reject<Rule>(sizeof(detail::Raised<Rule, Src>), "KvCache::reorder", src_beams);
    } else {
      const char* const operation = "KvCache::reorder";
      const auto shape = detail::derive<Shape<B, Beam>>(operation, keys_.shape(), src_beams.shape());
      ledger_.reorder(detail::integers_over(operation, src_beams, shape), axial::size<Beam>(shape),
                      detail::step_of(shape));
    }
  }

  /// Cuts each sequence to at most `length`.
  void truncate(std::int64_t length) { ledger_.truncate(std::vector<std::int64_t>(ledger_.lengths().size(), length)); }
  /// The same with a length for each.
  void truncate(const Lengths<Along>& lengths) { ledger_.truncate(lengths.values); }

  /// Forgets everything, and keeps the memory.
  void clear() { ledger_.clear(); }

  /// A copy of what each hypothesis has seen, in order.
  Tensor<T, Space, Axes...> keys() const { return in_order(keys_); }
  Tensor<T, Space, Axes...> values() const { return in_order(values_); }

 private:
  /// Those of the axes that tell entries apart that `X` has, and then `More...`.
  template <class X, class... More>
  using Over = detail::ToShape<
      detail::mp_push_back<detail::Within<detail::mp_list<B, Beam, Along>, detail::AxesOf<X>>, More...>>;

  /// The positions that each sequence of `x` has.
  template <class X>
  static std::vector<std::int64_t> counts_in(const X& x) {
    if constexpr (has_axis_v<X, Along>)
      return axial::lengths<Along>(x);
    else
      return std::vector<std::int64_t>(static_cast<std::size_t>(axial::size<B>(x)), 1);
  }

  template <class K, class V>
  void store(const K& keys, const V& values) {
    const char* const operation = "KvCache::append";
    const detail::AsOne<Space> one(operation);
    const auto shape = detail::derive<Over<K>>(operation, keys_.shape(), keys.shape(), values.shape());
    if (detail::beam_size_of(shape, 1) == 0)
      detail::fail<ShapeError>(operation, {"Beam has size 0, and needs at least 1"});
    const detail::Ledger::Growth growth =
        ledger_.plan(counts_in(shape), detail::beam_size_of(shape, 0), detail::step_of(shape));
    const auto ids = detail::from_lists<Index<Slot>, Space>(operation, shape, growth.slots);
    detail::scatter_into<false>(operation, keys_, ids, keys, detail::Trust::trusted);
    detail::scatter_into<false>(operation, values_, ids, values, detail::Trust::trusted);
    ledger_.commit(growth);
  }

  template <class Depth, class Q, class... Options>
  auto attended(const Q& queries, const Options&... options) const {
    const char* const operation = "KvCache::attend";
    const detail::AsOne<Space> one(operation);
    const shape_t<Pool> used{
        detail::derive<rules::Select<shape_t<Pool>, Slot>>(operation, keys_.shape(), queries.shape()),
        Lengths<Slot>{ledger_.extents()}};
    const auto keys = detail::view_of(keys_, used, detail::strides_of(keys_));
    const auto values = detail::view_of(values_, used, detail::strides_of(values_));
    if constexpr (has_axis_v<S, Beam>) {
      ledger_.check_beams(operation, detail::beam_size_of(queries, 0), detail::step_of(queries));
      if (!ledger_.is_in_order()) {
        // The order of the keys does not matter to attention, so each hypothesis need only hide those of the others.
        auto seen = detail::filled<bool, Host>(operation,
                                               detail::derive<Over<Q, Slot>>(operation, queries.shape(), used), false);
        std::int64_t positions = 1;
        if constexpr (has_axis_v<Q, Along>) positions = axial::size<Along>(queries);
        ledger_.write_mask(seen.data(), detail::beam_size_of(queries, 1), positions, axial::size<Slot>(used),
                           counts_in(queries));
        return axial::attention<Slot, Depth>(queries, keys, values, axial::mask(detail::send<Space>(std::move(seen))),
                                             options...);
      }
    }
    if constexpr (has_axis_v<Q, Along>)
      return axial::attention<Slot, Depth>(queries, keys, values, causal<Along>, options...);
    else
      return axial::attention<Slot, Depth>(queries, keys, values, options...);
  }

  Tensor<T, Space, Axes...> in_order(const Pool& pool) const {
    const char* const operation = "KvCache";
    const detail::AsOne<Space> one(operation);
    const S whole = shape();
    const auto ids =
        detail::from_lists<std::int64_t, Space>(operation, detail::derive<Over<S>>(operation, whole), ledger_.paths());
    return detail::looked_up<Slot>(operation, whole, pool, ids, detail::Trust::trusted);
  }

  detail::Ledger ledger_;
  Pool keys_;
  Pool values_;
};

}  // namespace nn
}  // namespace axial
