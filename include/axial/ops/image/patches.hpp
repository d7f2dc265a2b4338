// What all operations on windows share. The windows of a tensor are a view of it, or of a copy with margins, whose
// entries overlap. So a convolution is a product, and a pool a reduction.
#pragma once

#include <axial/ops/math/reduce.hpp>
#include <axial/rules/window.hpp>

namespace axial::detail {

/// Each size and length `n` of `axis` becomes `max(0, n * mul + add) / divisor`.
struct Scaling {
  int axis;
  std::int64_t mul;
  std::int64_t add;
  std::int64_t divisor;
};

constexpr Scaling window_count(int axis, const Slide& slide) {
  return {axis, 1, slide.before + slide.after - slide.reach() + slide.stride, slide.stride};
}

/// The scaled axes are no parents.
void scale_dims(const DimsWriter& to, const Source& from, std::initializer_list<Scaling> scalings);

/// The shape `S`, in which the axes of `from` have the names in the list `Names`.
template <class S, class Names, class From>
S scaled_shape(const char* operation, const From& from, std::initializer_list<Scaling> scalings) {
  S shape{Unset{}};
  scale_dims(detail::writer(operation, shape), {detail::dims(from), Places<Names, AxesOf<S>>::value}, scalings);
  return shape;
}

/// `A` at another size.
template <class A>
struct Extended : mp_if<IsRagged<A>, KindOf<A>, Dynamic> {};

/// The entries to add at both ends of each sequence along `A`.
template <class A>
struct Margins {
  std::int64_t before;
  std::int64_t after;
};

template <class W>
constexpr Margins<typename WindowOf<W>::Axis> margins_of() {
  return {WindowOf<W>::slide.before, WindowOf<W>::slide.after};
}

/// A view with the shape of `x` that starts in the margins, and may be read up to their ends. It is stored in the order
/// of the list `Order`.
template <class Order, class X, class... As>
ConstView<X> framed(const char* operation, const X& x, element_t<X> filler, Margins<As>... margins) {
  using Names = Renamed<AxesOf<X>, mp_list<As...>, mp_list<Extended<As>...>>;
  using S = ToShape<Renamed<Order, mp_list<As...>, mp_list<Extended<As>...>>>;
  const bool has_margins = ((margins.before + margins.after > 0) || ...);
  if (std::is_same_v<Order, AxesOf<X>> && !has_margins) return x;
  const auto buffer = detail::uninitialized<element_t<X>, space_t<X>>(
      operation, detail::scaled_shape<S, Names>(operation, x.shape(),
                                                {{axis_position_v<X, As>, 1, margins.before + margins.after, 1}...}));
  if (has_margins) detail::copy_over(operation, buffer.shape(), buffer, Scalar<element_t<X>>{filler});
  const auto strides = detail::strides_for<ToShape<Names>>(buffer);
  const std::int64_t first = ((margins.before * strides[axis_position_v<X, As>]) + ...);
  detail::copy_over(operation, x.shape(), detail::view_of(buffer, x.shape(), strides, first), x);
  return detail::view_of(buffer, x.shape(), strides);
}

/// The windows of a `frame`, which starts in its margins. Its axes are called `Names` there.
template <class Names, class X, class... Ws>
auto windows_in(const char* operation, const X& frame, mp_list<Ws...> /*windows*/) {
  using Plan = WindowsImpl<ToShape<Names>, mp_list<Ws...>>;
  using S = typename Plan::type;
  Strides<rank_v<S>> strides{};
  for (int axis = 0; axis < rank_v<X>; ++axis)
    strides.data()[Places<typename Plan::Outs, AxesOf<S>>::value[axis]] = frame.strides().data()[axis];
  const auto slide = [&](int place, const Slide& numbers) {
    strides.data()[place + 1] = strides.data()[place] * numbers.dilation;
    strides.data()[place] *= numbers.stride;
  };
  (slide(axis_position_v<S, typename WindowOf<Ws>::Out>, WindowOf<Ws>::slide), ...);
  return detail::view_of(frame,
                         detail::scaled_shape<S, typename Plan::Outs>(
                             operation, frame.shape(),
                             {window_count(axis_position_v<X, typename WindowOf<Ws>::Axis>, WindowOf<Ws>::slide)...}),
                         strides);
}

/// The windows of `x`, with `filler` past the ends of its sequences.
template <class Order, class Names, class X, class... Ws>
auto patches_of(const char* operation, const X& x, element_t<X> filler, mp_list<Ws...> windows) {
  return detail::windows_in<Names>(operation, detail::framed<Order>(operation, x, filler, detail::margins_of<Ws>()...),
                                   windows);
}

/// The offset of each position of the `count` axes at `places`, row-major.
std::vector<std::int64_t> offsets_along(const Dims& dims, const std::int64_t* strides, const int* places, int count);

/// Calls `visit` with views of `a` and `b` at each position of the list of static axes `Taps`.
template <class Taps, class A, class B, class Visit>
void for_each_tap(const char* operation, const A& a, const B& b, Visit visit) {
  const auto offsets = [](const auto& x) {
    return offsets_along(detail::dims(x.shape()), detail::strides_of(x).data(),
                         Places<Taps, AxesOf<decltype(x)>>::value, mp_size<Taps>::value);
  };
  const auto shape_without = [&](const auto& x) {
    return detail::derive<ToShape<Without<AxesOf<decltype(x)>, Taps>>>(operation, x.shape());
  };
  const auto at = [](const auto& x, const auto& shape, std::int64_t offset) {
    return detail::view_of(x, shape, detail::strides_for<Plain<decltype(shape)>>(x), offset);
  };
  const auto a_shape = shape_without(a);
  const auto b_shape = shape_without(b);
  const std::vector<std::int64_t> a_offsets = offsets(a);
  const std::vector<std::int64_t> b_offsets = offsets(b);
  for (std::size_t i = 0; i < a_offsets.size(); ++i) visit(at(a, a_shape, a_offsets[i]), at(b, b_shape, b_offsets[i]));
}

}  // namespace axial::detail
