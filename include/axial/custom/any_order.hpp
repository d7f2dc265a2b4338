// Parameter types that state their axes, and leave their order to the caller.
#pragma once

#include <axial/ops/math/update.hpp>
#include <axial/rules/signature.hpp>

namespace axial {

template <class T, class Space, class... Axes>
class AnyOrderOverload;
template <class T, class Space, class... Axes>
class AnyOrder;

namespace detail {

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a template
// clang-format off
/// Makes every operation take `Name` as the `View` that it is derived from.
#define AXIAL_LIKE_VIEW(Name) \
  template <class... Ts> struct Traits<Name<Ts...>> : Traits<View<Ts...>> {}; \
  template <class... Ts> struct ShapeOfImpl<Name<Ts...>> : ShapeOfImpl<View<Ts...>> {}; \
  template <class... Ts> struct UsableImpl<Name<Ts...>> : UsableImpl<View<Ts...>> {}; \
  template <class... Ts> struct ArrangementsImpl<Name<Ts...>> : ArrangementsImpl<View<Ts...>> {}; \
  template <class... Ts> struct Relayout<Name<Ts...>> : Relayout<View<Ts...>> {}; \
  template <class... Ts> struct trace::ArgumentsOf<Name<Ts...>> : trace::ArgumentsOf<View<Ts...>> {}; \
  template <class... Ts> inline constexpr bool is_operand_v<Name<Ts...>> = true; \
  template <class... Ts> inline constexpr bool is_view_v<Name<Ts...>> = true; \
  template <class... Ts> inline constexpr bool is_traced_v<Name<Ts...>> = is_traced_v<View<Ts...>>; \
  template <class... Ts> inline constexpr bool is_sketched_v<Name<Ts...>> = is_sketched_v<View<Ts...>>;
// clang-format on
// NOLINTEND(bugprone-macro-parentheses)
AXIAL_LIKE_VIEW(AnyOrderOverload)
AXIAL_LIKE_VIEW(AnyOrder)
#undef AXIAL_LIKE_VIEW

/// Checks that the view `To` can show an `X&&`, once the axes are put in order.
template <class X, class To>
struct BindingImpl {
  using From = Plain<X>;
  using Given = shape_t<From>;
  using Unalike = Diagnosis<Alike<To, From>>;
  using type =
      Diagnosis<FirstError<HasExactly<Given, AxesOf<To>>, Require<!is_case_of_v<Unalike, errors::IdsDiffer>, Unalike>,
                           Require<!is_error_v<Unalike>, errors::ElementsDiffer<From, To>>,
                           Require<!is_writable_v<To> || is_writable_v<X>, errors::ReadOnly<Given>>,
                           Require<!is_writable_v<To> || !is_expiring_v<X>, errors::WriteToTemporary<Given>>>>;
};

template <class X, class To>
using Binding = typename BindingImpl<X, To>::type;

/// Whether `X` is an operand, and one of the two types has given its error already.
template <class X, class To>
inline constexpr bool follows_error_v = is_operand_v<Plain<X>> &&
                                        (is_error_v<Plain<X>> || is_error_v<shape_t<To>> ||
                                         ((is_tensor_v<Plain<X>> || is_view_v<Plain<X>>)&&is_error_v<shape_t<X>>));

template <class X, class To>
inline constexpr bool binds_v = follows_error_v<X, To> || (is_operand_v<Plain<X>> && !is_error_v<Binding<X, To>>);

/// Whether `X` is an operand that does not bind.
template <class X, class To>
inline constexpr bool misbinds_v = is_operand_v<Plain<X>> && !binds_v<X, To>;

template <class X, class To, template <class...> class Error>
struct Misbound : std::enable_if<misbinds_v<X, To> && !is_sketched_v<To> && is_case_of_v<Binding<X, To>, Error>, int> {
};

/// Enables the constructor that says the sentence of `Error`.
template <class X, class To, template <class...> class Error>
using if_misbound = typename Misbound<X, To, Error>::type;

template <class To, class X>
To bound(X&& x) {
  const char* const operation = "AnyOrder";
  using S = shape_t<To>;
  if constexpr (std::is_same_v<Plain<X>, Invalid>) {
    return To(std::as_const(x));
  } else if constexpr (follows_error_v<X, To>) {
    return {};
  } else {
    if (is_writable_v<To> && detail::is_doomed<X>(x)) fail_on_lost_write(operation);
    if constexpr (std::is_same_v<shape_t<X>, S>) {
      return Access::make<To>(x.shape(), detail::strides_of(x), Access::storage(x), x.data());
    } else {
      const AsOne<X> one("transpose");
      S shape = detail::derive<S>(operation, x.shape());
      Storage storage = detail::share(x, shape);
      return Access::make<To>(std::move(shape), detail::strides_for<S>(x), std::move(storage), x.data());
    }
  }
}

}  // namespace detail

AXIAL_BEGIN_SENTENCES

/// `AnyOrder` for a function that is overloaded on its axes, elements or space. C++ counts a refusal as a conversion,
/// which would make such calls ambiguous. So this type refuses nothing, and a wrong call gets the compiler's message.
template <class T, class Space, class... Axes>
class AnyOrderOverload : public View<T, Space, Axes...> {
  using Base = View<T, Space, Axes...>;

 public:
  template <class X, std::enable_if_t<detail::binds_v<X, Base>, int> = 0>
  AnyOrderOverload(X&& x)  // NOLINT(bugprone-forwarding-reference-overload): it copies as the copy constructor does
      : Base(detail::bound<Base>(std::forward<X>(x))) {}

  AnyOrderOverload(const AnyOrderOverload&) = default;
  ~AnyOrderOverload() = default;

  /// As for any named view, it then shows other elements. Where a write may be meant, that does not compile.
  AXIAL_RAISES AnyOrderOverload& operator=(const AnyOrderOverload& other) & {
    (void)sizeof(detail::Require<std::is_const_v<T>, errors::ParameterAssigned<Shape<Axes...>>>);
    Base::operator=(static_cast<const Base&>(other));
    return *this;
  }
  template <class X, class U = T, std::enable_if_t<!std::is_const_v<U>, int> = 0>
  AXIAL_RAISES AnyOrderOverload& operator=(const X& /*x*/) & {
    (void)sizeof(detail::FirstError<X, errors::ParameterAssigned<Shape<Axes...>>>);
    return *this;
  }
};

/// A view that any tensor or view with exactly these axes converts to, in whatever order it has them. It copies no
/// element, and keeps them alive. If `T` is not const, it takes no temporary tensor, in which a write would be lost.
template <class T, class Space, class... Axes>
class AnyOrder : public View<T, Space, Axes...> {
  using Base = View<T, Space, Axes...>;

 public:
  template <class X, std::enable_if_t<detail::binds_v<X, Base>, int> = 0>
  AnyOrder(X&& x)  // NOLINT(bugprone-forwarding-reference-overload): it copies as the copy constructor does
      : Base(detail::bound<Base>(std::forward<X>(x))) {}

  /// In a `Sketch`, a wrong argument is a red node.
  template <class X, std::enable_if_t<detail::misbinds_v<X, Base> && detail::is_sketched_v<Space>, bool> = true>
  AnyOrder(X&& x)  // NOLINT(bugprone-forwarding-reference-overload): it excludes AnyOrder
      : Base(detail::reject<detail::Binding<X, Base>>(0, "AnyOrder", x)) {}

  // Type traits must see no conversion here, so each of these repeats the sentence of its error struct.
  // NOLINTBEGIN(bugprone-forwarding-reference-overload): they exclude AnyOrder
  // clang-format off
  template <class From, class To = Base, detail::if_misbound<From, To, errors::MissingAxis> = 0>
  AnyOrder(From&& x) AXIAL_REFUSED(x, "axial: the argument lacks an axis that the function needs. Check which tensor you meant; only if one of its axes means the same, rename<From, To>() that.");
  template <class From, class To = Base, detail::if_misbound<From, To, errors::ExtraAxis> = 0>
  AnyOrder(From&& x) AXIAL_REFUSED(x, "axial: the argument has an axis that the function does not take. Check which tensor you meant; if it is right, select() or reduce the axis away.");
  template <class From, class To = Base, detail::if_misbound<From, To, errors::NotMerged> = 0>
  AnyOrder(From&& x) AXIAL_REFUSED(x, "axial: the tensor has no such axis, but what may be its parts. If they are, join them with merge_as<Axis, Parts...>(x), outermost first; else name one of its axes.");
  template <class From, class To = Base, detail::if_misbound<From, To, errors::ShardAndWhole> = 0>
  AnyOrder(From&& x) AXIAL_REFUSED(x, "axial: a shard and its whole are different axes. Name the one that the tensor has; to make two tensors agree, cut one with dist::shard<Axis>(mesh, x), or join the other with dist::all_gather<Axis>(mesh, x).");
  template <class From, class To = Base, detail::if_misbound<From, To, errors::ElementsDiffer> = 0>
  AnyOrder(From&& x) AXIAL_REFUSED(x, "axial: the types differ in their elements or their space. Fix the declared type (ids are Labels<Axis, Axes...>), or use cast<T>(x) or to<Space>(x).");
  template <class From, class To = Base, detail::if_misbound<From, To, errors::IdsDiffer> = 0>
  AnyOrder(From&& x) AXIAL_REFUSED(x, "axial: these ids are positions on another axis. Pass ids into the axis that is needed, such as a search's src_beams for Beam.");
  template <class From, class To = Base, detail::if_misbound<From, To, errors::NotEvaluated> = 0>
  AnyOrder(From&& x) AXIAL_REFUSED(x, "axial: an expression has no elements yet. Run it with eval(expression).");
  template <class From, class To = Base, detail::if_misbound<From, To, errors::ReadOnly> = 0>
  AnyOrder(From&& x) AXIAL_REFUSED(x, "axial: the target cannot be written to. Write to a tensor that is not const, or to a view of one; a merged view is always read-only.");
  template <class From, class To = Base, detail::if_misbound<From, To, errors::WriteToTemporary> = 0>
  AnyOrder(From&& x) AXIAL_REFUSED(x, "axial: the target is a temporary copy, so the write would be lost. Keep it in a variable, or write to a view of the original, such as select() or slice(); for ids, use scatter().");
  // clang-format on
  // NOLINTEND(bugprone-forwarding-reference-overload)

  AnyOrder(const AnyOrder&) = default;
  ~AnyOrder() = default;

  /// As for any named view, it then shows other elements. Where a write may be meant, that does not compile.
  AXIAL_RAISES AnyOrder& operator=(const AnyOrder& other) & {
    (void)sizeof(detail::Require<std::is_const_v<T>, errors::ParameterAssigned<Shape<Axes...>>>);
    Base::operator=(static_cast<const Base&>(other));
    return *this;
  }
  template <class X, class U = T, std::enable_if_t<!std::is_const_v<U>, int> = 0>
  AXIAL_RAISES AnyOrder& operator=(const X& /*x*/) & {
    (void)sizeof(detail::FirstError<X, errors::ParameterAssigned<Shape<Axes...>>>);
    return *this;
  }
};

AXIAL_END_SENTENCES

}  // namespace axial
