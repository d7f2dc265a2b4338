// Operations whose sizes depend on values, and the edit distance. They read those values on the host.
#pragma once

#include <axial/backend/order.hpp>
#include <axial/ops/index/pick.hpp>
#include <axial/ops/math/elementwise.hpp>
#include <axial/ops/math/operators.hpp>
#include <axial/ops/sequence/lengths.hpp>
#include <tuple>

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

namespace detail {

/// Sequences of entries of `width` elements each, as their order keys.
struct Sequences {
  std::vector<std::uint64_t> keys;
  /// -1 for a sequence in the padding.
  std::vector<std::int64_t> lengths;
  std::int64_t size;
  std::int64_t width;

  const std::uint64_t* entry(std::size_t sequence, std::int64_t i) const {
    return keys.data() + (static_cast<std::int64_t>(sequence) * size + i) * width;
  }
};

/// The sequences of `x` along `A`, one for each point of the list `Over`. `given` has those axes, and perhaps `A`.
template <class Over, class A, class X, class Given>
Sequences sequences_of(const char* operation, const X& x, const Given& given) {
  using Axes = Union<mp_push_back<Over, A>, AxesOf<X>>;
  constexpr int axis = mp_size<Over>::value;
  const auto dense =
      detail::filled<element_t<X>, Host>(operation, detail::derive<ToShape<Axes>>(operation, given, x.shape()), 0);
  if constexpr (std::is_same_v<space_t<X>, Host>)
    detail::copy_over(operation, dense.shape(), dense, x);
  else
    detail::copy_over(operation, dense.shape(), dense, axial::to<Host>(x));
  const Dims dims = detail::dims(dense.shape());
  Sequences sequences{{}, lengths_over(dims, axis, bit(axis) - 1), dims.size(axis), detail::strides_of(dense)[axis]};
  sequences.keys.resize(static_cast<std::size_t>(detail::element_count(dense.shape())));
  for (std::size_t i = 0; i < sequences.keys.size(); ++i)
    sequences.keys[i] = kernels::order_key(kernels::bit_cast<Stored<element_t<X>>>(dense.data()[i]));
  return sequences;
}

/// The positions of each integer from 0 up to `count`.
std::vector<Picks> partition_picks(const char* operation, const Sequences& parts, std::int64_t count);

struct UniquePicks {
  Picks first;
  Picks inverse;
  Picks counts;
};

UniquePicks unique_picks(const Sequences& sequences, UniqueOrder order);
Picks difference_picks(const Sequences& sequences, const Sequences& removed);
void edit_distances(const Sequences& a, const Sequences& b, std::int64_t* distances);

/// For each axis, the positions of the true entries of a dense array.
Picks nonzero_positions(const Dims& dims, const bool* values);

template <class X, class A, class To>
using OverOf = typename ResizeImpl<shape_t<X>, A, To>::Over;

/// The shape of one value for each entry along `A`.
template <class X, class A, class To>
using Labelling = ToShape<mp_push_back<OverOf<X, A, To>, A>>;

/// Checks that `Labels` says for each entry along `A` of `X` what becomes of it.
template <class X, class A, class To, class Labels, class Kind>
using Filtering = FirstError<rules::ResizeAtRunTime<Dense<X>, A, To>, Present<Dense<Labels>, A>, SameSpace<X, Labels>,
                             Fits<shape_t<Labels>, Labelling<X, A, To>>, OfKind<Stored<element_t<Labels>>, Kind>,
                             rules::Resize<Dense<X>, A, To>>;

template <class A, class To, class X, class Labels>
std::vector<Picks> picks_by(const char* operation, const X& x, const Labels& labels, std::int64_t count) {
  const auto given = detail::derive<Labelling<X, A, To>>(operation, x.shape());
  return partition_picks(operation, detail::sequences_of<OverOf<X, A, To>, A>(operation, labels, given), count);
}

template <class To, class X, class... Axes>
auto nonzero_of(const X& x, mp_list<Axes...> /*axes*/) {
  const auto flags = detail::zero_padded("nonzero", axial::cast<bool>(x));
  [[maybe_unused]] const Picks positions = nonzero_positions(detail::dims(x.shape()), flags.data());
  return std::make_tuple(axial::from_values<Index<Axes>, space_t<X>>(Shape<To>{Size<To>{positions[0].size()}},
                                                                     positions[axis_position_v<X, Axes>])...);
}

template <class A, class B, class X, class Y>
using EditDistance =
    FirstError<Present<Dense<X>, A>, Present<Dense<Y>, B>, Childless<shape_t<X>, A>, Childless<shape_t<Y>, B>,
               Alike<X, Y>,
               rules::Insert<rules::Elementwise<rules::Select<shape_t<X>, A>, rules::Select<shape_t<Y>, B>>, A>,
               rules::Insert<rules::Elementwise<rules::Select<shape_t<X>, A>, rules::Select<shape_t<Y>, B>>, B>,
               rules::Elementwise<rules::Select<shape_t<X>, A>, rules::Select<shape_t<Y>, B>>>;

}  // namespace detail

/// The entries along `A` where `mask` is true, along `To`. The mask has `A`, and may have the parents of a ragged `To`,
/// which then gets a length for each sequence.
template <class A, class To = A, class X, class Mask, detail::if_shaped<X> = 0>
auto boolean_mask(const X& x, const Mask& mask) {
  using Rule = detail::Filtering<X, A, To, Mask, detail::fn::Bools>;
  const detail::AsOne<X, Mask> one(__func__);
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X, Mask>), __func__, x, mask);
  else
    return detail::Picking<shape_t<X>, A, To>::take("boolean_mask", x,
                                                    detail::picks_by<A, To>("boolean_mask", x, mask, 2)[1]);
}

/// A `std::vector` of `count` tensors, each with the entries along `A` whose number in `parts` is its own. `parts` has
/// the axes of a mask. A number out of range throws `IndexError`.
template <class A, class To = A, class X, class Parts, detail::if_shaped<X> = 0>
auto dynamic_partition([[maybe_unused]] const X& x, [[maybe_unused]] const Parts& parts,
                       [[maybe_unused]] std::int64_t count) {
  using Rule = detail::Filtering<X, A, To, Parts, detail::Integers>;
  if constexpr (is_error_v<Rule>) {
    return std::vector<Invalid>(sizeof(Rule));
  } else {
    std::vector<detail::TensorLike<X, Rule>> tensors;
    for (const detail::Picks& picks : detail::picks_by<A, To>("dynamic_partition", x, parts, count)) {
      tensors.push_back(detail::Picking<shape_t<X>, A, To>::take("dynamic_partition", x, picks));
    }
    return tensors;
  }
}

/// The positions of the valid entries that are not 0, in the order of the axes: a `std::tuple` with the ids into each
/// axis, along the run-time axis `To`.
template <class To, class X, detail::if_shaped<X> = 0>
auto nonzero([[maybe_unused]] const X& x) {
  using Rule = detail::FirstError<detail::Dense<X>, rules::WellFormed<To>, detail::Resizable<Shape<To>, To>>;
  if constexpr (is_error_v<Rule>) {
    (void)sizeof(Rule);
    return detail::mp_rename<detail::mp_fill<detail::AxesOf<X>, Invalid>, std::tuple>{};
  } else {
    return detail::nonzero_of<To>(x, detail::AxesOf<X>{});
  }
}

/// The distinct entries along `A`, along `To`; for each sequence by itself if either is ragged. An entry spans all
/// other axes. All NaNs count as one value, the largest.
template <class A, class To = A, class X, detail::if_shaped<X> = 0>
auto unique(const X& x, [[maybe_unused]] UniqueOrder order = UniqueOrder::first_seen) {
  using Rule = detail::FirstError<rules::ResizeAtRunTime<detail::Dense<X>, A, To>, detail::Childless<shape_t<X>, A>>;
  const detail::AsOne<X> one(__func__);
  if constexpr (is_error_v<Rule>) {
    return detail::all_failed(Unique<Invalid, Invalid, Invalid, Invalid>{},
                              detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, x));
  } else {
    const char* const operation = "unique";
    using Plan = detail::Picking<shape_t<X>, A, To>;
    const auto picks =
        detail::unique_picks(detail::sequences_of<typename Plan::Over, A>(operation, x, Shape<>{}), order);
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
    const auto picks = detail::difference_picks(detail::sequences_of<Over, A>(operation, x, over),
                                                detail::sequences_of<Over, B>(operation, y, over));
    auto values = Plan::take(operation, x, picks);
    auto indices = Plan::template table<Index<A>, space_t<X>>(operation, values.shape(), picks);
    return ListDiff<decltype(values), decltype(indices)>{std::move(values), std::move(indices)};
  }
}

/// The fewest insertions, deletions and substitutions that turn each sequence along `A` of `x` into that along `B` of
/// `y`, as `int64_t`. The other axes broadcast.
template <class A, class B = A, class X, class Y, detail::if_shaped<X> = 0>
auto edit_distance([[maybe_unused]] const X& x, [[maybe_unused]] const Y& y) {
  using Rule = detail::EditDistance<A, B, X, Y>;
  const detail::AsOne<X, Y> one(__func__);
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X, Y>), __func__, x, y);
  } else {
    const char* const operation = "edit_distance";
    using Over = detail::AxesOf<Rule>;
    auto out =
        detail::uninitialized<std::int64_t, Host>(operation, detail::derive<Rule>(operation, x.shape(), y.shape()));
    if constexpr (detail::is_traced_v<X>) {
      auto traced = detail::send<space_t<X>>(out);
      detail::trace::record(operation, {}, detail::trace::arguments_of(traced, x, y));
      return traced;
    }
    detail::edit_distances(detail::sequences_of<Over, A>(operation, x, out.shape()),
                           detail::sequences_of<Over, B>(operation, y, out.shape()), out.data());
    return detail::send<space_t<X>>(std::move(out));
  }
}

/// That distance over the length of `truth`, as `float`: infinite if only the truth is empty, and 0 if both are.
template <class A, class B = A, class X, class Y, detail::if_shaped<X> = 0>
auto normalized_edit_distance(const X& hypothesis, const Y& truth) {
  using Rule = detail::EditDistance<A, B, X, Y>;
  const detail::AsOne<X, Y> one(__func__);
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X, Y>), __func__, hypothesis, truth);
  } else {
    const auto distance = axial::cast<float>(axial::lazy(axial::edit_distance<A, B>(hypothesis, truth)));
    const auto length = axial::cast<float>(axial::lazy(axial::lengths_tensor<B>(truth)));
    return axial::eval(axial::where(distance == 0, 0, distance / length));
  }
}

}  // namespace axial
