// Rules for windows that slide over axes.
#pragma once

#include <axial/rules/contract.hpp>
#include <axial/rules/resize.hpp>

namespace axial::detail {

/// The numbers of a window.
struct Slide {
  std::int64_t kernel;
  std::int64_t stride;
  std::int64_t dilation;
  std::int64_t before;
  std::int64_t after;
  /// The end of `after` that only rounding up added. It is no padding, so no mean counts it.
  std::int64_t overhang = 0;

  constexpr std::int64_t reach() const { return (kernel - 1) * dilation + 1; }
};

/// A kernel size of 0 stands for a type that is no padding.
template <class Pad>
constexpr Slide with_padding(Slide /*slide*/, const Pad* /*pad*/) {
  return {};
}
constexpr Slide with_padding(Slide slide, const ValidPadding* /*pad*/) { return slide; }
// Neither amount depends on the size, so a sequence has the same windows in any batch.
constexpr Slide with_padding(Slide slide, const SamePadding* /*pad*/) {
  return {slide.kernel, slide.stride, slide.dilation, (slide.reach() - 1) / 2, slide.reach() / 2};
}
template <int Before, int After>
constexpr Slide with_padding(Slide slide, const Padding<Before, After>* /*pad*/) {
  return {slide.kernel, slide.stride, slide.dilation, Before, After};
}
template <int Before, int After>
constexpr Slide with_padding(Slide slide, const CeilPadding<Before, After>* /*pad*/) {
  if (After < 0) return {};
  const std::int64_t after = ceil_margin(After, slide.reach(), slide.stride);
  return {slide.kernel, slide.stride, slide.dilation, Before, after, after > After ? after - After : 0};
}

template <class Pad>
inline constexpr bool rounds_up_v = false;
template <int Before, int After>
inline constexpr bool rounds_up_v<CeilPadding<Before, After>> = true;

template <class W>
struct WindowOf {
  using Axis = W;
  using Taps = W;
  using Out = W;
  using Transposed = W;
  using Check = errors::NotAWindow<W>;
  using CheckTransposed = Check;
};

template <class A, class Positions, int Stride, class Pad, int Dilation>
struct WindowOf<Sliding<A, Positions, Stride, Pad, Dilation>> {
  using Given = Sliding<A, Positions, Stride, Pad, Dilation>;
  using Axis = A;
  using Taps = Positions;
  static constexpr Slide slide =
      detail::with_padding({static_size_v<Taps>, Stride, Dilation, 0, 0}, static_cast<const Pad*>(nullptr));
  static constexpr bool is_sound = slide.kernel > 0 && Stride > 0 && Dilation > 0 && slide.before >= 0;
  /// What a transposed convolution adds to the size times the stride.
  static constexpr int added =
      std::is_same_v<Pad, SamePadding> ? 0 : static_cast<int>(slide.reach() - Stride - slide.before - slide.after);

  using Out = mp_if_c<is_sound, typename Given::Out, A>;
  using Transposed = rules::AffineOf<A, Stride, added>;
  using Check = Require<is_sound && slide.after >= 0, errors::BadWindow<Given>>;
  using CheckTransposed = Require<is_sound && !rounds_up_v<Pad>, errors::BadWindow<Given>>;
};

/// The window `Given`, which has a stride of 1 and pads `A` by just what its reach would take off.
template <class Given, class A, class Positions, int Dilation, bool IsCausal>
struct KeepingWindow {
  using Axis = A;
  using Taps = Positions;
  static constexpr std::int64_t margin = std::int64_t{static_size_v<Taps> - 1} * Dilation;
  static constexpr std::int64_t before = IsCausal ? margin : margin / 2;
  static constexpr Slide slide{static_size_v<Taps>, 1, Dilation, before, margin - before};
  static constexpr int added = 0;

  using Out = A;
  using Transposed = A;
  using Check = Require<(slide.kernel > 0 && Dilation > 0), errors::BadWindow<Given>>;
  using CheckTransposed = Check;
};

template <class A, class Taps, int Dilation>
struct WindowOf<SlidingSame<A, Taps, Dilation>>
    : KeepingWindow<SlidingSame<A, Taps, Dilation>, A, Taps, Dilation, false> {};
template <class A, class Taps, int Dilation>
struct WindowOf<SlidingCausal<A, Taps, Dilation>>
    : KeepingWindow<SlidingCausal<A, Taps, Dilation>, A, Taps, Dilation, true> {};

/// The positions within a window whose caller names none.
template <class A, int Kernel>
struct TapsOver : Static<Kernel> {};

template <class W>
struct SlidingOfImpl {
  using type = W;
};
template <class A, int Kernel, int Stride, class Pad, int Dilation>
struct SlidingOfImpl<Windowed<A, Kernel, Stride, Pad, Dilation>> {
  using type = Sliding<A, TapsOver<A, Kernel>, Stride, Pad, Dilation>;
};

/// The window that has the axis `W` as its result.
template <class W>
using SlidingOf = typename SlidingOfImpl<W>::type;

template <class W>
using IsPlainAxis = std::is_same<typename WindowOf<W>::Axis, W>;

template <class Olds, class News>
struct RenameTo {
  template <class A>
  using fn = mp_at<mp_push_back<News, A>, mp_find<Olds, A>>;
};

/// `List` with the elements of the list `News` for those of the list `Olds`.
template <class List, class Olds, class News>
using Renamed = mp_transform_q<RenameTo<Olds, News>, List>;

template <class S, class Windows>
struct WindowsImpl;
template <class S, class... Ws>
struct WindowsImpl<S, mp_list<Ws...>> {
  using Slid = mp_list<typename WindowOf<Ws>::Axis...>;
  using Taps = mp_list<typename WindowOf<Ws>::Taps...>;
  using Outs = Renamed<AxesOf<S>, Slid, mp_list<typename WindowOf<Ws>::Out...>>;
  using Spread = Renamed<AxesOf<S>, Slid, mp_list<typename WindowOf<Ws>::Transposed...>>;
  using Slides = FirstError<AllPresent<S, Slid>, Childless<S, typename WindowOf<Ws>::Axis>...,
                            NotPacked<S, typename WindowOf<Ws>::Axis>...>;
  using Named = Require<(sizeof...(Ws) > 0), errors::NotAWindow<S>>;
  using Check = FirstError<S, Named, typename WindowOf<Ws>::Check..., Slides>;
  using CheckTransposed = FirstError<S, Named, typename WindowOf<Ws>::CheckTransposed..., Slides>;
  /// Each axis of the taps follows that of its window.
  using WithTaps =
      mp_apply<mp_append, Renamed<mp_transform<mp_list, AxesOf<S>>, mp_transform<mp_list, Slid>,
                                  mp_list<mp_list<typename WindowOf<Ws>::Out, typename WindowOf<Ws>::Taps>...>>>;
  using type = FirstError<Check, MakeShape<WithTaps>>;
};

template <class S, class Weight, class... Named>
struct ConvImpl {
  using Windows = mp_remove_if<mp_list<Named...>, IsPlainAxis>;
  using Summed = Selected<AxesOf<S>, mp_eval_if_not<IsPlainAxis<Named>, Except<AllAxes>, mp_identity_t, Named>...>;
  template <class A>
  using Input = mp_if_c<has_axis_v<Weight, Prime<A>> && !has_axis_v<S, Prime<A>>, Prime<A>, A>;
  using Inputs = mp_transform<Input, Summed>;
  /// `S` under the weight's names for the summed axes.
  using Operand = ToShape<Renamed<AxesOf<S>, Summed, Inputs>>;
  using Plan = WindowsImpl<Operand, Windows>;
  using Added = Without<Union<AxesOf<Operand>, AxesOf<Weight>>,
                        mp_append<mp_transform_q<StretchTo<AxesOf<Weight>>, AxesOf<Operand>>, typename Plan::Taps>>;

  /// The list `Axes` with the weight's own axes in the place of the first summed one, or else last.
  template <class Axes, class Kept = mp_transform_q<StretchTo<AxesOf<Weight>>, Axes>>
  using Result = mp_if<mp_empty<Inputs>, mp_append<Kept, Added>,
                       Without<Splice<Kept, FrontOr<Within<Kept, Inputs>>, Added>, Inputs>>;

  template <class A>
  using IsChildless = Childless<S, A>;
  using Operands = FirstError<AllPresent<S, Summed>, AllPresent<Weight, mp_append<Inputs, typename Plan::Taps>>,
                              mp_apply<FirstError, mp_push_back<mp_transform<IsChildless, Summed>, Ok>>,
                              NoneOf<Within<typename Plan::Slid, AxesOf<Weight>>, errors::DuplicateAxis, Weight>,
                              Comparable<Operand, Weight>>;
  using Whole = WindowsImpl<S, Windows>;
  using type = FirstError<S, Weight, typename Whole::type, Operands, MakeShape<Result<typename Plan::Outs>>>;
  /// The products of each input position, before they are added up where the windows overlap.
  using Products = MakeShape<mp_append<Without<Result<AxesOf<Operand>>, Added>, typename Plan::Taps, Added>>;
  using Transposed = FirstError<S, Weight, typename Whole::CheckTransposed, Operands, Products,
                                MakeShape<Result<typename Plan::Spread>>>;
};

}  // namespace axial::detail

namespace axial::rules {

/// `S` with the positions and then the taps of each `Sliding` window in the place of its axis.
template <class S, class... Windows>
using WindowedNd = typename detail::WindowsImpl<S, detail::mp_list<Windows...>>::type;

/// `S` with each `Windowed<A, ...>` in the place of its `A`.
template <class S, class... Windows>
using Pool = detail::FirstError<
    WindowedNd<S, detail::SlidingOf<Windows>...>,
    detail::ToShape<typename detail::WindowsImpl<S, detail::mp_list<detail::SlidingOf<Windows>...>>::Outs>>;

/// `S` with the `Out` axis of each window among `Named...`, and the new axes of `Weight` for the others.
template <class S, class Weight, class... Named>
using Conv = typename detail::ConvImpl<S, Weight, Named...>::type;

/// The same with the `Affine` axes that those windows would have come from.
template <class S, class Weight, class... Named>
using ConvTranspose = typename detail::ConvImpl<S, Weight, Named...>::Transposed;

}  // namespace axial::rules
