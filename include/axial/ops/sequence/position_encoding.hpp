// Encodings of the position in a sequence. Their angles are computed as doubles.
#pragma once

#include <axial/ops/create.hpp>
#include <axial/ops/math/reduce.hpp>
#include <axial/rules/sequence.hpp>

namespace axial {

/// Which entries `rope` turns together: `i` and `i + size / 2`, or `2 * i` and `2 * i + 1`.
enum class RopePairs : std::uint8_t { halves, interleaved };

/// The angle by which `rope` turns each pair from one position to the next, and a factor of its result.
/// `nn::rope_frequencies` makes the usual ones.
struct RopeFrequencies {
  std::vector<double> values;
  double scale = 1;
};

namespace detail {

/// An entry of the encoding is `amplitude * sin(position * frequency + phase)`.
struct Sinusoids {
  std::vector<double> frequencies;
  std::vector<double> phases;
  std::vector<double> amplitudes;
};

Sinusoids encoding_sinusoids(std::int64_t count, double min_timescale, double max_timescale);

/// The powers of `base` for the pairs of `size` entries. Throws unless it is positive.
RopeFrequencies powers_of_base(const char* operation, std::int64_t size, double base);

/// Throws unless the table has a finite number for each pair along `axis`.
void check_frequencies(Signature axis, std::int64_t size, const RopeFrequencies& frequencies);

/// An expression of angles less their whole turns, as `Real`. A `float` then holds each to 1.2e-7, and its sine is
/// several times faster than a double's.
template <class Real, class Angle>
auto without_turns(const Angle& angle) {
  constexpr double turn = 6.283185307179586;
  return axial::cast<Real>(angle - axial::round(angle * (1 / turn)) * turn);
}

struct Pair : Dynamic {};

/// The shape of the offsets of `rope`.
template <class Offset>
using OffsetShape = mp_if<std::is_integral<Offset>, Shape<>, Dense<Offset>>;

template <class X, class A, class Depth, class Offset>
using Rope = FirstError<
    AllPresent<Dense<X>, mp_list<A, Depth>>, NotPacked<shape_t<X>, A>, Childless<shape_t<X>, Depth>,
    Require<!is_ragged_v<Depth> && static_size_v<Depth> % 2 != 1, errors::OddSize<Depth>>,
    OfKind<element_t<X>, fn::Floats>, Fits<OffsetShape<Offset>, rules::Select<shape_t<X>, Depth>>,
    mp_if<std::is_integral<Offset>, Ok, FirstError<SameSpace<X, Offset>, OfKind<element_t<Offset>, Integers>>>,
    Dense<X>>;

/// The first (0) or the second (1) entry of each pair of `x`, with the shape `half`.
template <class Depth, class X, class S>
auto pair_entries(X& x, const S& half, RopePairs pairs, int which) {
  constexpr int depth = axis_position_v<X, Depth>;
  auto strides = detail::strides_of(x);
  const std::int64_t distance = strides[depth] * (pairs == RopePairs::halves ? axial::size<Pair>(half) : 1);
  if (pairs == RopePairs::interleaved) strides[depth] *= 2;
  return detail::view_of(x, half, strides, which * distance);
}

/// The offset is a tensor, or an integer.
template <class A, class Depth, class Out, class X, class S, class Offset>
void rotate_at_once(Out& out, const X& x, const S& half, RopePairs pairs, const RopeFrequencies& frequencies,
                    const Offset& offset) {
  const char* const operation = "rope";
  using Axes = AxesOf<S>;
  if constexpr (!std::is_integral_v<Offset>) detail::derive<S>(operation, half, offset.shape());
  const auto outs = detail::pair_entries<Depth>(out, half, pairs, 0);
  const auto ins = detail::pair_entries<Depth>(x, half, pairs, 0);
  kernels::Rotate call{};
  call.domain = detail::domain(half);
  call.position_axis = place_of<Axes, A>;
  call.pair_axis = place_of<Axes, Pair>;
  call.frequencies = frequencies.values.data();
  call.scale = frequencies.scale;
  call.out_distance = detail::pair_entries<Depth>(out, half, pairs, 1).data() - outs.data();
  call.in_distance = detail::pair_entries<Depth>(x, half, pairs, 1).data() - ins.data();
  call.out = detail::operand<Axes>(operation, outs);
  call.in = detail::operand<Axes>(operation, ins);
  call.offset = 0;
  constexpr kernels::Known<place_of<Axes, A>, place_of<Axes, Pair>> axes;
  if constexpr (std::is_integral_v<Offset>) {
    call.offset = detail::to_element<std::int64_t>(operation, offset);
    Backend<space_t<X>>::run(operation, call, axes, half, outs, ins, Absent{});
  } else {
    call.offsets = detail::operand<Axes>(operation, offset);
    Backend<space_t<X>>::run(operation, call, axes, half, outs, ins, offset);
  }
}

template <class A, class Depth, class X, class Offset>
TensorLike<X, shape_t<X>> rotated(const X& x, RopePairs pairs, const Offset& offset,
                                  const RopeFrequencies& frequencies) {
  const char* const operation = "rope";
  using T = element_t<X>;
  using Pairs = ToShape<mp_replace<AxesOf<X>, Depth, Pair>>;
  check_frequencies(&signature_of<Depth>, axial::size<Depth>(x), frequencies);
  const Shape<Pair> line{Size<Pair>{frequencies.values.size()}};
  const Pairs half = detail::derive<Pairs>(operation, x.shape(), line);
  if constexpr (has_decoder_calls_v<space_t<X>>) {
    auto out = detail::uninitialized<T, space_t<X>>(operation, x.shape());
    detail::rotate_at_once<A, Depth>(out, x, half, pairs, frequencies, offset);
    return out;
  } else if constexpr (std::is_integral_v<Offset>) {
    return detail::rotated<A, Depth>(x, pairs, detail::filled<std::int64_t, space_t<X>>(operation, Shape<>{}, offset),
                                     frequencies);
  } else {
    using Angles = ToShape<mp_push_back<Within<AxesOf<X>, mp_push_back<AxesOf<Offset>, A>>, Pair>>;
    const auto steps = axial::cast<double>(axial::iota<A, space_t<X>>(Shape<A>{Size<A>{axial::size<A>(x)}}));
    const auto position = axial::lazy(detail::repeated(steps, detail::derive<Angles>(operation, half)));
    const auto angle = axial::eval(detail::without_turns<kernels::Computed<T>>(
        (position + axial::cast<double>(offset)) * axial::from_values<double, space_t<X>>(line, frequencies.values)));
    auto cosine = axial::cos(angle);
    auto sine = axial::sin(angle);
    if (frequencies.scale != 1) {
      cosine *= frequencies.scale;
      sine *= frequencies.scale;
    }
    auto out = detail::uninitialized<T, space_t<X>>(operation, x.shape());
    const auto first = detail::widened(detail::pair_entries<Depth>(x, half, pairs, 0));
    const auto second = detail::widened(detail::pair_entries<Depth>(x, half, pairs, 1));
    // At the angle 0 the other entry takes no part, whatever it holds.
    axial::assign(detail::pair_entries<Depth>(out, half, pairs, 0),
                  axial::cast<T>(first * cosine - detail::weighted(second, sine)));
    axial::assign(detail::pair_entries<Depth>(out, half, pairs, 1),
                  axial::cast<T>(second * cosine + detail::weighted(first, sine)));
    return out;
  }
}

}  // namespace detail

/// The sines and then the cosines of `positions`, a tensor of numbers or ids, along the new last axis `Channels`, at
/// the angles `position / timescale`. The timescales grow geometrically from the least to the greatest. An odd last
/// channel is 0. `size` is that of a run-time axis.
template <class Channels, class T = float, class X, detail::if_shaped<X> = 0>
auto get_positional_encoding(const X& positions, [[maybe_unused]] Size<Channels> size,
                             [[maybe_unused]] double min_timescale = 1, [[maybe_unused]] double max_timescale = 1e4) {
  using Result = rules::Insert<detail::Dense<X>, Channels, -1>;
  using Rule = detail::FirstError<detail::Present<Result, Channels>, detail::OfKind<element_t<X>, detail::Ordered>,
                                  detail::OfKind<T, detail::fn::Floats>, Result>;
  const detail::AsOne<X> one(__func__);
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, positions);
  } else {
    const Shape<Channels> line{size};
    const detail::Sinusoids waves = detail::encoding_sinusoids(size.value, min_timescale, max_timescale);
    const auto table = [&](const std::vector<double>& values) {
      return axial::from_values<double, space_t<X>>(line, values);
    };
    const auto position = axial::cast<double>(axial::lazy(
        detail::repeated(positions, detail::derive<Rule>("get_positional_encoding", positions.shape(), line))));
    using Real = detail::kernels::Computed<T>;
    auto angle = axial::eval(detail::without_turns<Real>(position * table(waves.frequencies) + table(waves.phases)));
    return detail::narrowed<T>(axial::sin(std::move(angle)) * axial::cast<Real>(table(waves.amplitudes)));
  }
}

/// The same for a static axis.
template <class Channels, class T = float, class X, detail::if_shaped<X> = 0>
auto get_positional_encoding(const X& positions, [[maybe_unused]] double min_timescale = 1,
                             [[maybe_unused]] double max_timescale = 1e4) {
  using Rule = detail::FirstError<detail::Present<rules::Insert<detail::Dense<X>, Channels, -1>, Channels>,
                                  rules::Construct<Shape<Channels>>>;
  const detail::AsOne<X> one(__func__);
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X>), __func__, positions);
  } else {
    return axial::get_positional_encoding<Channels, T>(positions, Size<Channels>{static_size_v<Channels>},
                                                       min_timescale, max_timescale);
  }
}

/// Turns the pair `i` along `Depth` by the angle `(position + offset) / base^(2 * i / size)`, for each position along
/// `A`. The offset is an integer, or a tensor of them, such as one for each sequence.
template <class A, class Depth, class X, class Offset = int, detail::if_shaped<X> = 0>
auto rope([[maybe_unused]] const X& x, [[maybe_unused]] RopePairs pairs = RopePairs::halves,
          [[maybe_unused]] const Offset& offset = 0, [[maybe_unused]] double base = 1e4) {
  using Rule = typename detail::HeadDiagnosis<detail::Rope<X, A, Depth, Offset>, Depth>::type;
  const detail::AsOne<X, Offset> one(__func__);
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X, Offset>), __func__, x, offset);
  } else {
    return detail::rotated<A, Depth>(x, pairs, offset, detail::powers_of_base("rope", axial::size<Depth>(x), base));
  }
}

/// The same by the angle `(position + offset) * frequencies.values[i]`, and times `frequencies.scale`.
template <class A, class Depth, class X, class Offset, detail::if_shaped<X> = 0>
auto rope([[maybe_unused]] const X& x, [[maybe_unused]] RopePairs pairs, [[maybe_unused]] const Offset& offset,
          [[maybe_unused]] const RopeFrequencies& frequencies) {
  using Rule = typename detail::HeadDiagnosis<detail::Rope<X, A, Depth, Offset>, Depth>::type;
  const detail::AsOne<X, Offset> one(__func__);
  if constexpr (is_error_v<Rule>)
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, X, Offset>), __func__, x, offset);
  else
    return detail::rotated<A, Depth>(x, pairs, offset, frequencies);
}

}  // namespace axial
