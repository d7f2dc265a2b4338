// Adding entries at the ends of each sequence, and taking them off.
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

/// Throws if a sequence along `axis` has no entry to be padded with. Its parents are among the axes `over`.
Pattern padded_picks(const Dims& dims, int axis, AxisBits over, std::int64_t before, std::int64_t after, PadMode mode);

template <class A, class To, class X, class Filler>
auto padded(const X& x, std::int64_t before, std::int64_t after, Filler filler) {
  using Plan = Picking<shape_t<X>, A, To>;
  extended_size("pad", detail::dims(x.shape()), Plan::axis, 1, before, after);
  if constexpr (std::is_same_v<Filler, PadMode>) {
    return Plan::take("pad", x, padded_picks(detail::dims(x.shape()), Plan::axis, Plan::over, before, after, filler));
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

/// A view of each sequence without its first `Before` and last `After` entries. It undoes `pad`.
template <class A, int Before, int After, class X, detail::if_shaped<X> = 0>
auto crop(X&& x) {
  using Rule = rules::Crop<detail::Dense<X>, A, Before, After>;
  const detail::AsOne<X> one(__func__);
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, x);
  } else {
    const auto strides = detail::strides_of(x);
    const auto shorten = [](std::int64_t length) { return detail::affine_size(length, 1, -Before - After); };
    return detail::view_of(x, detail::resized<Rule, A>("crop", x.shape(), shorten), strides,
                           Before * strides[axis_position_v<X, A>]);
  }
}

}  // namespace axial
