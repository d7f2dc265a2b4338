// Sequences as sets: `unique` and `list_diff`. They read the values on the host.
#pragma once

#include <axial/ops/index/filter.hpp>

namespace axial {

enum class UniqueOrder : std::uint8_t { first_seen, sorted };

/// What `unique` gives: the distinct entries, the first position of each, the number among them of each entry of the
/// input, and how often each occurs.
template <class Values, class First, class Inverse, class Counts>
struct Unique {
  Values values;
  First first;
  Inverse inverse;
  Counts counts;
};

/// What `list_diff` gives: the entries that are kept, and their positions.
template <class Values, class Indices>
struct ListDiff {
  Values values;
  Indices indices;
};

/// The distinct entries along `A`, along `To`; for each sequence by itself if either is ragged. An entry spans all
/// other axes. All NaNs count as one value, the largest.
template <class A, class To = A, class X, detail::if_shaped<X> = 0>
auto unique(const X& x, [[maybe_unused]] UniqueOrder order = UniqueOrder::first_seen) {
  using Spanned = detail::Without<detail::AxesOf<X>, detail::OverOf<X, A, To>>;
  using Rule = detail::FirstError<rules::ResizeAtRunTime<detail::Dense<X>, A, To>, detail::Childless<shape_t<X>, A>,
                                  detail::Unsharded<shape_t<X>, Spanned>>;
  const detail::AsOne<X> one(__func__);
  if constexpr (is_error_v<Rule>) {
    return detail::all_failed(Unique<Invalid, Invalid, Invalid, Invalid>{},
                              detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, x));
  } else {
    const char* const operation = "unique";
    using Plan = detail::Picking<shape_t<X>, A, To>;
    const auto picks = detail::kernels::cpu::find_distinct(
        detail::sequences_of<typename Plan::Over, A>(operation, x, Shape<>{}), order == UniqueOrder::sorted);
    auto values = Plan::take(operation, x, picks.first);
    auto first = Plan::template table<Index<A>, space_t<X>>(operation, values.shape(), picks.first);
    auto inverse = Plan::template table<Index<To>, space_t<X>, A>(operation, x.shape(), picks.inverse);
    auto counts = Plan::template table<std::int64_t, space_t<X>>(operation, values.shape(), picks.counts);
    return Unique<decltype(values), decltype(first), decltype(inverse), decltype(counts)>{
        std::move(values), std::move(first), std::move(inverse), std::move(counts)};
  }
}

/// The entries along `A` of `x` that are not among those along `B` of `y`, in order, along `To`. Both may have the
/// parents of a ragged `To`, and no other axes.
template <class A, class B = A, class To = A, class X, class Y, detail::if_shaped<X> = 0>
auto list_diff(const X& x, const Y& y) {
  using Over = detail::OverOf<X, A, To>;
  using Rule = detail::FirstError<detail::Filtering<X, A, To, X, detail::fn::Anything>,
                                  detail::Present<detail::Dense<Y>, B>, detail::Alike<X, Y>,
                                  detail::Fits<shape_t<Y>, detail::MakeShape<detail::mp_push_back<Over, B>>>>;
  const detail::AsOne<X, Y> one(__func__);
  if constexpr (is_error_v<Rule>) {
    return detail::all_failed(ListDiff<Invalid, Invalid>{},
                              detail::reject<Rule>(sizeof(detail::Raised<Rule, X, Y>), __func__, x, y));
  } else {
    const char* const operation = "list_diff";
    using Plan = detail::Picking<shape_t<X>, A, To>;
    const auto over = detail::derive<detail::ToShape<Over>>(operation, x.shape());
    // A list that all sequences share is read once.
    using Removed = detail::mp_if_c<rank_v<Y> == 1, detail::mp_list<>, Over>;
    const auto shared = detail::derive<detail::ToShape<Removed>>(operation, over);
    const auto picks = detail::kernels::cpu::list_picks(
        detail::kernels::cpu::select_absent(detail::sequences_of<Over, A>(operation, x, over),
                                            detail::sequences_of<Removed, B>(operation, y, shared), false));
    auto values = Plan::take(operation, x, picks);
    auto indices = Plan::template table<Index<A>, space_t<X>>(operation, values.shape(), picks);
    return ListDiff<decltype(values), decltype(indices)>{std::move(values), std::move(indices)};
  }
}

}  // namespace axial
