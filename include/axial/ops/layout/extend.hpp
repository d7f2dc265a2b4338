// Reversing, tiling and padding. Each applies to every sequence by itself.
#pragma once

#include <axial/ops/index/pick.hpp>
#include <axial/ops/layout/slice.hpp>

namespace axial {

/// What `pad` puts before and after `a b c`.
enum class PadMode : std::uint8_t {
  reflect,   // c b | a b c | b a
  circular,  // b c | a b c | a b
  edge,      // a a | a b c | c c
};

namespace detail {

// Each takes the lengths of the sequences.
Picks reversed_picks(const std::vector<std::int64_t>& lengths);
Picks tiled_picks(const std::vector<std::int64_t>& lengths, std::int64_t repeats);
Picks padded_picks(Signature axis, const std::vector<std::int64_t>& lengths, std::int64_t before, std::int64_t after,
                   PadMode mode);

/// The size of `axis` times `repeats`, plus `before` and `after`, none of which may be negative.
std::int64_t extended_size(const char* operation, const Dims& dims, int axis, std::int64_t repeats, std::int64_t before,
                           std::int64_t after);

template <class A, class To, class X>
auto tiled(const X& x, std::int64_t repeats) {
  using Plan = Picking<shape_t<X>, A, To>;
  const std::int64_t size = extended_size("tile", detail::dims(x.shape()), Plan::axis, repeats, 0, 0);
  return Plan::take("tile", x, tiled_picks(Plan::lengths(x.shape()), repeats), size);
}

template <class A, class To, class X, class Filler>
auto padded(const X& x, std::int64_t before, std::int64_t after, Filler filler) {
  using Plan = Picking<shape_t<X>, A, To>;
  [[maybe_unused]] const std::int64_t size =
      extended_size("pad", detail::dims(x.shape()), Plan::axis, 1, before, after);
  if constexpr (std::is_same_v<Filler, PadMode>) {
    return Plan::take("pad", x, padded_picks(&signature_of<A>, Plan::lengths(x.shape()), before, after, filler), size);
  } else {
    const auto lengthen = [&](std::int64_t length) { return before + length + after; };
    auto out = detail::filled<element_t<X>, space_t<X>>(
        "pad", detail::resized<typename Plan::S, A>("pad", x.shape(), lengthen), filler);
    const auto strides = detail::strides_of(out);
    detail::copy_over("pad", x.shape(), detail::view_of(out, x.shape(), strides, before * strides[Plan::axis]), x);
    return out;
  }
}

template <class X, class Filler>
using Fills = mp_if<std::is_same<Filler, PadMode>, Ok, Accepts<element_t<X>, Filler>>;

}  // namespace detail

/// Each sequence along `A` backwards, within its own length.
template <class A, class X, detail::if_shaped<X> = 0>
auto reverse(const X& x) {
  using Rule = rules::Resize<detail::Dense<X>, A, A>;
  const detail::AsOne<X> one(__func__);
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, x);
  } else {
    using Plan = detail::Picking<Rule, A, A>;
    return Plan::take("reverse", x, detail::reversed_picks(Plan::lengths(x.shape())), axial::size<A>(x));
  }
}

/// Each sequence `Repeats` times in a row, along `Affine<A, Repeats, 0>`.
template <class A, int Repeats, class X, detail::if_shaped<X> = 0>
auto tile(const X& x) {
  using Rule = rules::Tile<detail::Dense<X>, A, Repeats>;
  const detail::AsOne<X> one(__func__);
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, x);
  else
    return detail::tiled<A, rules::AffineOf<A, Repeats, 0>>(x, Repeats);
}

/// The same along a run-time axis, which keeps its name.
template <class A, class X, detail::if_shaped<X> = 0>
auto tile(const X& x, [[maybe_unused]] std::int64_t repeats) {
  using Rule = rules::ResizeAtRunTime<detail::Dense<X>, A>;
  const detail::AsOne<X> one(__func__);
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, x);
  else
    return detail::tiled<A, A>(x, repeats);
}

/// Each sequence with more entries at its own ends, along `Affine<A, 1, Before + After>`. The `filler` is a value or a
/// `PadMode`; those throw `ShapeError` for an empty sequence.
template <class A, int Before, int After, class X, class Filler = int, detail::if_shaped<X> = 0>
auto pad(const X& x, [[maybe_unused]] Filler filler = 0) {
  using Rule = detail::FirstError<rules::Pad<detail::Dense<X>, A, Before, After>, detail::Fills<X, Filler>>;
  const detail::AsOne<X> one(__func__);
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, x);
  else
    return detail::padded<A, rules::AffineOf<A, 1, Before + After>>(x, Before, After, filler);
}

/// The same along a run-time axis, which keeps its name.
template <class A, class X, class Filler = int, detail::if_shaped<X> = 0>
auto pad(const X& x, [[maybe_unused]] std::int64_t before, [[maybe_unused]] std::int64_t after,
         [[maybe_unused]] Filler filler = 0) {
  using Rule = detail::FirstError<rules::ResizeAtRunTime<detail::Dense<X>, A>, detail::Childless<shape_t<X>, A>,
                                  detail::Fills<X, Filler>>;
  const detail::AsOne<X> one(__func__);
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, x);
  else
    return detail::padded<A, A>(x, before, after, filler);
}

}  // namespace axial
