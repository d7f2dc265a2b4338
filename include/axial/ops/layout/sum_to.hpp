// The adjoint of broadcasting and tiling.
#pragma once

#include <axial/ops/index/pick.hpp>
#include <axial/ops/index/scatter.hpp>

namespace axial {
namespace detail {

/// For each entry of the tiled sequences, its position in the sequence that was tiled, in rows of `size`.
PickTable untiled_picks(Signature axis, std::vector<std::int64_t> tiled, const std::vector<std::int64_t>& lengths,
                        std::int64_t size);

/// Throws unless the shapes have equal sizes and lengths. An axis of `target` without parents may be longer.
void check_covers(const char* operation, const Dims& target, const Dims& part);

template <class Plan, class X, class Target>
X folded(X x, const Target& /*target*/, mp_list<> /*open*/) {
  return x;
}

/// Adds up the repeats along each of the axes `A, Rest...` of the target.
template <class Plan, class X, class Target, class A, class... Rest>
auto folded(X x, const Target& target, mp_list<A, Rest...> /*open*/) {
  const char* const operation = "sum_to";
  using From = typename Plan::template From<A>;
  const auto go_on = [&](auto next) { return detail::folded<Plan>(std::move(next), target, mp_list<Rest...>{}); };
  if constexpr (std::is_same_v<From, A> && (is_static_v<A> || is_error_v<rules::TopK<shape_t<X>, A, A>>)) {
    return go_on(std::move(x));
  } else {
    if constexpr (std::is_same_v<From, A>) {
      if (axial::size<A>(x) == axial::size<A>(target)) return go_on(std::move(x));
    }
    using Along = Picking<shape_t<X>, From, A>;
    using S = typename Along::S;
    S shape{Unset{}};
    meet(detail::writer(operation, shape),
         {detail::source_without<AxesOf<S>, From>(x.shape()),
          detail::source_for<AxesOf<S>>(detail::derive<rules::SequenceMask<Target, A>>(operation, target))});
    const PickTable picks = untiled_picks(&signature_of<A>, Along::lengths(x.shape()), Picking<S, A, A>::lengths(shape),
                                          axial::size<From>(x));
    return go_on(detail::scattered_sum(
        operation, shape, Along::template table<Index<A>, space_t<X>, From>(operation, x.shape(), picks), x));
  }
}

}  // namespace detail

/// Sums `x` to the shape of `target`: over the axes that this lacks or has as `Broadcast<A>`, and over the repeats of a
/// tiled axis. That is an `Affine` multiple of the target's, or a run-time axis of another size.
template <class X, class Target, detail::if_shaped<X> = 0>
auto sum_to(const X& x, const Target& target) {
  using Plan = detail::SumToImpl<detail::Dense<X>, shape_t<Target>>;
  using Rule =
      detail::FirstError<typename Plan::type, detail::OfKind<element_t<X>, detail::fn::Numbers>, typename Plan::type>;
  const detail::AsOne<X, Target> one(__func__);
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X, Target>), __func__, x, target);
  } else {
    using Left = detail::ToShape<detail::Without<detail::AxesOf<X>, typename Plan::Gone>>;
    using Sum = detail::kernels::Computed<element_t<X>>;
    const auto sums = detail::narrowed<element_t<X>>(
        detail::folded<Plan>(detail::reduced<Left, Sum, detail::kernels::Reduction::sum>("sum_to", x),
                             detail::shape_of(target), typename Plan::Kept{}));
    // An axis that has lost a parent ends at its longest length, and the target may be longer.
    const detail::Dims wanted = detail::dims(detail::shape_of(target));
    auto shape = detail::derive<Rule>("sum_to", sums.shape());
    detail::check_covers("sum_to", wanted, detail::dims(shape));
    auto out = detail::filled<element_t<X>, space_t<X>>("sum_to", detail::shape_of(target), 0);
    detail::copy_over("sum_to", shape, out, sums);
    return out;
  }
}

}  // namespace axial
