#pragma once

#include <axial/backend/replay.hpp>
#include <axial/nn/beam_search.hpp>
#include <axial/nn/kv_options.hpp>
#include <axial/nn/kv_pools.hpp>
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
      FirstError<S, Unsharded<S, mp_list<Along, Beam>>,
                 Require<mp_size<DeclaredParents<Along>>::value == 1 &&
                             std::is_same_v<ParentsIn<AxesOf<S>, Along>, mp_list<B>> && !mp_empty<Entry>::value &&
                             !IsPacked<B>::value && std::is_same_v<mp_copy_if<AxesOf<S>, IsRagged>, mp_list<Along>>,
                         errors::BadCache<S>>>;
  /// With the slots before the last axis, the keys of one head are adjacent.
  using Stored =
      mp_if_c<is_error_v<Check>, Shape<>, ToShape<mp_insert<mp_push_front<Entry, B>, mp_size<Entry>, Slot<B>>>>;
};

}  // namespace detail

namespace nn {

/// The keys and values that a decoder has seen, as in `KvCache<float, Host, Batch, Beam, Time, Heads, Depth>`. `Beam`
/// is optional. Hypotheses share their common past, and reordering them moves no key. A cache of 16-bit floats also
/// takes `float` keys, values and queries. A call that throws changes nothing.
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
  /// Whether the lengths are on a device too.
  static constexpr bool is_fused = detail::has_fused_calls_v<Space>;
  using Pools = detail::CachePools<Pool>;
  using DeviceLengths = detail::mp_if_c<is_fused, Tensor<std::int64_t, Space, detail::Counter>, detail::Absent>;

  template <class Rows>
  using Resizable = detail::FirstError<Check, detail::Unsharded<S, detail::mp_list<Rows>>,
                                       detail::Require<!is_static_v<Rows>, errors::StaticCacheRows<Rows>>>;

  template <class X>
  using Holds = detail::FirstError<
      Check, detail::AllFound<detail::Dense<X>, detail::mp_push_back<typename Parts::Entry, B>>,
      detail::NoneOf<detail::Without<detail::AxesOf<X>, detail::AxesOf<S>>, errors::NotInTarget, shape_t<X>, S>,
      detail::SuitsCache<Pool, X>>;

 public:
  /// A cache without room, to be assigned to.
  KvCache() {
    if constexpr (!is_error_v<Check>)
      state_->ledger = {&detail::signature_of<Along>, axial::size<B>(pools_.keys), 1, 0};
  }

  KvCache(const KvCache& other)
      : state_(other.state_), pools_(Pools::copy_of(other.pools_, state_.ledger_if_any())), lengths_(other.lengths_) {}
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
      pools_ = Pools("KvCache", shape_t<Pool>{limits, Size<Slot>{state_->ledger.slots()}}, axial::size<B>(limits));
      if constexpr (is_fused) {
        refuse_in_capture("KvCache");
        lengths_ = zero_lengths("KvCache", axial::size<B>(limits));
        state_->device_has_lengths = true;
      }
    }
  }

  std::int64_t capacity() const { return state_->ledger.capacity(); }

  /// What it holds now: each sequence's length, and the hypotheses of the latest step, or 1 while they are all alike.
  S shape() const {
    if constexpr (is_fused) detail::refuse_in_capture("KvCache::shape", "Use lengths_tensor() for the positions");
    return S{pools_.keys.shape(), Lengths<Along>{state_->ledger.lengths()},
             detail::beam_at(state_->ledger.beams(), state_->ledger.step())};
  }

  /// Each sequence's length, in the cache's space: the offset for `rope`, also in a captured function.
  Tensor<std::int64_t, Space, B> lengths_tensor() const {
    const char* const operation = "KvCache::lengths_tensor";
    const detail::AsOne<Space> one(operation);
    const auto batch = detail::derive<Shape<B>>(operation, pools_.keys.shape());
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
  /// positions, and none sees a later one. It takes the options `sliding_window(n)`, `scale(s)`, `bias(b)` and
  /// `mask(m)`. In the last two, the keys lie along `Prime` of the time axis, or along that axis itself if the queries
  /// lack it.
  template <class Depth, class Q, class... Options, detail::if_operand<Q> = 0>
  auto attend([[maybe_unused]] const Q& queries, [[maybe_unused]] const Options&... options) const {
    using Plan = detail::CacheOptions<Pool, Along, Slot, Q, Depth, Options...>;
    using Rule = detail::FirstError<Check, detail::Found<detail::Dense<Q>, B>,
                                    detail::Unsharded<shape_t<Q>, detail::mp_list<Along, Beam>>,
                                    detail::Present<S, Depth>, typename Plan::Rule>;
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
      const auto shape = detail::derive<Shape<B, Beam>>(operation, pools_.keys.shape(), src_beams.shape());
      state_->ledger.reorder(detail::integers_over(operation, src_beams, shape), axial::size<Beam>(shape),
                             detail::beam_mark(shape));
      state_->device_has_lengths = state_->device_has_lengths && state_->ledger.is_in_order();
    }
  }

  /// Adds `count` empty sequences after the others.
  template <class Rows = B>
  auto add_rows([[maybe_unused]] std::int64_t count) {
    if constexpr (is_error_v<Resizable<Rows>>)
      detail::reject<Resizable<Rows>>(sizeof(detail::Raised<Resizable<Rows>, Pool>), "KvCache::add_rows");
    else
      rearrange("KvCache::add_rows", state_->ledger.with_empty_rows(count), *this);
  }

  /// Adds copies of the sequences of `other`, which must fit this capacity. Where one of the two has a single
  /// hypothesis, all hypotheses of its sequences are alike.
  template <class Rows = B>
  auto add_rows([[maybe_unused]] const KvCache& other) {
    if constexpr (is_error_v<Resizable<Rows>>)
      detail::reject<Resizable<Rows>>(sizeof(detail::Raised<Resizable<Rows>, Pool>), "KvCache::add_rows");
    else
      rearrange("KvCache::add_rows", state_->ledger.with_rows_of(other.state_->ledger), other);
  }

  /// Removes the sequences with these numbers, and keeps the order of the others. It throws `IndexError` for a number
  /// that no sequence has, or that comes twice.
  template <class Rows = B>
  auto drop_rows([[maybe_unused]] const std::vector<std::int64_t>& rows) {
    if constexpr (is_error_v<Resizable<Rows>>)
      detail::reject<Resizable<Rows>>(sizeof(detail::Raised<Resizable<Rows>, Pool>), "KvCache::drop_rows");
    else
      rearrange("KvCache::drop_rows", state_->ledger.without_rows(&detail::signature_of<B>, rows), *this);
  }

  /// Raises the capacity to at least `positions`.
  void reserve(std::int64_t positions) {
    if (positions < 0 || positions > capacity())
      rearrange("KvCache::reserve", state_->ledger.with_capacity(positions), *this);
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
  Tensor<T, Space, Axes...> keys() const { return in_order(pools_.keys); }
  Tensor<T, Space, Axes...> values() const { return in_order(pools_.values); }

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

  static DeviceLengths zero_lengths([[maybe_unused]] const char* operation, [[maybe_unused]] std::int64_t rows) {
    if constexpr (is_fused)
      return detail::filled<std::int64_t, Space>(operation, Shape<detail::Counter>{Size<detail::Counter>{rows + 1}}, 0);
    else
      return {};
  }

  /// Makes the `change`, whose new rows are those of `other`.
  void rearrange(const char* operation, detail::RowChange change, const KvCache& other) {
    const detail::AsOne<Space> one(operation);
    refuse_in_capture(operation);
    const auto entry = detail::derive<detail::ToShape<typename Parts::Entry>>(operation, pools_.keys.shape(),
                                                                              other.pools_.keys.shape());
    const detail::Ledger& next = change.ledger;
    if (next.rows() == state_->ledger.rows() && next.capacity() == capacity()) return;
    const shape_t<Pool> shape{entry, Size<B>{next.rows()}, Size<Slot>{next.slots()}};
    DeviceLengths lengths = zero_lengths(operation, next.rows());
    pools_.rearrange(operation, shape, change, other.pools_);
    lengths_ = std::move(lengths);
    state_->ledger = std::move(change.ledger);
    state_->device_has_lengths = false;
    ++state_->rearrangements;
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
    const auto shape = detail::derive<Over<K>>(operation, pools_.keys.shape(), keys.shape(), values.shape());
    if (detail::beam_size_of(shape, 1) == 0)
      detail::fail<ShapeError>(operation, {"Beam has size 0, and needs at least 1"});
    const std::vector<std::int64_t> counts = counts_in(shape);
    const std::int64_t beams = detail::beam_size_of(shape, 0);
    detail::Ledger& ledger = state_->ledger;
    if constexpr (is_fused) join_capture(operation);
    ledger.check_growth(counts, beams, detail::step_of(shape));
    if constexpr (detail::has_decoder_calls_v<Space>) {
      if (ledger.stays_in_order(beams)) {
        write_both(shape, keys, values, detail::Absent{});
        state_->device_has_lengths = false;
        ledger.extend(counts, beams, detail::step_of(shape));
        state_->device_has_lengths = is_fused;
        return;
      }
      if constexpr (is_fused)
        detail::refuse_in_capture(operation, "Slots for several hypotheses are chosen there, so capture with one");
    }
    const detail::Picks slots = ledger.free_slots(counts, beams);
    if constexpr (detail::has_decoder_calls_v<Space>) {
      write_both(shape, keys, values, detail::from_lists<std::int64_t, Host>(operation, shape, slots));
    } else {
      const auto ids = detail::from_lists<Index<Slot>, Space>(operation, shape, slots);
      detail::scatter_into<false>(operation, pools_.keys, ids, rounded(keys), detail::Trust::trusted);
      detail::scatter_into<false>(operation, pools_.values, ids, rounded(values), detail::Trust::trusted);
    }
    state_->device_has_lengths = false;
    ledger.extend(counts, beams, detail::step_of(shape));
  }

  template <class X>
  static decltype(auto) rounded(const X& x) {
    if constexpr (std::is_same_v<element_t<X>, T>)
      return x;
    else
      return axial::cast<T>(x);
  }

  /// Writes to the `slots`, which are on the host, or if they are absent to the next ones of each sequence.
  template <class Entries, class K, class V, class Slots>
  void write_both(const Entries& entries, const K& keys, const V& values, const Slots& slots) {
    const char* const operation = "KvCache::append";
    using All = detail::mp_append<detail::AxesOf<Entries>, typename Parts::Entry>;
    const auto all = detail::joint<All>(operation, entries, pools_.keys.shape(), keys.shape(), values.shape());
    constexpr bool is_listed = !std::is_same_v<Slots, detail::Absent>;
    if (is_listed && detail::element_count(all) == 0) return;
    const std::vector<std::int64_t>& lengths = state_->ledger.lengths();
    detail::kernels::Append call;
    call.domain = detail::domain(all);
    call.time_axis = detail::place_of<All, Along>;
    call.slot_stride = detail::strides_of(pools_.keys)[axis_position_v<Pool, Slot>];
    call.keys = detail::operand<All>(operation, keys);
    call.values = detail::operand<All>(operation, values);
    call.key_pool = detail::operand<All>(operation, pools_.keys);
    call.value_pool = pools_.values.data();
    call.slots = detail::operand<All>(operation, slots);
    call.slot_count = is_listed ? detail::element_count(entries) : 0;
    call.lengths = nullptr;
    if constexpr (is_fused) call.lengths = lengths_.data();
    call.true_lengths = state_->device_has_lengths ? nullptr : lengths.data();
    constexpr detail::kernels::Known<detail::place_of<All, Along>, int{rank_v<Entries>}> axes;
    detail::Backend<Space>::run(operation, call, axes, all, pools_.keys, keys, values);
  }

  /// The shape of the slots that are in use, for `queries`.
  template <class Q>
  shape_t<Pool> used_slots(const char* operation, const Q& queries) const {
    const auto others =
        detail::derive<rules::Select<shape_t<Pool>, Slot>>(operation, pools_.keys.shape(), queries.shape());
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
    const auto keys = detail::view_of(pools_.keys, used, detail::strides_of(pools_.keys));
    const auto values = detail::view_of(pools_.values, used, detail::strides_of(pools_.values));
    [[maybe_unused]] const detail::ToSlots<Key, Slot, shape_t<Pool>, shape_t<Q>> to_slots{used, queries.shape(),
                                                                                          ledger.lengths(), capacity()};
    if constexpr (has_axis_v<S, Beam>) {
      ledger.check_beams(operation, detail::beam_size_of(queries, 0), detail::step_of(queries));
      if (!ledger.is_in_order()) {
        // The order of the keys does not matter to attention, so each hypothesis need only hide those of the others.
        std::int64_t reach = 0;
        const auto seen = seen_slots(operation, queries, used, detail::window_among(options...), reach);
        if constexpr (!detail::mp_any<detail::HoldsTensor<Options>...>::value) {
          return detail::attention_among<Slot, Depth>(seen, queries, keys, values,
                                                      detail::with_window(options, reach)...);
        } else {
          const auto positions = detail::from_lists<std::int64_t, Space>(
              operation, detail::derive<Shape<B, Slot>>(operation, used), ledger.positions());
          const auto by_slot = [&](const auto& x) { return to_slots(x, positions); };
          return detail::attention_among<Slot, Depth>(
              seen, queries, keys, values, detail::with_tensor(detail::with_window(options, reach), by_slot)...);
        }
      }
    }
    [[maybe_unused]] const auto by_slot = [&](const auto& x) { return to_slots(x, detail::Absent{}); };
    if constexpr (has_axis_v<Q, Along>)
      return axial::attention<Slot, Depth>(queries, keys, values, detail::OfCache{}, causal<Along>,
                                           detail::with_tensor(options, by_slot)...);
    else
      return axial::attention<Slot, Depth>(queries, keys, values, detail::OfCache{},
                                           detail::with_tensor(options, by_slot)...);
  }

  /// Which of the `used` slots each query sees within its `window`. All are among the last `reach` of their row.
  template <class Q>
  auto seen_slots(const char* operation, const Q& queries, const shape_t<Pool>& used, std::int64_t window,
                  std::int64_t& reach) const {
    auto seen =
        detail::filled<bool, Host>(operation, detail::derive<Over<Q, Slot>>(operation, queries.shape(), used), false);
    std::int64_t positions = 1;
    if constexpr (has_axis_v<Q, Along>) positions = axial::size<Along>(queries);
    reach = state_->ledger.write_mask(seen.data(), detail::beam_size_of(queries, 1), positions, axial::size<Slot>(used),
                                      counts_in(queries), window);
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
  Pools pools_;
  DeviceLengths lengths_;
};

}  // namespace nn
}  // namespace axial
