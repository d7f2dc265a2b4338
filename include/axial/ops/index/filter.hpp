// Keeping the entries that a mask or their values choose. These read the values on the host.
#pragma once

#include <axial/ops/index/sequences.hpp>
#include <axial/ops/math/elementwise.hpp>
#include <tuple>

namespace axial {
namespace detail {

/// The positions of each integer from 0 up to `count`.
std::vector<PickTable> partition_picks(const char* operation, const Sequences& parts, std::int64_t count);

/// For each axis, the positions of the true entries of a dense array.
std::vector<PickTable> nonzero_positions(const Dims& dims, const bool* values);

/// The shape of one value for each entry along `A`.
template <class X, class A, class To>
using Labelling = ToShape<mp_push_back<OverOf<X, A, To>, A>>;

/// Checks that `Labels` says for each entry along `A` of `X` what becomes of it.
template <class X, class A, class To, class Labels, class Kind>
using Filtering = FirstError<rules::ResizeAtRunTime<Dense<X>, A, To>, Present<Dense<Labels>, A>, SameSpace<X, Labels>,
                             Fits<shape_t<Labels>, Labelling<X, A, To>>, OfKind<Stored<element_t<Labels>>, Kind>,
                             rules::Resize<Dense<X>, A, To>>;

template <class A, class To, class X, class Labels>
Sequences labels_for(const char* operation, const X& x, const Labels& labels) {
  const auto given = detail::derive<Labelling<X, A, To>>(operation, x.shape());
  return detail::sequences_of<OverOf<X, A, To>, A>(operation, labels, given);
}

/// Whether each element is not 0, on the host, and false in the padding.
template <class X>
auto nonzero_flags(const X& x) {
  if constexpr (!std::is_same_v<space_t<X>, Host> || mp_any_of<AxesOf<X>, IsRagged>::value)
    return detail::zero_padded("nonzero", axial::cast<bool>(x));
  else if constexpr (std::is_same_v<X, TensorOf<bool, Host, shape_t<X>>>)
    return ConstView<X>(x);
  else
    return axial::cast<bool>(x);
}

template <class To, class X, class... Axes>
auto nonzero_of(const X& x, mp_list<Axes...> /*axes*/) {
  const auto flags = detail::nonzero_flags(x);
  [[maybe_unused]] const std::vector<PickTable> positions = nonzero_positions(
      detail::dims(x.shape()), static_cast<const bool*>(detail::operand<AxesOf<X>>("nonzero", flags).data));
  return std::make_tuple(detail::from_table<Index<Axes>, space_t<X>>(Shape<To>{Size<To>{positions[0].row_size()}},
                                                                     positions[axis_position_v<X, Axes>])...);
}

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
    return detail::Picking<shape_t<X>, A, To>::take(
        "boolean_mask", x, detail::Selection(detail::labels_for<A, To>("boolean_mask", x, mask)));
}

/// A `std::vector` of `count` tensors, each with the entries along `A` whose number in `parts` is its own. `parts` has
/// the axes of a mask. A number out of range throws `IndexError`.
template <class A, class To = A, class X, class Parts, detail::if_shaped<X> = 0>
auto dynamic_partition([[maybe_unused]] const X& x, [[maybe_unused]] const Parts& parts,
                       [[maybe_unused]] std::int64_t count) {
  using Rule = detail::Filtering<X, A, To, Parts, detail::Integers>;
  if constexpr (is_error_v<Rule>) {
    return std::vector<Invalid>(sizeof(detail::Diagnosis<Rule>));
  } else {
    const char* const operation = "dynamic_partition";
    std::vector<detail::TensorLike<X, Rule>> tensors;
    for (const auto& picks : detail::partition_picks(operation, detail::labels_for<A, To>(operation, x, parts), count))
      tensors.push_back(detail::Picking<shape_t<X>, A, To>::take(operation, x, picks));
    return tensors;
  }
}

/// The positions of the valid entries that are not 0, in the order of the axes: a `std::tuple` with the ids into each
/// axis, along the run-time axis `To`.
template <class To, class X, detail::if_shaped<X> = 0>
auto nonzero([[maybe_unused]] const X& x) {
  using Rule = detail::FirstError<detail::AllPresent<detail::Dense<X>, detail::AxesOf<X>>, rules::WellFormed<To>,
                                  detail::Resizable<Shape<To>, To>>;
  if constexpr (is_error_v<Rule>) {
    (void)sizeof(detail::Diagnosis<Rule>);
    // After an earlier error the rank is lost, and then `std::get` must find whichever part it is asked for.
    constexpr std::size_t count = is_error_v<shape_t<X>> ? max_rank : detail::mp_size<detail::AxesOf<X>>::value;
    return detail::mp_repeat_c<std::tuple<Invalid>, count>{};
  } else {
    return detail::nonzero_of<To>(x, detail::AxesOf<X>{});
  }
}

}  // namespace axial
