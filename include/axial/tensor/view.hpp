#pragma once

#include <axial/tensor/tensor.hpp>

namespace axial {
namespace detail {

/// `y = x` for a temporary view `y`. The elementwise operations define it.
template <class Y, class X>
struct Assignment;

/// Whether an axis of `S` is ragged over another of its axes.
template <class S>
inline constexpr bool has_lengths_v = false;
template <class... Axes>
inline constexpr bool has_lengths_v<Shape<Axes...>> = (!mp_empty<ParentsIn<mp_list<Axes...>, Axes>>::value || ...);

/// Marks the view that is made of a temporary tensor, and with which the elements die. A copy may outlive both.
struct Doomed {
  Doomed() = default;
  explicit Doomed(bool doomed) : value(doomed) {}
  Doomed(const Doomed& /*other*/) {}
  Doomed& operator=(const Doomed& /*other*/) {
    value = false;
    return *this;
  }
  ~Doomed() = default;

  bool value = false;
};

}  // namespace detail

AXIAL_BEGIN_SENTENCES

/// Strided elements of a buffer that it keeps alive. Like a pointer, copying it or assigning to a variable copies no
/// elements.
template <class T, class Space, class... Axes>
class View : public detail::Habits<View<T, Space, Axes...>> {
  using Element = std::remove_const_t<T>;
  using Owner = Tensor<Element, Space, Axes...>;
  using Strides = detail::Strides<sizeof...(Axes)>;
  static_assert(sizeof(detail::FirstError<detail::Holdable<Element, Space>, rules::WellFormed<Axes...>, int>) > 0);

  template <class X>
  static constexpr bool can_view =
      (detail::is_tensor_v<detail::Plain<X>> ||
       detail::is_view_v<detail::Plain<X>>)&&!detail::is_mismatch_v<detail::Plain<X>, View> &&
      !detail::is_excused_v<detail::Plain<X>, View> && (std::is_const_v<T> || detail::is_writable_v<X>);

 public:
  /// Views nothing, with every run-time size 0.
  View() : shape_(detail::Unset{}) {}

  /// Views all of a tensor or another view with the same axes.
  template <class X, std::enable_if_t<!std::is_same_v<detail::Plain<X>, View> && can_view<X>, int> = 0>
  View(X&& x)  // NOLINT(bugprone-forwarding-reference-overload): it excludes View
      : shape_(x.shape()), strides_(detail::strides_of(x)), storage_(detail::Access::storage(x)), data_(x.data()) {}

  View([[maybe_unused]] const Invalid& failed) : View() {
    if constexpr (detail::is_sketched_v<Space>) *this = Owner(failed);
  }

  template <class Other, std::enable_if_t<detail::is_excused_v<Other, View>, char> = 0>
  View(const Other& /*other*/) {}

  // As for `Tensor`.
  // clang-format off
  template <class From, class To = View, detail::if_refused<From, To, errors::NoConversion> = 0>
  View(const From& x) AXIAL_REFUSED(x, "axial: the types differ in their axes. Check how the value was made; new axes need a new variable.");
  template <class From, class To = View, detail::if_refused<From, To, errors::NotMerged> = 0>
  View(const From& x) AXIAL_REFUSED(x, "axial: the tensor has no such axis, but what may be its parts. If they are, join them with merge_as<Axis, Parts...>(x), outermost first; else name one of its axes.");
  template <class From, class To = View, detail::if_refused<From, To, errors::OrderDiffers> = 0>
  View(const From& x) AXIAL_REFUSED(x, "axial: the types differ in the order of their axes. Fix the declared type, or transpose<Axes...>() the value.");
  template <class From, class To = View, detail::if_refused<From, To, errors::ElementsDiffer> = 0>
  View(const From& x) AXIAL_REFUSED(x, "axial: the types differ in their elements or their space. Fix the declared type (ids are Labels<Axis, Axes...>), or use cast<T>(x) or to<Space>(x).");
  template <class From, class To = View, detail::if_refused<From, To, errors::IdsDiffer> = 0>
  View(const From& x) AXIAL_REFUSED(x, "axial: these ids are positions on another axis. Pass ids into the axis that is needed, such as a search's src_beams for Beam.");
  template <class From, class To = View, detail::if_refused<From, To, errors::NotEvaluated> = 0>
  View(const From& x) AXIAL_REFUSED(x, "axial: an expression has no elements yet. Run it with eval(expression).");
  template <class From, class To = View, detail::if_refused<From, To, errors::ReadOnly> = 0>
  View(const From& x) AXIAL_REFUSED(x, "axial: the target cannot be written to. Write to a tensor that is not const, or to a view of one; a merged view is always read-only.");
  // clang-format on

  // No moves: a view that had given its buffer away could dangle.
  View(const View&) = default;
  View& operator=(const View&) & = default;
  ~View() = default;

  /// A temporary view is written through, as by `assign`: `select(x, i) = y`.
  template <class X = Owner>
  AXIAL_RAISES View operator=(const X& x) && {  // NOLINT(misc-unconventional-assign-operator): a reference would dangle
    (void)sizeof(typename detail::Assignment<View, X>::Rule);
    detail::Assignment<View, X>::run("operator=", std::move(*this), x);
    return *this;
  }

  // clang-format off
  template <class Number, std::enable_if_t<detail::is_scalar_v<Number>, int> = 0>
  View& operator=(Number x) & AXIAL_REFUSED(x, "axial: = does not fill a named view. Write assign(view, value).");
  // clang-format on

  const Shape<Axes...>& shape() const AXIAL_BORROWS { return shape_; }

  /// The element at position 0 of every axis.
  T* data() const { return data_; }

  /// The distance between neighbours along each axis, in elements.
  const Strides& strides() const AXIAL_BORROWS { return strides_; }

  /// The span of a ragged view reads the view's own lengths, and must not outlive it. Any other needs only the
  /// elements.
  template <class S = Shape<Axes...>, std::enable_if_t<detail::has_lengths_v<S>, int> = 0>
  StridedSpan<T, Axes...> span() const AXIAL_BORROWS {
    return {Space{}, data_, shape_, strides_.data()};
  }
  template <class S = Shape<Axes...>, std::enable_if_t<!detail::has_lengths_v<S>, int> = 0>
  StridedSpan<T, Axes...> span() const {
    return {Space{}, data_, shape_, strides_.data()};
  }

  /// The element at one `Index` for each axis, in any order. The positions are not checked.
  template <class... Indices>
  AXIAL_RAISES T& operator()([[maybe_unused]] Indices... indices) const {
    using Rule = detail::ElementAccess<View, Indices...>;
    if constexpr (is_error_v<Rule>)
      return data_[sizeof(Rule)];
    else
      return span()(indices...);
  }

  /// The same, but throws `IndexError` for a position outside its axis or in the padding.
  template <class... Indices>
  AXIAL_RAISES T& at([[maybe_unused]] Indices... indices) const {
    using Rule = detail::ElementAccess<View, Indices...>;
    if constexpr (is_error_v<Rule>)
      return data_[sizeof(Rule)];
    else
      return detail::checked_element(*this, indices...);
  }

 private:
  friend struct detail::Access;

  View(detail::Unset, Shape<Axes...> shape, const Strides& strides, detail::Storage storage, T* data,
       bool is_doomed = false)
      : shape_(std::move(shape)), strides_(strides), storage_(std::move(storage)), data_(data), doomed_(is_doomed) {}

  Shape<Axes...> shape_{detail::Unset{}};
  Strides strides_{};
  detail::Storage storage_;
  T* data_ = nullptr;
  detail::Doomed doomed_;
};

AXIAL_END_SENTENCES

namespace detail {

template <class T, class Space, class... Axes>
struct Relayout<View<T, Space, Axes...>> : Relayout<Tensor<std::remove_const_t<T>, Space, Axes...>> {};

/// The strides of `x` for the axes of `S`, by name; 0 for those that it lacks.
template <class S, class X>
Strides<rank_v<S>> strides_for(const X& x) {
  const Strides<rank_v<X>> own = detail::strides_of(x);
  const int* places = Places<AxesOf<S>, AxesOf<X>>::value;
  Strides<rank_v<S>> strides{};
  for (int axis = 0; axis < rank_v<S>; ++axis) strides.data()[axis] = places[axis] < 0 ? 0 : own.data()[places[axis]];
  return strides;
}

/// The storage of the elements of `x` under a new `shape`.
template <class X, class S>
Storage share(const X& x, [[maybe_unused]] const S& shape) {
  if constexpr (is_traced_v<X>)
    return trace::record_view(trace::argument(x), trace::form_of<element_t<X>>(shape));
  else
    return Access::storage(x);
}

/// Whether nothing can read the elements of an `X&&` once the statement ends.
template <class X>
bool is_doomed([[maybe_unused]] const Plain<X>& x) {
  if constexpr (is_traced_v<Plain<X>>)
    return false;
  else if constexpr (is_tensor_v<X>)
    return Access::storage(x).is_sole_owner();
  else if constexpr (is_view_v<X>)
    return Access::is_doomed(x);
  else
    return false;
}

/// A view of the elements of `x`, from `offset` on.
template <class X, class S>
ViewLike<X, S> view_of(X&& x, S shape, const Strides<rank_v<S>>& strides, std::int64_t offset = 0) {
  auto* data = x.data() && detail::element_count(shape) > 0 && !is_traced_v<Plain<X>> ? x.data() + offset : x.data();
  const bool doomed = detail::is_doomed<X>(x);
  Storage storage = detail::share(x, shape);
  return Access::make<ViewLike<X, S>>(std::move(shape), strides, std::move(storage), data, doomed);
}

template <class X>
using ConstView = ViewOf<const element_t<X>, space_t<X>, shape_t<X>>;

/// A view that repeats `x` along the other axes of `shape`, with which it agrees.
template <class X, class S>
ViewOf<const element_t<X>, space_t<X>, S> repeated(const X& x, S shape) {
  return detail::view_of(x, std::move(shape), detail::strides_for<S>(x));
}

/// The elements of `x` in their present order under a new shape: a tensor for an expiring tensor, and else a view.
template <class X, class S>
auto reshaped(X&& x, S shape, [[maybe_unused]] const Strides<rank_v<S>>& strides) {
  if constexpr (is_expiring_v<X>) {
    Storage storage = detail::share(x, shape);
    auto out = Access::make<TensorLike<X, S>>(std::move(shape), std::move(storage), x.data());
    Access::release(x);
    return out;
  } else {
    return detail::view_of(std::forward<X>(x), std::move(shape), strides);
  }
}

/// Storage that keeps a caller's object alive.
Storage adopt(std::shared_ptr<const void> owner);

void check_wrapped(const void* data, std::size_t alignment, const Dims& dims);

}  // namespace detail

/// Views a caller's memory, with `strides` in elements. It must outlive the view, or be kept alive by `owner`.
template <class Space = Host, class T, class... Axes>
View<T, Space, Axes...> wrap(T* data, const Shape<Axes...>& shape,
                             const detail::Strides<rank_v<Shape<Axes...>>>& strides,
                             std::shared_ptr<const void> owner = nullptr) {
  detail::check_wrapped(data, alignof(T), detail::dims(shape));
  return detail::Access::make<View<T, Space, Axes...>>(shape, strides, detail::adopt(std::move(owner)), data);
}

/// The same for memory that is dense and row-major.
template <class Space = Host, class T, class... Axes>
View<T, Space, Axes...> wrap(T* data, const Shape<Axes...>& shape) {
  return axial::wrap<Space>(data, shape, detail::strides_of(shape));
}

template <class Space = Host, class T, class Owner, class... Axes>
View<T, Space, Axes...> wrap(T* data, const Shape<Axes...>& shape, std::shared_ptr<Owner> owner) {
  return axial::wrap<Space>(data, shape, detail::strides_of(shape), std::move(owner));
}

template <class Space = Host, class T, class... Rest>
Invalid wrap(T* /*data*/, const detail::InvalidShape& /*shape*/, const Rest&... /*rest*/) {
  return {};
}

}  // namespace axial
