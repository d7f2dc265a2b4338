// A `Shape` as a Hana map from `hana::type_c<Axis>` to the size, which is a `hana::llong_c` if it is static. It is
// `Foldable`, in the order of its axes, and `Searchable`.
#pragma once

#include <axial/shape/queries.hpp>
#include <boost/hana/at_key.hpp>
#include <boost/hana/contains.hpp>
#include <boost/hana/for_each.hpp>
#include <boost/hana/integral_constant.hpp>
#include <boost/hana/keys.hpp>
#include <boost/hana/map.hpp>
#include <boost/hana/pair.hpp>
#include <boost/hana/tuple.hpp>
#include <boost/hana/type.hpp>

namespace axial::detail {

struct ShapeTag {};

template <class A, class S>
auto hana_size([[maybe_unused]] const S& shape) {
  if constexpr (is_static_v<A>)
    return boost::hana::llong_c<static_size_v<A>>;
  else
    return detail::extent<A>(shape);
}

}  // namespace axial::detail

// NOLINTBEGIN(readability-identifier-naming): Hana's own
namespace boost::hana {

template <class... Axes>
struct tag_of<axial::Shape<Axes...>> {
  using type = axial::detail::ShapeTag;
};

template <>
struct unpack_impl<axial::detail::ShapeTag> {
  template <class F, class... Axes>
  static decltype(auto) apply([[maybe_unused]] const axial::Shape<Axes...>& shape, F&& f) {
    return std::forward<F>(f)(hana::make_pair(hana::type_c<Axes>, axial::detail::hana_size<Axes>(shape))...);
  }
};

template <>
struct keys_impl<axial::detail::ShapeTag> {
  template <class... Axes>
  static constexpr auto apply(const axial::Shape<Axes...>& /*shape*/) {
    return hana::tuple_t<Axes...>;
  }
};

template <>
struct at_key_impl<axial::detail::ShapeTag> {
  template <class S, class Key>
  static auto apply(const S& shape, const Key& /*key*/) {
    using A = typename Key::type;
    if constexpr (axial::has_axis_v<S, A>)
      return axial::detail::hana_size<A>(shape);
    else
      return axial::size<A>(shape);
  }
};

template <>
struct find_if_impl<axial::detail::ShapeTag> {
  template <class S, class Predicate>
  static auto apply(const S& shape, Predicate&& predicate) {
    return hana::find_if(hana::to_map(shape), std::forward<Predicate>(predicate));
  }
};

template <>
struct any_of_impl<axial::detail::ShapeTag> {
  template <class S, class Predicate>
  static constexpr auto apply(const S& shape, const Predicate& predicate) {
    return hana::any_of(hana::keys(shape), predicate);
  }
};

}  // namespace boost::hana
// NOLINTEND(readability-identifier-naming)
