// The storage of a shape, and the bridge from its axis types to `Dims`.
#pragma once

#include <axial/rules/construct.hpp>
#include <axial/shape/dims.hpp>

namespace axial::detail {

template <class List, class A>
inline constexpr int place_of = mp_contains<List, A>::value ? static_cast<int>(mp_find<List, A>::value) : -1;

/// For each axis of the list `From`, its position in the list `To`, or -1.
template <class From, class To>
struct Places;
template <class... From, class To>
struct Places<mp_list<From...>, To> {
  // The last entry only keeps the array from being empty.
  static constexpr int value[] = {place_of<To, From>..., -1};
  static constexpr AxisBits bits = (AxisBits{0} | ... | (place_of<To, From> < 0 ? 0 : bit(place_of<To, From>)));
};

template <class T, std::size_t N>
struct Slots {
  T values[N]{};

  // No moves: a shape that had given its tables away would call its padding valid.
  Slots() = default;
  Slots(const Slots&) = default;
  Slots& operator=(const Slots&) = default;  // NOLINT(readability-identifier-naming): in its loop
  ~Slots() = default;

  AXIAL_HOST_DEVICE T* slots() { return values; }
  AXIAL_HOST_DEVICE const T* slots() const { return values; }

  bool holds_same(const Slots& other) const {
    bool same = true;
    for (std::size_t i = 0; i < N; ++i) same = same && values[i] == other.values[i];
    return same;
  }
};
template <class T>
struct Slots<T, 0> {
  AXIAL_HOST_DEVICE T* slots() const { return nullptr; }

  bool holds_same(const Slots& /*other*/) const { return true; }
};

template <class Axes>
using WithSizeSlot = mp_remove_if<Axes, IsStatic>;
template <class Axes>
using WithTableSlot = mp_copy_if<Axes, HasLengths>;

template <class A>
struct HoldsBeam : std::is_same<A, Beam> {};
template <class... Parts>
struct HoldsBeam<Merged<Parts...>> : mp_any<HoldsBeam<Parts>...> {};

template <class Axes>
using WithMarkSlot = mp_copy_if<Axes, HoldsBeam>;

template <class A>
struct IsPrimedPacked : mp_false {};
template <class A>
struct IsPrimedPacked<Prime<A>> : mp_or<IsPacked<A>, IsPrimedPacked<A>> {};

template <class Axes>
using WithOriginSlot = mp_copy_if<Axes, IsPrimedPacked>;

template <class Axes>
using SizeSlots = Slots<std::int64_t, mp_size<WithSizeSlot<Axes>>::value>;
/// The sizes, and then the marks.
template <class Axes>
using NumberSlots =
    Slots<std::int64_t, mp_size<WithSizeSlot<Axes>>::value + BeamMark::slot_count * mp_size<WithMarkSlot<Axes>>::value>;
/// The tables, and then the origins.
template <class Axes>
using TableSlots = Slots<Table, mp_size<WithTableSlot<Axes>>::value + mp_size<WithOriginSlot<Axes>>::value>;

template <class Outer, class A>
struct IsPackingOf : mp_false {};
template <class Outer, class Inner>
struct IsPackingOf<Outer, Packed<Outer, Inner>> : mp_true {};

template <class Axes, class A>
inline constexpr PackedParts packed_parts{};
template <class Axes, class Outer, class Inner>
inline constexpr PackedParts packed_parts<Axes, Packed<Outer, Inner>>{
    place_of<Axes, Outer>, place_of<Axes, Inner>,
    static_cast<int>(mp_find_if_q<Axes, mp_bind_front<IsPackingOf, Outer>>::value)};

template <class Axes, class A>
constexpr AxisInfo axis_info() {
  using Parents = ParentsIn<Axes, A>;
  AxisInfo info{};
  info.name = &signature_of<A>;
  info.static_size = static_size_v<A>;
  info.size_slot = place_of<WithSizeSlot<Axes>, A>;
  info.table_slot = place_of<WithTableSlot<Axes>, A>;
  info.mark_slot = HoldsBeam<A>::value ? static_cast<int>(mp_size<WithSizeSlot<Axes>>::value) +
                                             BeamMark::slot_count * place_of<WithMarkSlot<Axes>, A>
                                       : -1;
  info.origin_slot = IsPrimedPacked<A>::value
                         ? static_cast<int>(mp_size<WithTableSlot<Axes>>::value) + place_of<WithOriginSlot<Axes>, A>
                         : -1;
  info.parts = packed_parts<Axes, A>;
  info.ragged = is_ragged_v<A>;
  info.parent_count = static_cast<int>(mp_size<Parents>::value);
  info.parents = Places<Parents, Axes>::value;
  info.parent_bits = Places<Parents, Axes>::bits;
  return info;
}

/// Sizes and lengths for a list of axes, which may be longer than a `Shape`'s: all the axes of one operation.
template <class Axes>
class Extents;

template <class... As>
class Extents<mp_list<As...>> : NumberSlots<mp_list<As...>>, TableSlots<mp_list<As...>> {
  using Axes = mp_list<As...>;
  static constexpr AxisInfo infos[] = {axis_info<Axes, As>()..., AxisInfo{}};

  template <class List>
  friend Dims dims(const Extents<List>& extents);
  template <class List>
  friend DimsWriter writer(const char* operation, Extents<List>& extents);
  template <class List>
  friend bool identical(const Extents<List>& a, const Extents<List>& b);
  template <class A, class List>
  friend std::int64_t extent(const Extents<List>& extents);
};

template <class Axes>
Dims dims(const Extents<Axes>& extents) {
  return {mp_size<Axes>::value, Extents<Axes>::infos, static_cast<const NumberSlots<Axes>&>(extents).slots(),
          static_cast<const TableSlots<Axes>&>(extents).slots()};
}

template <class Axes>
DimsWriter writer(const char* operation, Extents<Axes>& extents) {
  return {operation, mp_size<Axes>::value, Extents<Axes>::infos, static_cast<NumberSlots<Axes>&>(extents).slots(),
          static_cast<TableSlots<Axes>&>(extents).slots()};
}

/// The padded size of `A`, which the optimiser sees through.
template <class A, class Axes>
std::int64_t extent([[maybe_unused]] const Extents<Axes>& extents) {
  if constexpr (is_static_v<A>)
    return static_size_v<A>;
  else
    return static_cast<const NumberSlots<Axes>&>(extents).slots()[place_of<WithSizeSlot<Axes>, A>];
}

/// Whether the two have equal sizes and the very same tables, as those that come from one shape do.
template <class Axes>
bool identical(const Extents<Axes>& a, const Extents<Axes>& b) {
  return static_cast<const NumberSlots<Axes>&>(a).holds_same(b) &&
         static_cast<const TableSlots<Axes>&>(a).holds_same(b);
}

/// The number of elements, padding included.
template <class... Axes>
std::int64_t element_count([[maybe_unused]] const Extents<mp_list<Axes...>>& extents) {
  return (std::int64_t{1} * ... * detail::extent<Axes>(extents));
}

/// The position of `Beam`, else that of an axis which is merged from it, else -1.
template <class Axes>
inline constexpr int beam_place = place_of<Axes, mp_if<mp_contains<Axes, Beam>, Beam, FrontOr<WithMarkSlot<Axes>>>>;

/// Empty for a list without a beam.
template <class Axes>
BeamMark beam_mark([[maybe_unused]] const Extents<Axes>& extents) {
  if constexpr (beam_place<Axes> >= 0)
    return detail::dims(extents).mark(beam_place<Axes>);
  else
    return {};
}

/// `shape` with that `mark`, if it has a beam.
template <class S>
S marked(S shape, [[maybe_unused]] const BeamMark& mark) {
  if constexpr (beam_place<AxesOf<S>> >= 0) detail::writer("Shape", shape).set_mark(beam_place<AxesOf<S>>, mark);
  return shape;
}

/// `shape` for ids that name the positions that `A` has now.
template <class A, class S>
S for_own_positions(S shape) {
  if constexpr (std::is_same_v<A, Beam>) {
    const SearchStep step = detail::beam_mark(shape).step;
    return detail::marked(std::move(shape), {step, step});
  } else {
    return shape;
  }
}

/// `extents` as the source of a shape with the list of axes `To`.
template <class To, class Axes>
Source source_for(const Extents<Axes>& extents) {
  return {detail::dims(extents), Places<Axes, To>::value};
}

/// The same, where its axis `A` has no place, even if `To` has one of that name.
template <class To, class A, class Axes>
Source source_without(const Extents<Axes>& extents) {
  return {detail::dims(extents), Places<mp_replace<Axes, A, void>, To>::value};
}

}  // namespace axial::detail
