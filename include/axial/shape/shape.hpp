#pragma once

#include <axial/shape/invalid.hpp>
#include <axial/shape/size.hpp>

namespace axial {
namespace detail {

/// Selects the constructors that leave an object for the library to fill in.
struct Unset {};

template <class Part>
using IsShapePart =
    mp_bool<mp_similar<Part, Size<void>>::value || mp_similar<Part, Lengths<void>>::value || is_shape_v<Part>>;

/// Bare numbers and tensors reach the constructors too, so that they get our message.
template <class Part>
inline constexpr bool is_shape_argument_v =
    IsShapePart<Part>::value || std::is_arithmetic_v<Part> || is_operand_v<Part>;

/// The axes of those `Parts...` that are a `Kind`.
template <template <class...> class Kind, class... Parts>
using AxesGivenAs = mp_transform<mp_front, mp_copy_if_q<mp_list<Parts...>, mp_bind_back<mp_similar, Kind<void>>>>;

template <class S, class... Parts>
struct ConstructImpl {
  using type = FirstError<Ok, Parts..., NoneOf<mp_remove_if<mp_list<Parts...>, IsShapePart>, errors::NotAShapePart, S>,
                          KeepsShardedParents<Parts, Without<AxesOf<S>, AxesGivenAs<Lengths, Parts...>>>...,
                          Construct<S, AxesGivenAs<Size, Parts...>, AxesGivenAs<Lengths, Parts...>,
                                    mp_append<mp_list<>, AxesOf<Parts>...>>>;
};

}  // namespace detail

namespace rules {

/// `S`, if sizes, lengths and shapes of the types `Parts...` say all that it needs.
template <class S, class... Parts>
using Construct = typename detail::ConstructImpl<S, Parts...>::type;

}  // namespace rules

AXIAL_BEGIN_SENTENCES

/// The run-time sizes and lengths of `Axes...`. Static axes take no space.
template <class... Axes>
class Shape : public detail::Extents<detail::mp_list<Axes...>>, public detail::LayoutMembers<Shape<Axes...>> {
  using List = detail::mp_list<Axes...>;
  static_assert(sizeof(detail::mp_if_c<is_error_v<detail::MakeShape<List>>, detail::MakeShape<List>, int>) > 0);

 public:
  /// Picks what it needs, by name, from `Size<A>{n}`, `Lengths<A>{...}` and other shapes, in any order.
  /// Throws `ShapeError` if they are impossible or disagree; `Lengths` replace those of a shape.
  template <class... Parts,
            std::enable_if_t<sizeof...(Parts) != 1 && (detail::is_shape_argument_v<Parts> && ...), int> = 0>
  AXIAL_RAISES Shape(const Parts&... parts) {
    using Rule = rules::Construct<Shape, Parts...>;
    if constexpr (is_error_v<Rule>)
      (void)sizeof(Rule);
    else
      build(parts...);
  }

  template <class Part, std::enable_if_t<detail::is_shape_argument_v<Part>, int> = 0>
  AXIAL_RAISES explicit Shape(const Part& part) {
    using Rule = rules::Construct<Shape, Part>;
    if constexpr (is_error_v<Rule>)
      (void)sizeof(Rule);
    else
      build(part);
  }

  // Only an implicit conversion from another shape ends here.
  // clang-format off
  template <class Others, class To = Shape>
  Shape(const detail::Extents<Others>& x) AXIAL_REFUSED(x, "axial: the types differ. Fix the declared type, or build one shape from the other, as in Shape<Axes...>{shape}.");
  // clang-format on

  explicit Shape(detail::Unset) {}
  Shape(const detail::InvalidShape&) {}

  template <class I>
  AXIAL_RAISES std::int64_t operator[](const I& /*position*/) const {
    return sizeof(errors::SizeByNumber<Shape, I>);
  }

  friend bool operator==(const Shape& a, const Shape& b) { return detail::same_dims(detail::dims(a), detail::dims(b)); }
  friend bool operator!=(const Shape& a, const Shape& b) { return !(a == b); }

 private:
  template <class... Parts>
  void build(const Parts&... parts) {
    detail::Source shapes[sizeof...(Parts) + 1];
    detail::ShapeBuilder builder(detail::writer("Shape", *this), shapes);
    (add(builder, parts), ...);
    builder.finish();
  }

  template <class A>
  static void add(detail::ShapeBuilder& builder, const Size<A>& size) {
    builder.add_size(detail::place_of<List, A>, size.value);
  }
  template <class A>
  static void add(detail::ShapeBuilder& builder, const Lengths<A>& lengths) {
    builder.add_lengths(detail::place_of<List, A>, lengths.values);
  }
  template <class... Others>
  static void add(detail::ShapeBuilder& builder, const Shape<Others...>& other) {
    builder.add_shape(detail::source_for<List>(other));
  }
};

AXIAL_END_SENTENCES

namespace detail {

template <class X>
const auto& shape_of(const X& x) {
  if constexpr (is_shape_v<X>)
    return x;
  else
    return x.shape();
}

/// Copies `first` if it has the `Axes`, and each of the `rest` is identical to it or has no axes.
template <class Axes, class First, class... Rest>
bool take_common([[maybe_unused]] Extents<Axes>& to, [[maybe_unused]] const Extents<First>& first,
                 [[maybe_unused]] const Extents<Rest>&... rest) {
  if constexpr (std::is_same_v<First, Axes>) {
    [[maybe_unused]] const auto agrees = [&](const auto& other) {
      if constexpr (std::is_same_v<decltype(other), const Extents<Axes>&>)
        return detail::identical(first, other);
      else
        return true;
    };
    if (!(agrees(rest) && ...)) return false;
    to = first;
  }
  return std::is_same_v<First, Axes>;
}

/// The shape `S` with the sizes and lengths of `from...`, which must agree.
template <class S, class... From>
S derive(const char* operation, const Extents<From>&... from) {
  S shape{Unset{}};
  if constexpr (sizeof...(From) > 0 && ((std::is_same_v<From, AxesOf<S>> || mp_empty<From>::value) && ...)) {
    if (detail::take_common<AxesOf<S>>(shape, from...)) return shape;
  }
  if constexpr (!std::is_same_v<mp_list<From...>, mp_list<AxesOf<S>>>) {
    detail::meet_into(operation, shape, from...);
    if constexpr (mp_any_of<AxesOf<S>, IsPacked>::value) check_packed_parts(detail::writer(operation, shape));
  }
  return shape;
}

}  // namespace detail
}  // namespace axial
