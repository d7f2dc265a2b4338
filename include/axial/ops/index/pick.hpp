// What all operations share that make each sequence of an axis from entries of it. They are gathers of a
// table of picks, which the host does without where the picks are a `Pattern` or a `Selection`.
#pragma once

#include <axial/ops/create.hpp>
#include <axial/ops/index/gather.hpp>
#include <axial/ops/index/pick_dims.hpp>
#include <axial/rules/resize.hpp>

namespace axial::detail {

/// A tensor that is cut into equal rows, each of which starts with one of `lists`.
template <class T, class Space, class S, class Value>
TensorOf<T, Space, S> from_lists(const char* operation, const S& shape, const Lists<Value>& lists) {
  auto out = detail::filled<T, Host>(operation, shape, 0);
  T* row = out.data();
  for (const std::vector<Value>& list : lists) {
    for (std::size_t i = 0; i < list.size(); ++i) row[i] = static_cast<T>(list[i]);
    row += detail::element_count(shape) / static_cast<std::int64_t>(lists.size());
  }
  return detail::send<Space>(std::move(out));
}

/// The rows of `table` as a tensor of 64-bit integers or ids, which shares them on the host.
template <class T, class Space, class S>
TensorOf<T, Space, S> from_table(S shape, const PickTable& table) {
  return detail::send<Space>(
      Access::make<TensorOf<T, Host, S>>(std::move(shape), table.storage(), reinterpret_cast<T*>(table.row(0))));
}

/// All picks from sequences of these `lengths`, which are padded to `size`.
PickTable pattern_table(const Pattern& picks, const std::vector<std::int64_t>& lengths, std::int64_t size);

/// Picking along `A` of the shape `From`, for a result with `To` in its place.
template <class From, class A, class To>
struct Picking {
  using S = rules::Resize<From, A, To>;
  /// The axes that the picks vary over.
  using Over = typename ResizeImpl<From, A, To>::Over;
  static constexpr int axis = axis_position_v<From, A>;
  static constexpr AxisBits over = axis_set<AxesOf<From>, Over>;

  static std::vector<std::int64_t> lengths(const From& from) { return lengths_over(detail::dims(from), axis, over); }

  static S shape(const char* operation, const From& from, const std::vector<std::int64_t>& counts,
                 const PickTable* picks, std::int64_t size) {
    S result{Unset{}};
    pick_dims(detail::writer(operation, result), detail::source_for<AxesOf<S>>(from), axis, over, counts, picks, size);
    return result;
  }

  /// `lists` as a tensor over `Over` and the axis `Along` of `whole`.
  template <class T, class Space, class Along = To, class Whole, class Value>
  static auto table(const char* operation, const Whole& whole, const Lists<Value>& lists) {
    return detail::from_lists<T, Space>(operation, detail::derive<ToShape<mp_push_back<Over, Along>>>(operation, whole),
                                        lists);
  }

  /// The same for rows of the size of `Along`.
  template <class T, class Space, class Along = To, class Whole>
  static auto table(const char* operation, const Whole& whole, const PickTable& rows) {
    return detail::from_table<T, Space>(detail::derive<ToShape<mp_push_back<Over, Along>>>(operation, whole), rows);
  }

  template <class X>
  static TensorLike<X, S> take(const char* operation, const X& x, const S& result, const PickTable& picks) {
    return detail::looked_up<A>(operation, result, x, table<std::int64_t, space_t<X>>(operation, result, picks),
                                Trust::trusted);
  }

  /// The result has the size of the rows.
  template <class X>
  static TensorLike<X, S> take(const char* operation, const X& x, const PickTable& picks) {
    return take(operation, x, shape(operation, x.shape(), picks.counts(), &picks, picks.row_size()), picks);
  }

  template <class X>
  static TensorLike<X, S> take(const char* operation, const X& x, const Selection& picks) {
    const std::int64_t size = longest_count(picks.counts);
    if constexpr (is_direct<X>)
      return direct(operation, x, shape(operation, x.shape(), picks.counts, nullptr, size), picks, over);
    else
      return take(operation, x, kernels::cpu::list_picks(picks, size));
  }

  /// `To` must be able to hold any lengths that `A` can.
  template <class X>
  static TensorLike<X, S> take(const char* operation, const X& x, const Pattern& picks) {
    const Dims from = detail::dims(x.shape());
    if constexpr (is_direct<X>) {
      const auto count = [&](std::int64_t length) { return picks.count(length); };
      return direct(operation, x, detail::resized<S, A>(operation, x.shape(), count), picks,
                    to_domain(from).axes[axis]);
    } else {
      return take(operation, x, pattern_table(picks, lengths(x.shape()), from.size(axis)));
    }
  }

 private:
  /// Whether the picks need no table. The lengths under a parent do.
  template <class X>
  static constexpr bool is_direct = std::is_same_v<space_t<X>, Host>&& mp_empty<ChildrenOf<From, A>>::value;

  template <class X, class... How>
  static TensorLike<X, S> direct(const char* operation, const X& x, S result, const How&... how) {
    auto out = detail::uninitialized<element_t<X>, Host>(operation, std::move(result));
    // Both shapes have their axes at the same positions.
    kernels::cpu::run(kernels::cpu::Pick{detail::domain(out.shape()), axis, detail::operand<AxesOf<S>>(operation, out),
                                         detail::operand<AxesOf<X>>(operation, x)},
                      how...);
    return out;
  }
};

/// The size of `axis` times `repeats`, plus `before` and `after`, none of which may be negative.
std::int64_t extended_size(const char* operation, const Dims& dims, int axis, std::int64_t repeats, std::int64_t before,
                           std::int64_t after);

}  // namespace axial::detail
