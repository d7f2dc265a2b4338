// What all operations share that make each sequence of an axis from entries of it: they are gathers.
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

/// Picking along `A` of the shape `From`, for a result with `To` in its place.
template <class From, class A, class To>
struct Picking {
  using S = rules::Resize<From, A, To>;
  /// The axes that the picks vary over.
  using Over = typename ResizeImpl<From, A, To>::Over;
  static constexpr int axis = axis_position_v<From, A>;
  static constexpr AxisBits over = axis_set<AxesOf<From>, Over>;

  static std::vector<std::int64_t> lengths(const From& from) { return lengths_over(detail::dims(from), axis, over); }

  /// The result's shape. A `size` of -1 stands for the longest list, or the static size.
  static S shape(const char* operation, const From& from, const Picks& picks, std::int64_t size = -1) {
    S result{Unset{}};
    pick_dims(detail::writer(operation, result), detail::source_for<AxesOf<S>>(from), axis, over, picks,
              size >= 0         ? size
              : is_static_v<To> ? static_size_v<To>
                                : longest_list(picks));
    return result;
  }

  /// `lists` as a tensor over `Over` and the axis `Along` of `whole`.
  template <class T, class Space, class Along = To, class Whole, class Value>
  static auto table(const char* operation, const Whole& whole, const Lists<Value>& lists) {
    return detail::from_lists<T, Space>(operation, detail::derive<ToShape<mp_push_back<Over, Along>>>(operation, whole),
                                        lists);
  }

  template <class X>
  static TensorLike<X, S> take(const char* operation, const X& x, const S& result, const Picks& picks) {
    return detail::looked_up<A>(operation, result, x, table<std::int64_t, space_t<X>>(operation, result, picks),
                                Trust::trusted);
  }

  template <class X>
  static TensorLike<X, S> take(const char* operation, const X& x, const Picks& picks, std::int64_t size = -1) {
    return take(operation, x, shape(operation, x.shape(), picks, size), picks);
  }
};

/// The size of `axis` times `repeats`, plus `before` and `after`, none of which may be negative.
std::int64_t extended_size(const char* operation, const Dims& dims, int axis, std::int64_t repeats, std::int64_t before,
                           std::int64_t after);

}  // namespace axial::detail
