// Selectors name axes by what they are. A role, such as `FeatureRole`, is a selector too.
#pragma once

#include <axial/axis/derived.hpp>

namespace axial {

struct AllAxes {};
struct AllStatic {};
/// The axes with a run-time size, ragged ones included.
struct AllDynamic {};
/// The axes with no role or with the time role.
struct Spatial {};
/// All axes but those that `Selectors...` name.
template <class... Selectors>
struct Except {};
/// One of the axes that `Selector` names. A negative `I` counts from the end.
template <class Selector, int I>
struct Nth {};

namespace detail {

template <class A>
using IsSpatial = mp_bool<has_role_v<A, NoRole> || has_role_v<A, TimeRole>>;

template <class Role>
struct HasRole {
  template <class A>
  using fn = mp_bool<has_role_v<A, Role>>;
};

template <class T>
using IsRole = mp_contains<mp_list<BatchRole, TimeRole, FeatureRole, BeamRole>, T>;

// What names nothing that is there stays in the list, where the rule that asked reports it as a missing axis.
template <class Axes, class Selector>
struct SelectedImpl {
  using type = mp_eval_if_not<IsRole<Selector>, mp_list<Selector>, mp_copy_if_q, Axes, HasRole<Selector>>;
};

/// The axes of the list `Axes` that `Selectors...` name. An axis names itself.
template <class Axes, class... Selectors>
using Selected = mp_append<mp_list<>, typename SelectedImpl<Axes, Selectors>::type...>;

template <class Axes>
struct SelectedImpl<Axes, AllAxes> {
  using type = Axes;
};
template <class Axes>
struct SelectedImpl<Axes, AllStatic> {
  using type = mp_copy_if<Axes, IsStatic>;
};
template <class Axes>
struct SelectedImpl<Axes, AllDynamic> {
  using type = mp_remove_if<Axes, IsStatic>;
};
template <class Axes>
struct SelectedImpl<Axes, Spatial> {
  using type = mp_copy_if<Axes, IsSpatial>;
};
template <class Axes, class... Selectors>
struct SelectedImpl<Axes, Except<Selectors...>> {
  using Spared = mp_unique<Selected<Axes, Selectors...>>;
  using type = mp_append<mp_set_difference<Axes, Spared>, mp_set_difference<Spared, Axes>>;
};
template <class Axes, class Selector, int I>
struct SelectedImpl<Axes, Nth<Selector, I>> {
  using Among = Selected<Axes, Selector>;
  static constexpr int count = mp_size<Among>::value;
  static constexpr int place = I < -count || I >= count ? count : (I < 0 ? I + count : I);
  using type = mp_list<mp_at_c<mp_push_back<Among, Nth<Selector, I>>, place>>;
};

}  // namespace detail
}  // namespace axial
