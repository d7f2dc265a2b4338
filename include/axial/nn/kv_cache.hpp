#pragma once

#include <axial/backend/replay.hpp>
#include <axial/nn/beam_search.hpp>
#include <axial/nn/kv_options.hpp>
#include <axial/nn/kv_state.hpp>

namespace axial {
namespace detail {

/// A place for one key and its value.
template <class B>
struct Slot : Ragged<B> {};

/// The lengths of a cache on its device, and a count that the kernel that appends uses.
struct Counter : Dynamic {};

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
  static constexpr bool is_fused = detail::has_fused_calls_v<Space>;

  template <class X>
  using Holds = detail::FirstError<
      Check, detail::AllPresent<detail::Dense<X>, detail::mp_push_back<typename Parts::Entry, B>>,
      detail::NoneOf<detail::Without<detail::AxesOf<X>, detail::AxesOf<S>>, errors::NotInTarget, shape_t<X>, S>,
      detail::Alike<Pool, X>>;

 public:
  /// A cache without room, to be assigned to.
  KvCache() {
    if constexpr (!is_error_v<Check>) state_->ledger = {&detail::signature_of<Along>, axial::size<B>(keys_), 1, 0};
  }

  KvCache(const KvCache&) = default;
  /// The moved-from cache may be assigned to or destroyed. Its other members throw.
  KvCache(KvCache&&) noexcept = default;
  KvCache& operator=(KvCache&&) noexcept = default;
  ~KvCache() = default;

  // Member by member, a lack of memory would leave one cache's ledger with the other's keys.
  KvCache& operator=(const KvCache& other) {
    if (this != &other) *this = KvCache(other);
    return *this;
  }

  /// An empty cache. The size of the time axis in `limits` is its capacity, and that of `Beam` the most hypotheses.
  explicit KvCache([[maybe_unused]] const S& limits) {
    if constexpr (!is_error_v<Check>) {
      const std::int64_t beams = detail::beam_size_of(limits, 1);
      state_->ledger = {&detail::signature_of<Along>, axial::size<B>(limits), beams, axial::size<Along>(limits)};
      const shape_t<Pool> shape{limits, Size<Slot>{beams * state_->ledger.capacity()}};
      keys_ = detail::uninitialized<T, Space>("KvCache", shape);
      values_ = detail::uninitialized<T, Space>("KvCache", shape);
      if constexpr (is_fused) {
        refuse_in_capture("KvCache");
        lengths_ = detail::filled<std::int64_t, Space>(
            "KvCache", Shape<detail::Counter>{Size<detail::Counter>{axial::size<B>(limits) + 1}}, 0);
        state_->device_has_lengths = true;
      }
    }
  }

  std::int64_t capacity() const { return state_->ledger.capacity(); }

  /// What it holds now: each sequence's length, and the hypotheses of the latest step, or 1 while they are all alike.
  S shape() const {
    if constexpr (is_fused) detail::refuse_in_capture("KvCache::shape", "Use lengths_tensor() for the positions");
    return S{keys_.shape(), Lengths<Along>{state_->ledger.lengths()},
             detail::beam_at(state_->ledger.beams(), state_->ledger.step())};
  }

  /// Each sequence's length, in the cache's space: the offset for `rope`, also in a captured function.
  Tensor<std::int64_t, Space, B> lengths_tensor() const {
    const char* const operation = "KvCache::lengths_tensor";
    const detail::AsOne<Space> one(operation);
    const auto batch = detail::derive<Shape<B>>(operation, keys_.shape());
    if constexpr (is_fused) {
      join_capture(operation);
      if (state_->device_has_lengths) return detail::view_of(lengths_, batch, {1});
    }
    return axial::from_values<std::int64_t, Space>(batch, state_->ledger.lengths());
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
  /// positions, and none sees a later one. It takes the options `scale(s)`, `bias(b)` and `mask(m)`. In those, the keys
  /// lie along `Prime` of the time axis, or along that axis itself if the queries lack it.
  template <class Depth, class Q, class... Options, detail::if_operand<Q> = 0>
  auto attend([[maybe_unused]] const Q& queries, [[maybe_unused]] const Options&... options) const {
    using Plan = detail::CacheOptions<Pool, Along, Slot, Q, Depth, Options...>;
    using Rule =
        detail::FirstError<Check, detail::Present<detail::Dense<Q>, B>, detail::Present<S, Depth>, typename Plan::Rule>;
    if constexpr (is_error_v<Rule>)
      return detail::reject<Rule>(sizeof(detail::Raised<Rule, Q>), "KvCache::attend", queries);
    else
      return of_present_step(attended<Depth, typename Plan::Key>(queries, options...));
  }

  /// Makes each hypothesis continue the one that `src_beams`, over the batch axis and `Beam`, names. It throws
  /// `ShapeError` if the cache is of another step than the scores that gave them.
  template <class Src, detail::if_operand<Src> = 0>
  auto reorder([[maybe_unused]] const Src& src_beams) {
    using Rule =
        detail::FirstError<Check, detail::Present<S, Beam>, detail::Present<detail::Dense<Src>, Beam>,
                           detail::Fits<shape_t<Src>, Shape<B, Beam>>, detail::Alike<Tensor<Index<Beam>, Space>, Src>>;
    if constexpr (is_error_v<Rule>) {
      detail::reject<Rule>(sizeof(detail::Raised<Rule, Src>), "KvCache::reorder", src_beams);
    } else {
      const char* const operation = "KvCache::reorder";
      refuse_in_capture(operation);
      const auto shape = detail::derive<Shape<B, Beam>>(operation, keys_.shape(), src_beams.shape());
      state_->ledger.reorder(detail::integers_over(operation, src_beams, shape), axial::size<Beam>(shape),
                             detail::beam_mark(shape));
      state_->device_has_lengths = state_->device_has_lengths && state_->ledger.is_in_order();
    }
  }

  /// Cuts each sequence to at most `length`.
  void truncate(std::int64_t length) { cut(std::vector<std::int64_t>(state_->ledger.lengths().size(), length)); }
  /// The same with a length for each.
  void truncate(const Lengths<Along>& lengths) { cut(lengths.values); }

  /// Forgets everything, and keeps the memory.
  void clear() {
    refuse_in_capture("KvCache::clear");
    state_->ledger.clear();
    state_->device_has_lengths = false;
  }

  /// A copy of what each hypothesis has seen, in order.
  Tensor<T, Space, Axes...> keys() const { return in_order(keys_); }
  Tensor<T, Space, Axes...> values() const { return in_order(values_); }

 private:
  /// Those of the axes that tell entries apart that `X` has, and then `More...`.
  template <class X, class... More>
  using Over = detail::ToShape<
      detail::mp_push_back<detail::Within<detail::mp_list<B, Beam, Along>, detail::AxesOf<X>>, More...>>;

  static void refuse_in_capture([[maybe_unused]] const char* operation) {
    if constexpr (is_fused) detail::refuse_in_capture(operation, "Do it before or after the captured part");
  }

  void join_capture(const char* operation) const {
    state_.join_capture(operation, lengths_.data(), [](std::int64_t* to, const std::int64_t* from, std::int64_t count) {
      const Shape<detail::Counter> line{Size<detail::Counter>{count}};
      auto out = axial::wrap<Space>(to, line);
      detail::Backend<Space>::transfer(out, axial::wrap(from, line));
    });
  }

  /// The device learns of it with the next append.
  void cut(const std::vector<std::int64_t>& lengths) {
    refuse_in_capture("KvCache::truncate");
    state_->ledger.truncate(lengths);
    state_->device_has_lengths = false;
  }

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
    const std::vector<std::int64_t> counts = counts_in(shape);
    const std::int64_t beams = detail::beam_size_of(shape, 0);
    detail::Ledger& ledger = state_->ledger;
    if constexpr (is_fused) join_capture(operation);
    ledger.check_growth(counts, beams, detail::step_of(shape));
    if constexpr (is_fused) {
      if (ledger.stays_in_order(beams)) {
        write_both(shape, keys, values, detail::Absent{});
        state_->device_has_lengths = false;
        ledger.extend(counts, beams, detail::step_of(shape));
        state_->device_has_lengths = true;
        return;
      }
      detail::refuse_in_capture(operation, "Slots for several hypotheses are chosen there, so capture with one");
    }
    if constexpr (std::is_same_v<Space, Host>) {
      if (ledger.stays_in_order(beams)) {
        write_in_order(shape, keys, values);
        return ledger.extend(counts, beams, detail::step_of(shape));
      }
    }
    const detail::Picks slots = ledger.free_slots(counts, beams);
    if constexpr (is_fused) {
      write_both(shape, keys, values, detail::from_lists<std::int64_t, Host>(operation, shape, slots));
    } else {
      const auto ids = detail::from_lists<Index<Slot>, Space>(operation, shape, slots);
      detail::scatter_into<false>(operation, keys_, ids, keys, detail::Trust::trusted);
      detail::scatter_into<false>(operation, values_, ids, values, detail::Trust::trusted);
    }
    state_->device_has_lengths = false;
    ledger.extend(counts, beams, detail::step_of(shape));
  }

  /// A view of the `pool` whose time axis runs along the slots from `first` on.
  template <class... As>
  static auto from_slot(Pool& pool, std::int64_t first, const detail::Extents<detail::mp_list<As...>>& all) {
    const auto strides = detail::strides_of(pool);
    // There is at most one hypothesis, so any stride serves `Beam`.
    const detail::Strides<sizeof...(As)> wanted{
        strides[axis_position_v<Pool, detail::mp_if_c<has_axis_v<Pool, As>, As, Slot>>]...};
    return detail::view_of(pool, detail::derive<Shape<As...>>("KvCache::append", all), wanted,
                           first * strides[axis_position_v<Pool, Slot>]);
  }

  /// Writes to the next slots of each sequence, with no list for each.
  template <class Entries, class K, class V>
  void write_in_order(const Entries& entries, const K& keys, const V& values) {
    const char* const operation = "KvCache::append";
    const std::vector<std::int64_t>& lengths = state_->ledger.lengths();
    bool are_level = true;
    for (const std::int64_t length : lengths) are_level = are_level && length == lengths[0];
    if (are_level) {
      using All = detail::mp_append<detail::AxesOf<Entries>, typename Parts::Entry>;
      const auto all = detail::joint<All>(operation, entries, keys_.shape(), keys.shape(), values.shape());
      const std::int64_t slot = lengths.empty() ? 0 : lengths[0];
      detail::copy_over(operation, all, from_slot(keys_, slot, all), keys);
      return detail::copy_over(operation, all, from_slot(values_, slot, all), values);
    }
    auto ids = detail::uninitialized<Index<Slot>, Host>(operation, entries);
    const std::int64_t width = detail::element_count(entries) / axial::size<B>(entries);
    Index<Slot>* id = ids.data();
    for (const std::int64_t length : lengths) {
      for (std::int64_t i = 0; i < width; ++i) *id++ = Index<Slot>{length + i};
    }
    detail::scatter_into<false>(operation, keys_, ids, keys, detail::Trust::trusted);
    detail::scatter_into<false>(operation, values_, ids, values, detail::Trust::trusted);
  }

  /// Writes to the `slots`, which are on the host, or if they are absent to the next ones of each sequence.
  template <class Entries, class K, class V, class Slots>
  void write_both(const Entries& entries, const K& keys, const V& values, const Slots& slots) {
    const char* const operation = "KvCache::append";
    using All = detail::mp_append<detail::AxesOf<Entries>, typename Parts::Entry>;
    const auto all = detail::joint<All>(operation, entries, keys_.shape(), keys.shape(), values.shape());
    constexpr bool is_listed = !std::is_same_v<Slots, detail::Absent>;
    if (is_listed && detail::element_count(all) == 0) return;
    const std::vector<std::int64_t>& lengths = state_->ledger.lengths();
    detail::kernels::Append call;
    call.domain = detail::domain(all);
    call.slot_stride = detail::strides_of(keys_)[axis_position_v<Pool, Slot>];
    call.keys = detail::operand<All>(operation, keys);
    call.values = detail::operand<All>(operation, values);
    call.key_pool = detail::operand<All>(operation, keys_);
    call.value_pool = values_.data();
    call.slots = detail::operand<All>(operation, slots);
    call.slot_count = is_listed ? detail::element_count(entries) : 0;
    call.lengths = lengths_.data();
    call.true_lengths = state_->device_has_lengths ? nullptr : lengths.data();
    constexpr detail::kernels::Known<detail::place_of<All, Along>, int{rank_v<Entries>}> axes;
    detail::Backend<Space>::run(operation, call, axes, all, keys_, keys, values);
  }

  /// The shape of the slots that are in use, for `queries`.
  template <class Q>
  shape_t<Pool> used_slots(const char* operation, const Q& queries) const {
    const auto others = detail::derive<rules::Select<shape_t<Pool>, Slot>>(operation, keys_.shape(), queries.shape());
    if constexpr (is_fused) join_capture(operation);
    shape_t<Pool> used{others, Lengths<Slot>{state_->ledger.extents()}};
    if constexpr (is_fused) {
      if (!state_->device_has_lengths) return used;
      const detail::DimsWriter writer = detail::writer(operation, used);
      // A replay may see any length.
      if (detail::captured_replays()) writer.set_size(axis_position_v<Pool, Slot>, capacity());
      writer.set_table(axis_position_v<Pool, Slot>,
                       std::make_shared<const detail::LengthTable>(
                           detail::LengthTable{state_->ledger.lengths(), 0, nullptr, nullptr, lengths_.data()}));
    }
    return used;
  }

  template <class Depth, class Key, class Q, class... Options>
  auto attended(const Q& queries, const Options&... options) const {
    const char* const operation = "KvCache::attend";
    const detail::AsOne<Space> one(operation);
    const shape_t<Pool> used = used_slots(operation, queries);
    const detail::Ledger& ledger = state_->ledger;
    const auto keys = detail::view_of(keys_, used, detail::strides_of(keys_));
    const auto values = detail::view_of(values_, used, detail::strides_of(values_));
    [[maybe_unused]] const detail::ToSlots<Key, Slot, shape_t<Pool>, shape_t<Q>> to_slots{used, queries.shape(),
                                                                                          ledger.lengths(), capacity()};
    if constexpr (has_axis_v<S, Beam>) {
      ledger.check_beams(operation, detail::beam_size_of(queries, 0), detail::step_of(queries));
      if (!ledger.is_in_order()) {
        // The order of the keys does not matter to attention, so each hypothesis need only hide those of the others.
        const auto seen = seen_slots(operation, queries, used);
        if constexpr (!detail::mp_any<detail::HoldsTensor<Options>...>::value) {
          return axial::attention<Slot, Depth>(queries, keys, values, axial::mask(seen), options...);
        } else {
          const auto positions = detail::from_lists<std::int64_t, Space>(
              operation, detail::derive<Shape<B, Slot>>(operation, used), ledger.positions());
          const auto by_slot = [&](const auto& x) { return to_slots(x, positions); };
          return detail::attention_among<Slot, Depth>(seen, queries, keys, values,
                                                      detail::with_tensor(options, by_slot)...);
        }
      }
    }
    [[maybe_unused]] const auto by_slot = [&](const auto& x) { return to_slots(x, detail::Absent{}); };
    if constexpr (has_axis_v<Q, Along>)
      return axial::attention<Slot, Depth>(queries, keys, values, causal<Along>,
                                           detail::with_tensor(options, by_slot)...);
    else
      return axial::attention<Slot, Depth>(queries, keys, values, detail::with_tensor(options, by_slot)...);
  }

  /// Which of the `used` slots each query sees.
  template <class Q>
  auto seen_slots(const char* operation, const Q& queries, const shape_t<Pool>& used) const {
    auto seen =
        detail::filled<bool, Host>(operation, detail::derive<Over<Q, Slot>>(operation, queries.shape(), used), false);
    std::int64_t positions = 1;
    if constexpr (has_axis_v<Q, Along>) positions = axial::size<Along>(queries);
    state_->ledger.write_mask(seen.data(), detail::beam_size_of(queries, 1), positions, axial::size<Slot>(used),
                              counts_in(queries));
    return detail::send<Space>(std::move(seen));
  }

  /// Queries of no step give a result that is of the cache's step all the same.
  template <class X>
  X of_present_step(X x) const {
    const detail::SearchStep step = state_->ledger.step();
    if (!has_axis_v<X, Beam> || !step.is_known() || step.serial == detail::step_of(x).serial ||
        detail::captured_replays())
      return x;
    const auto shape =
        detail::marked(x.shape(), {detail::common_step("KvCache::attend", step, detail::step_of(x)), {}});
    return detail::reshaped(std::move(x), shape, detail::strides_of(shape));
  }

  Tensor<T, Space, Axes...> in_order(const Pool& pool) const {
    const char* const operation = "KvCache";
    const detail::AsOne<Space> one(operation);
    refuse_in_capture(operation);
    const S whole = shape();
    const auto ids = detail::from_lists<std::int64_t, Space>(operation, detail::derive<Over<S>>(operation, whole),
                                                             state_->ledger.paths());
    return detail::looked_up<Slot>(operation, whole, pool, ids, detail::Trust::trusted);
  }

  detail::HeldCacheState state_;
  Pool keys_;
  Pool values_;
  detail::mp_if_c<is_fused, Tensor<std::int64_t, Space, detail::Counter>, detail::Absent> lengths_;
};

}  // namespace nn
}  // namespace axial
