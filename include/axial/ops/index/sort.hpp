// Sorting, which is ranking all entries.
#pragma once

#include <axial/backend/host/compare.hpp>
#include <axial/ops/index/top_k.hpp>

namespace axial {

/// The order in which `sort` and `argsort` put entries.
enum class EntryOrder : std::uint8_t { ascending, descending };

namespace detail {

/// Writes, for each position of the `packed` axis, the number of its sequence.
void number_sequences(const Dims& dims, int packed, std::int64_t* numbers);

template <class A, class X>
TensorOf<Index<A>, space_t<X>, shape_t<X>> sorting_ids(const char* operation, const X& x,
                                                       EntryOrder order = EntryOrder::ascending) {
  const bool falls = order == EntryOrder::descending;
  if constexpr (!IsPacked<A>::value) {
    return detail::first_positions<A>(operation, x.shape(), x, falls);
  } else if constexpr (std::is_same_v<space_t<X>, Host>) {
    auto ids = detail::uninitialized<Index<A>, Host>(operation, detail::for_own_positions<A>(x.shape()));
    kernels::cpu::sort_sequences(detail::ranking_call<A>(operation, ids, x, falls),
                                 detail::dims(x.shape()).all_lengths(axis_position_v<X, A>));
    return ids;
  } else {
    const auto ids = detail::first_positions<A>(operation, x.shape(), x, falls);
    // A second stable sort, by sequence, takes the entries back to their own.
    auto numbers = detail::uninitialized<std::int64_t, Host>(operation, detail::derive<Shape<A>>(operation, x.shape()));
    number_sequences(detail::dims(numbers.shape()), 0, numbers.data());
    const auto owners =
        detail::looked_up<A>(operation, x.shape(), detail::send<space_t<X>>(std::move(numbers)), ids, Trust::trusted);
    return detail::looked_up<A>(operation, ids.shape(), ids,
                                detail::first_positions<A>(operation, x.shape(), owners, false), Trust::trusted);
  }
}

template <class A, class X, class... Order>
TensorLike<X, shape_t<X>> sorted(const X& x, Order... order) {
  return detail::looked_up<A>("sort", x.shape(), x, detail::sorting_ids<A>("sort", x, order...), Trust::trusted);
}

/// Each sequence of a `Packed` axis lies on one rank, but its positions depend on the other ranks.
template <class A, class X, bool GivesPositions>
using Sorting = FirstError<mp_if_c<IsPacked<A>::value && !GivesPositions, Found<Dense<X>, A>, Present<Dense<X>, A>>,
                           Childless<shape_t<X>, A>>;

/// The arguments of a sort. They are one pack for the reason given at `if_lone_operand`.
template <class... Arguments>
struct SortArguments {};
template <class X>
struct SortArguments<X> : Shaped<X> {};
template <class X>
struct SortArguments<X, EntryOrder> : Shaped<X> {};

}  // namespace detail

/// `sort<A>(x, order = EntryOrder::ascending)` sorts each line along `A`, and each sequence of a `Packed` axis by
/// itself. NaN is largest, and equal entries keep their order.
template <class A, class... Arguments, typename detail::SortArguments<Arguments...>::type = 0>
auto sort(const Arguments&... arguments) {
  using X = detail::FrontOr<detail::mp_list<Arguments...>>;
  using Rule = detail::Sorting<A, X, false>;
  const detail::AsOne<X> one(__func__);
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, arguments...);
  else
    return detail::sorted<A>(arguments...);
}

/// The positions along `A` from which `sort` takes its entries, as `Index<A>`.
template <class A, class... Arguments, typename detail::SortArguments<Arguments...>::type = 0>
auto argsort(const Arguments&... arguments) {
  using X = detail::FrontOr<detail::mp_list<Arguments...>>;
  using Rule = detail::Sorting<A, X, true>;
  const detail::AsOne<X> one(__func__);
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, arguments...);
  else
    return detail::sorting_ids<A>("argsort", arguments...);
}

}  // namespace axial
