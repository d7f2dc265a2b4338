// The edit distance, which is computed on the host.
#pragma once

#include <axial/ops/index/sequences.hpp>
#include <axial/ops/math/elementwise.hpp>
#include <axial/ops/math/operators.hpp>
#include <axial/ops/sequence/lengths.hpp>

namespace axial {
namespace detail {

template <class A, class B, class X, class Y>
using EditDistance =
    FirstError<Present<Dense<X>, A>, Present<Dense<Y>, B>, Childless<shape_t<X>, A>, Childless<shape_t<Y>, B>,
               Alike<X, Y>,
               rules::Insert<rules::Elementwise<rules::Select<shape_t<X>, A>, rules::Select<shape_t<Y>, B>>, A>,
               rules::Insert<rules::Elementwise<rules::Select<shape_t<X>, A>, rules::Select<shape_t<Y>, B>>, B>,
               rules::Elementwise<rules::Select<shape_t<X>, A>, rules::Select<shape_t<Y>, B>>>;

}  // namespace detail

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
    detail::kernels::cpu::edit_distances(detail::sequences_of<Over, A>(operation, x, out.shape()),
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
