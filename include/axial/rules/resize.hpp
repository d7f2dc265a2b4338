// Rules that give an axis another size.
#pragma once

#include <axial/rules/insert.hpp>
#include <axial/rules/slice.hpp>

namespace axial::detail {

template <class A, int Mul, int Add>
struct AffineImpl {
  using type = mp_if_c<Mul == 1 && Add == 0, A, Affine<A, Mul, Add>>;
};
template <class A, int InnerMul, int InnerAdd, int Mul, int Add>
struct AffineImpl<Affine<A, InnerMul, InnerAdd>, Mul, Add> {
  using Inner = Affine<A, InnerMul, InnerAdd>;
  static constexpr int mul = Mul * InnerMul;
  static constexpr int add = Mul * InnerAdd + Add;
  // The two differ only where the inner size stops at 0, and the outer one does not stay there.
  static constexpr bool folds =
      is_static_v<A> ? affine_size(static_size_v<Inner>, Mul, Add) == affine_size(static_size_v<A>, mul, add)
                     : (InnerMul >= 0 && InnerAdd >= 0) || Mul == 0 || (Mul > 0 && Add <= 0);
  using type = mp_if_c<folds, typename AffineImpl<A, mul, add>::type, Affine<Inner, Mul, Add>>;
};

template <class S, class A, class To>
struct ResizeImpl {
  using Replaced = mp_replace<AxesOf<S>, A, To>;
  /// The axes along which the positions that are taken may differ.
  using Over = Within<mp_remove<AxesOf<S>, A>, mp_append<ParentsIn<AxesOf<S>, A>, ParentsIn<Replaced, To>>>;
  /// Checks that a size which the entries decide is the same on all ranks.
  using Counted = Unsharded<S, Without<Over, ParentsIn<Replaced, To>>>;
  using type = FirstError<rules::Replace<S, A, To>, NotPacked<S, A>, NotPacked<S, To>,
                          rules::Gather<S, A, ToShape<mp_push_back<Over, To>>>, ToShape<Replaced>>;
};

template <class S, class A>
using Resizable = FirstError<Present<S, A>, Require<!is_static_v<A>, errors::StaticAxisResized<A, S>>>;

template <class A, int Least, int... Amounts>
using AtLeast = Require<((Amounts >= Least) && ...), errors::BadAmount<A, mp_int<Amounts>...>>;

}  // namespace axial::detail

namespace axial::rules {

/// The axis of size `max(0, Mul * size(A) + Add)`: `A` itself for 1 and 0, and a single `Affine` where that keeps
/// every size.
template <class A, int Mul, int Add>
using AffineOf = typename detail::AffineImpl<A, Mul, Add>::type;

/// `S` with `To` in the place of `A`, where each sequence of `To` is made of entries of `A`.
template <class S, class A, class To>
using Resize = typename detail::ResizeImpl<S, A, To>::type;

/// The same, where the size of `To` is known only at run time.
template <class S, class A, class To = A>
using ResizeAtRunTime = detail::FirstError<Resize<S, A, To>, detail::Resizable<Resize<S, A, To>, To>,
                                           typename detail::ResizeImpl<S, A, To>::Counted, Resize<S, A, To>>;

template <class S, class A, int Before, int After>
using Pad = detail::FirstError<detail::Present<S, A>, detail::AtLeast<A, 0, Before, After>, detail::Childless<S, A>,
                               Resize<S, A, AffineOf<A, 1, Before + After>>>;

template <class S, class A, int Before, int After>
using Crop = detail::FirstError<detail::Present<S, A>, detail::AtLeast<A, 0, Before, After>, detail::Childless<S, A>,
                                Resize<S, A, AffineOf<A, 1, -Before - After>>>;

template <class S, class A, int Repeats>
using Tile =
    detail::FirstError<detail::Present<S, A>, detail::AtLeast<A, 0, Repeats>, Resize<S, A, AffineOf<A, Repeats, 0>>>;

/// `S` with every `Step`th position of a part of the static axis `A`.
template <class S, class A, int Begin, int End, int Step>
using StridedSlice =
    detail::FirstError<StaticSlice<S, A, Begin, End>, detail::AtLeast<A, 1, Step>,
                       SliceAs<S, A,
                               detail::mp_if_c<(Step > 1), Windowed<Sliced<A, Begin, End>, 1, (Step > 1 ? Step : 1)>,
                                               Sliced<A, Begin, End>>>>;

/// `S` with `To` for the largest entries along `A`.
template <class S, class A, class To>
using TopK = detail::FirstError<detail::Present<S, A>, detail::Childless<S, A>, SliceAs<S, A, To>, Resize<S, A, To>>;

}  // namespace axial::rules
