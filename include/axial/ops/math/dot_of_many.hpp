// `dot` of three or more operands.
#pragma once

#include <axial/ops/math/dot.hpp>
#include <axial/ops/math/product_order.hpp>
#include <axial/ops/math/reduce.hpp>

namespace axial {
namespace detail {

/// The product of the operands `Xs...`, whose axes together are the list `Joint`. The result has the shape `S`.
///
/// Each step takes its sizes and lengths from those of all operands, so the order decides neither which shapes agree
/// nor which entries count.
template <class S, class Joint, class... Xs>
class ProductOfMany {
  using X = mp_front<mp_list<Xs...>>;
  using T = kernels::Computed<element_t<X>>;
  static constexpr bool is_widened = !std::is_same_v<T, element_t<X>>;
  static constexpr Factors factors{{axis_set<Joint, AxesOf<Xs>>...}, axis_set<Joint, AxesOf<S>>};

  template <AxisBits Axes>
  struct IsAmong {
    template <class A>
    using fn = mp_bool<(Axes & bit(place_of<Joint, A>)) != 0>;
  };
  template <AxisBits Axes>
  using AxesAt = mp_copy_if_q<Joint, IsAmong<Axes>>;

 public:
  static TensorLike<X, S> of(const Xs&... xs) {
    Extents<Joint> all;
    meet_factors(detail::writer("dot", all), {detail::source_for<Joint>(xs.shape())...});
    const ProductOfMany product{all, xs...};
    return detail::narrowed<element_t<X>>(product.part<factors.all()>());
  }

 private:
  explicit ProductOfMany(const Extents<Joint>& all, const Xs&... xs)
      : all_(all), order_(factors, detail::dims(all)), operands_{&xs...} {}

  /// The product of the factors in `Set`.
  template <FactorSet Set>
  decltype(auto) part() const {
    if constexpr (factors.split_count(Set) == 0) {
      constexpr int number = factors.operand(Set);
      const auto& x = *static_cast<const mp_at_c<mp_list<Xs...>, number>*>(operands_[number]);
      if constexpr (is_widened)
        return axial::cast<T>(x);
      else
        return x;
    } else {
      return joined<Set, 0>(order_.split_of(Set));
    }
  }

  /// The same by the `split` with that number, which is `Split` or a later one.
  template <FactorSet Set, int Split>
  TensorOf<T, space_t<X>, ToShape<AxesAt<factors.axes_of(Set)>>> joined([[maybe_unused]] int split) const {
    if constexpr (Split + 1 < factors.split_count(Set)) {
      if (split != Split) return joined<Set, Split + 1>(split);
    }
    constexpr FactorSet first = factors.first_part(Set, Split);
    constexpr AxisBits ranged = factors.axes_of(first) | factors.axes_of(Set ^ first);
    const auto& a = part<first>();
    const auto& b = part<Set ^ first>();
    auto out = detail::uninitialized<T, space_t<X>>("dot", shape_of_part<Set>());
    if constexpr (ranged == factors.axes_of(Set)) {
      detail::map_into<fn::Multiply>("dot", out.shape(), out, a, b);
    } else {
      detail::contract_into("dot", detail::joint<AxesAt<ranged>>("dot", all_), out, a, b,
                            is_widened && factors.split_count(Set) == 1);
    }
    return out;
  }

  template <FactorSet Set>
  auto shape_of_part() const {
    if constexpr (Set == factors.all()) {
      return detail::derive<S>("dot", all_);
    } else {
      ToShape<AxesAt<factors.axes_of(Set)>> shape{Unset{}};
      detail::meet_into("dot", shape, all_);
      return shape;
    }
  }

  const Extents<Joint>& all_;
  ProductOrder order_;
  const void* operands_[sizeof...(Xs)];
};

template <class... Xs>
struct ManyFactors
    : std::enable_if<(sizeof...(Xs) > 2 && sizeof...(Xs) <= most_factors) && (is_operand_v<Xs> && ...), int> {};

}  // namespace detail

/// Sums the product of three or more operands over `Axes...`, each of which at least two of them have. The result has
/// the remaining axes in the order in which they first occur. The operands are multiplied in a cheap order for their
/// sizes.
template <class... Axes, class... Xs, typename detail::ManyFactors<Xs...>::type = 0>
auto dot(const Xs&... xs) {
  using Parts = detail::DotOfManyImpl<detail::mp_list<detail::Dense<Xs>...>, Axes...>;
  using Rule = detail::FirstError<typename Parts::type, detail::mp_apply<detail::Alike, detail::mp_list<Xs...>>,
                                  detail::OfKind<element_t<Xs>, detail::fn::Numbers>..., typename Parts::type>;
  const detail::AsOne<Xs...> one(__func__);
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, Xs...>), __func__, xs...);
  else
    return detail::ProductOfMany<Rule, typename Parts::Joint, Xs...>::of(xs...);
}

}  // namespace axial
