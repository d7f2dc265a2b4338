// Axes made from other axes. Each takes its kind and role from its parts.
#pragma once

#include <axial/axis/axis.hpp>
#include <cstdint>

namespace axial {

/// How a window treats the ends of its axis: not at all, so that the size is `ceil(size / stride)`, or explicitly.
struct ValidPadding {};
struct SamePadding {};
template <int Before, int After>
struct Padding {};
/// `Padding`, and a last window that reaches past it, if that takes in more and starts before the sequence's end. This
/// is PyTorch's `ceil_mode`.
template <int Before, int After>
struct CeilPadding {};

namespace detail {

template <class First, class... Rest>
struct AgreedRole {
  using type = mp_if<mp_same<RoleOf<First>, RoleOf<Rest>...>, RoleOf<First>, NoRole>;
};

/// Static with `Size` when all parts are; else ragged over all their parents when one is ragged; else dynamic.
template <std::int64_t Size, class... Parts>
struct DerivedKind {
  static constexpr bool all_static = (is_static_v<Parts> && ...);
  using type = mp_cond<mp_bool<all_static>, Static<(all_static ? Size : 0)>,                                    //
                       mp_any<IsRagged<Parts>...>, mp_rename<mp_set_union<DeclaredParents<Parts>...>, Ragged>,  //
                       mp_true, Dynamic>;
};

constexpr std::int64_t affine_size(std::int64_t size, std::int64_t mul, std::int64_t add) {
  return mul * size + add > 0 ? mul * size + add : 0;
}

constexpr std::int64_t windowed_size(std::int64_t size, std::int64_t reach, std::int64_t stride, ValidPadding) {
  return size < reach ? 0 : (size - reach) / stride + 1;
}
constexpr std::int64_t windowed_size(std::int64_t size, std::int64_t /*reach*/, std::int64_t stride, SamePadding) {
  return (size + stride - 1) / stride;
}
template <int Before, int After>
constexpr std::int64_t windowed_size(std::int64_t size, std::int64_t reach, std::int64_t stride,
                                     Padding<Before, After>) {
  return windowed_size(size + Before + After, reach, stride, ValidPadding{});
}

/// The plain padding that gives the windows of a `CeilPadding`, at any length. With `stride - 1` more the count rounds
/// up, and with less than `reach` no window lies wholly in it.
constexpr std::int64_t ceil_margin(std::int64_t after, std::int64_t reach, std::int64_t stride) {
  return after + stride < reach ? after + stride - 1 : reach - 1;
}
template <int Before, int After>
constexpr std::int64_t windowed_size(std::int64_t size, std::int64_t reach, std::int64_t stride,
                                     CeilPadding<Before, After>) {
  return windowed_size(size + Before + ceil_margin(After, reach, stride), reach, stride, ValidPadding{});
}

}  // namespace detail

/// An independent axis of `A`'s kind, static size and parents: the keys of self-attention, a square weight.
template <class A>
struct Prime : detail::KindOf<A>, detail::RoleOf<A> {};

/// A size-1 stand-in for `A`: the only axis that stretches, and only to `A`.
template <class A>
struct Broadcast : Static<1>, detail::RoleOf<A> {};

/// The product of `Parts...`, the first outermost.
template <class... Parts>
struct Merged : detail::DerivedKind<(std::int64_t{1} * ... * static_size_v<Parts>), Parts...>::type,
                detail::AgreedRole<Parts...>::type {};

/// The sum of `Parts...`, in that order.
template <class... Parts>
struct Concat : detail::DerivedKind<(std::int64_t{0} + ... + static_size_v<Parts>), Parts...>::type,
                detail::AgreedRole<Parts...>::type {};

/// The positions from `Begin` up to `End` of the static axis `A`.
template <class A, int Begin, int End>
struct Sliced : Static<End - Begin>, detail::RoleOf<A> {};

/// An axis of size `max(0, Mul * size(A) + Add)`.
template <class A, int Mul, int Add>
struct Affine : detail::DerivedKind<detail::affine_size(static_size_v<A>, Mul, Add), A>::type, detail::RoleOf<A> {};

/// The positions that a window takes as it slides over `A`.
template <class A, int Kernel, int Stride = 1, class Pad = ValidPadding, int Dilation = 1>
struct Windowed
    : detail::DerivedKind<
          detail::windowed_size(static_size_v<A>, std::int64_t{Kernel - 1} * Dilation + 1, Stride, Pad{}), A>::type,
      detail::RoleOf<A> {};

/// No axis, but a window over `A` whose positions are the static axis `Taps`, as in the weight of a convolution.
template <class A, class Taps, int Stride = 1, class Pad = ValidPadding, int Dilation = 1>
struct Sliding {
  /// The axis that takes the place of `A`.
  using Out = Windowed<A, static_size_v<Taps>, Stride, Pad, Dilation>;
};

/// A window that cannot change a size or a length, so `A` keeps its name. It has the values of a `Sliding` window with
/// a stride of 1 and `SamePadding`.
template <class A, class Taps, int Dilation = 1>
struct SlidingSame {
  using Out = A;
};

/// The same with all padding before the sequence: each window ends at its own position, and sees nothing later.
template <class A, class Taps, int Dilation = 1>
struct SlidingCausal {
  using Out = A;
};

/// The valid entries of `Inner`, one sequence after another. It remembers their lengths, and stands in for both
/// of its parts as the parent of other ragged axes.
template <class Outer, class Inner>
struct Packed : Dynamic, BatchRole {};

namespace detail {

template <class A>
struct UnbroadcastImpl {
  using type = A;
};
template <class A>
struct UnbroadcastImpl<Broadcast<A>> {
  using type = A;
};

/// The axis that `A` stands for.
template <class A>
using Unbroadcast = typename UnbroadcastImpl<A>::type;

template <class A>
using IsPrime = mp_similar<Unbroadcast<A>, Prime<void>>;
template <class A>
using IsPacked = mp_similar<A, Packed<void, void>>;

template <class A, class Parent>
struct ActsAsParent : std::is_same<A, Parent> {};
template <class Outer, class Inner, class Parent>
struct ActsAsParent<Packed<Outer, Inner>, Parent>
    : mp_or<mp_contains<mp_list<Packed<Outer, Inner>, Outer, Inner>, Parent>, ActsAsParent<Outer, Parent>> {};

template <class Axes, class Parents>
struct ParentsInImpl;
template <class Axes, class... Parents>
struct ParentsInImpl<Axes, mp_list<Parents...>> {
  using type = mp_set_union<mp_list<>, mp_copy_if_q<Axes, mp_bind_back<ActsAsParent, Parents>>...>;
};

/// The axes of the list `Axes` over which the lengths of `A` vary, in the order of its declared parents.
template <class Axes, class A>
using ParentsIn = typename ParentsInImpl<Axes, DeclaredParents<A>>::type;

}  // namespace detail
}  // namespace axial
