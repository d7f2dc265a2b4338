// Shapes that are made from the shapes of other things.
#pragma once

#include <axial/rules/insert.hpp>
#include <axial/shape/shape.hpp>

namespace axial {
namespace detail {

/// The shape `Rule` with the sizes and lengths of `xs...`. The caller takes `sizeof(Rule)`.
template <class Rule, class... Xs>
auto template_of([[maybe_unused]] const char* operation, [[maybe_unused]] const Xs&... xs) {
  if constexpr (is_error_v<Rule>)
    return InvalidShape{};
  else
    return detail::derive<Rule>(operation, detail::shape_of(xs)...);
}

/// `Rule`, if `Parts...` give the size of its axis `New`.
template <class Rule, class New, class... Parts>
using Completed = FirstError<Rule, rules::Construct<Rule, ToShape<mp_remove<AxesOf<Rule>, New>>, Parts...>>;

/// The shape `Rule`, with `parts...` for the axis `New`, and the other axes from `x`.
template <class Rule, class New, class X, class... Parts>
auto completed([[maybe_unused]] const X& x, [[maybe_unused]] const Parts&... parts) {
  if constexpr (is_error_v<Rule>)
    return InvalidShape{};
  else
    return Rule{ToShape<mp_remove<AxesOf<Rule>, New>>{detail::shape_of(x)}, parts...};
}

}  // namespace detail

/// The shape of `x`.
template <class X, detail::if_shaped<X> = 0>
auto copy_template(const X& x) {
  (void)sizeof(shape_t<X>);
  return detail::template_of<shape_t<X>>("copy_template", x);
}

/// The shape without `Axes...`. An axis that loses a parent keeps its longest length.
template <class... Axes, class X, detail::if_shaped<X> = 0>
auto copy_template_excluding_axis(const X& x) {
  using Rule = rules::Exclude<shape_t<X>, Axes...>;
  (void)sizeof(detail::Diagnosis<Rule>);
  return detail::template_of<Rule>("copy_template_excluding_axis", x);
}

/// The shape without its spatial axis number `I`, which counts from the end if it is negative.
template <int I, class X, detail::if_shaped<X> = 0>
auto copy_template_excluding_spatial_dim(const X& x) {
  using Rule = rules::Exclude<shape_t<X>, Nth<Spatial, I>>;
  (void)sizeof(detail::Diagnosis<Rule>);
  return detail::template_of<Rule>("copy_template_excluding_spatial_dim", x);
}

/// The shape without its axis with the time role.
template <class X, detail::if_shaped<X> = 0>
auto copy_template_excluding_time_dim(const X& x) {
  using Rule = rules::ExcludeRole<shape_t<X>, TimeRole>;
  (void)sizeof(detail::Diagnosis<Rule>);
  return detail::template_of<Rule>("copy_template_excluding_time_dim", x);
}

/// The shape with the time axis `A` at `Position`. `parts...` give its size, as for a `Shape`.
template <int Position = 0, class A = Time, class X, class... Parts, detail::if_shaped<X> = 0>
auto copy_template_adding_time_dim(const X& x, const Parts&... parts) {
  using Rule = detail::FirstError<shape_t<X>, detail::OfRole<A, TimeRole>,
                                  detail::Completed<rules::Insert<shape_t<X>, A, Position>, A, Parts...>>;
  (void)sizeof(detail::Diagnosis<Rule>);
  return detail::completed<Rule, A>(x, parts...);
}

/// The shape with `To` in the place of `A`. `parts...` give its size, as for a `Shape`.
template <class A, class To = A, class X, class... Parts, detail::if_shaped<X> = 0>
auto copy_template_replace_dim(const X& x, const Parts&... parts) {
  using Result = detail::Completed<detail::Substituted<shape_t<X>, A, To>, To, Parts...>;
  using Rule = detail::FirstError<Result, detail::Childless<shape_t<X>, A>, Result>;
  (void)sizeof(detail::Diagnosis<Rule>);
  return detail::completed<Rule, To>(x, parts...);
}

/// The shape to which all sources are compatible: the first of the highest rank, and then each missing axis, in order,
/// at its default place. Throws `ShapeError` if they disagree.
template <class X, class... Others, detail::if_shaped<X> = 0>
auto get_common_data(const X& x, const Others&... others) {
  using Rule = rules::CommonData<shape_t<X>, shape_t<Others>...>;
  (void)sizeof(detail::Diagnosis<Rule>);
  return detail::template_of<Rule>("get_common_data", x, others...);
}

/// The shape with `Broadcast<A>` for each axis but `Kept...`, which are by default the features.
template <class... Kept, class X, detail::if_shaped<X> = 0>
auto get_bc_shape(const X& x) {
  using Rule = rules::BroadcastShape<shape_t<X>, Kept...>;
  (void)sizeof(detail::Diagnosis<Rule>);
  return detail::template_of<Rule>("get_bc_shape", x);
}

/// The shape with `Broadcast<A>` for each axis that is no feature.
template <class X, detail::if_shaped<X> = 0>
auto get_bc_spatial_batch_shape(const X& x) {
  return axial::get_bc_shape(x);
}

}  // namespace axial
