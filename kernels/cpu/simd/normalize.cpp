// Softmax and the norms, of one line or of many side by side, and their adjoints.
#include "simd/normalize.hpp"

#include "simd/target.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/normalize.cpp"
#include <hwy/foreach_target.h>

// After that.
#include <hwy/contrib/math/math-inl.h>

#include <cmath>

#include "simd/exp-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace axial::detail::kernels::cpu::HWY_NAMESPACE {
namespace {

// Passes over a line are structs, not lambdas: not every compiler gives a lambda the instruction set around it.

/// The sets of partial results, which hide the latency of adding.
inline constexpr int sets = 4;

/// Calls `pass(vector, i, set, seen)` along a line, and `pass.flush()` after each block. The last vector ends with the
/// line, and its first `seen` lanes have been there before. Meanwhile it fetches as many elements from `upcoming`.
template <class T, class Pass>
HWY_INLINE void sweep(const T* in, std::int64_t count, Pass& pass, Upcoming upcoming) {
  // It is read first, as a pass may write to its input.
  const Vec<T> last = load(in + count - lanes<T>);
  upcoming.step = 64;
  for (std::int64_t i = 0; i < count;) {
    const std::int64_t end = std::min(count, i + sum_block);
    for (; i + sets * lanes<T> <= end; i += sets * lanes<T>) {
#pragma GCC unroll 4
      for (int set = 0; set < sets; ++set) {
        if (set * sizeof(Vec<T>) % 64 == 0 && sets * sizeof(Vec<T>) >= 64) upcoming.fetch();
        pass(load(in + i + set * lanes<T>), i + set * lanes<T>, set, 0);
      }
    }
    for (; i + lanes<T> <= end; i += lanes<T>) pass(load(in + i), i, 0, 0);
    if (i < end) pass(last, count - lanes<T>, 1, lanes<T> - (end - i));
    i = end;
    pass.flush();
  }
}

template <class T>
HWY_INLINE Vec<T> replace_first(std::int64_t count, Vec<T> x, T value) {
  return count == 0 ? x : hn::IfThenElse(hn::FirstN(Tag<T>(), static_cast<std::size_t>(count)), splat(value), x);
}

template <class T>
struct Sum {
  Vec<T> partial[sets];
  double total = 0;

  HWY_INLINE Sum() { clear(); }
  HWY_INLINE void clear() { partial[0] = partial[1] = partial[2] = partial[3] = splat(T{0}); }
  HWY_INLINE void flush() {
    total += sum_of_lanes<T>(hn::Add(hn::Add(partial[0], partial[1]), hn::Add(partial[2], partial[3])));
    clear();
  }
};

/// A NaN may get lost here, but it comes back in the exponentials.
template <class T>
struct Largest {
  Vec<T> partial[2];

  HWY_INLINE void operator()(Vec<T> x, std::int64_t, int set, std::int64_t seen) {
    partial[set % 2] = hn::Max(partial[set % 2], replace_first(seen, x, -std::numeric_limits<T>::infinity()));
  }
  HWY_INLINE void flush() {}
};

template <class T, bool Keep>
struct Exponentials {
  T* out;
  T shift;
  Sum<T> sum;

  HWY_INLINE void operator()(Vec<T> x, [[maybe_unused]] std::int64_t i, int /*set*/, std::int64_t seen) {
    const Vec<T> value = exp_of_negative(hn::Sub(x, splat(shift)));
    if constexpr (Keep) store(out + i, value);
    sum.partial[0] = hn::Add(sum.partial[0], replace_first(seen, value, T{0}));
  }
  HWY_INLINE void flush() { sum.flush(); }
};

/// The sums of `x - center` and of its squares.
template <class T>
struct Moments {
  T center;
  Sum<T> first;
  Sum<T> second;

  HWY_INLINE void operator()(Vec<T> x, std::int64_t, int set, std::int64_t seen) {
    const Vec<T> centered = replace_first(seen, hn::Sub(x, splat(center)), T{0});
    first.partial[set] = hn::Add(first.partial[set], centered);
    second.partial[set] = hn::MulAdd(centered, centered, second.partial[set]);
  }
  HWY_INLINE void flush() {
    first.flush();
    second.flush();
  }
};

/// `out = ((x - center) * scale + shift) * gain + bias`.
template <class T>
struct Rescale {
  T* out;
  T center;
  T scale;
  T shift;
  const T* gain = nullptr;
  const T* bias = nullptr;

  HWY_INLINE void operator()(Vec<T> x, std::int64_t i, int, std::int64_t) {
    Vec<T> value = hn::MulAdd(hn::Sub(x, splat(center)), splat(scale), splat(shift));
    if (gain) value = hn::Mul(value, load(gain + i));
    if (bias) value = hn::Add(value, load(bias + i));
    store(out + i, value);
  }
  HWY_INLINE void flush() {}
};

// Lines mostly follow each other in memory. So that it is never idle, one pass fetches the next line's input, and
// another one the place of a result.

template <class T, bool Logarithm>
void softmax(const Line<T>& line) {
  constexpr T lowest = -std::numeric_limits<T>::infinity();
  Largest<T> largest{{splat(lowest), splat(lowest)}};
  sweep(line.in, line.count, largest, upcoming_at(line.out, 0));
  const T top = hn::GetLane(hn::MaxOfLanes(Tag<T>(), hn::Max(largest.partial[0], largest.partial[1])));
  // A line of minus infinities is left unshifted, so that its exponentials are 0 and not NaN.
  Exponentials<T, !Logarithm> exponentials{line.out, top == lowest ? T{0} : top, {}};
  sweep(line.in, line.count, exponentials, upcoming_at(line.in + line.count, 0));
  const double total = exponentials.sum.total == 0 ? 1 : exponentials.sum.total;
  Rescale<T> rescale = Logarithm ? Rescale<T>{line.out, exponentials.shift, T{1}, static_cast<T>(-std::log(total))}
                                 : Rescale<T>{line.out, T{0}, static_cast<T>(1 / total), T{0}};
  sweep<T>(Logarithm ? line.in : line.out, line.count, rescale, upcoming_at(line.out, 0));
}

/// `squares` is the sum of the squared distances from a point that misses the mean by `rest`. `share` is 1 / count.
HWY_INLINE double divisor_of(Normalization kind, double squares, double share, double rest, double epsilon) {
  return kind == Normalization::l2 ? std::max(std::sqrt(squares), epsilon)
                                   : std::sqrt(std::max(squares * share - rest * rest, 0.0) + epsilon);
}

template <class T>
void norm(const Line<T>& line) {
  const double share = 1 / static_cast<double>(line.count);
  const bool centers = line.kind == Normalization::layer_norm;
  T center = 0;
  double rest = 0;
  double squares = 0;
  // A mean that is large against the spread would cancel its digits. A second pass then measures from that mean.
  for (int pass = 0; pass == 0 || (pass == 1 && !(2 * rest * rest <= squares * share && std::isfinite(squares)));
       ++pass) {
    Moments<T> moments{center += static_cast<T>(rest), {}, {}};
    sweep(line.in, line.count, moments, upcoming_at(line.out, 0));
    rest = centers ? moments.first.total * share : 0;
    squares = moments.second.total;
  }
  const double scale = 1 / divisor_of(line.kind, squares, share, rest, line.epsilon);
  Rescale<T> rescale{line.out, center, static_cast<T>(scale), static_cast<T>(-rest * scale), line.gain, line.bias};
  sweep(line.in, line.count, rescale, upcoming_at(line.in + line.count, 0));
}

template <class T>
void normalize_vectors(const Line<T>& line) {
  if (line.kind == Normalization::softmax)
    softmax<T, false>(line);
  else if (line.kind == Normalization::log_softmax)
    softmax<T, true>(line);
  else
    norm(line);
}

template <class T>
void normalize(const Line<T>& line) {
  if (line.count >= lanes<T>) return normalize_vectors(line);
  if (line.count == 0) return;
  // A short line becomes the end of a vector.
  T vectors[3][lanes<T>] = {};
  const T* const given[3] = {line.in, line.gain, line.bias};
  T* staged[3] = {};
  for (int i = 0; i < 3; ++i) {
    if (given[i]) staged[i] = std::copy_backward(given[i], given[i] + line.count, vectors[i] + lanes<T>);
  }
  Line<T> padded = line;
  padded.in = padded.out = staged[0];
  padded.gain = staged[1];
  padded.bias = staged[2];
  normalize_vectors<T>(padded);
  std::copy_n(staged[0], line.count, line.out);
}

/// The sum of each lane. It keeps what the rounding of each block's sum loses, so long columns stay accurate.
template <class T>
struct ColumnSum {
  Vec<T> block;
  Vec<T> blocks;
  Vec<T> lost;

  HWY_INLINE ColumnSum() { block = blocks = lost = splat(T{0}); }

  HWY_INLINE void add(std::int64_t row, Vec<T> value) {
    block = hn::Add(block, value);
    if (row % 8 != 7) return;
    const Vec<T> next = hn::Add(blocks, block);
    const Vec<T> taken = hn::Sub(next, blocks);
    lost = hn::Add(lost, hn::Add(hn::Sub(blocks, hn::Sub(next, taken)), hn::Sub(block, taken)));
    blocks = next;
    block = splat(T{0});
  }

  /// An infinite sum makes NaN of what was lost.
  HWY_INLINE Vec<T> total() const { return hn::Add(blocks, hn::Add(block, hn::IfThenZeroElse(hn::IsNaN(lost), lost))); }
};

/// One vector of a tile's columns.
template <class T>
struct Strip {
  const LineTile<T>& tile;
  std::int64_t column;
  Vec<T> lengths;

  HWY_INLINE std::int64_t at(std::int64_t row) const { return row * tile.row_stride + column; }
  HWY_INLINE Vec<T> get(std::int64_t row) const { return load(tile.values + at(row)); }
  HWY_INLINE void set(std::int64_t row, Vec<T> value) const { store(tile.values + at(row), value); }
  HWY_INLINE auto is_valid(std::int64_t row) const { return hn::Lt(splat(static_cast<T>(row)), lengths); }
};

template <class T, bool Logarithm>
HWY_INLINE void softmax_of_strip(const Strip<T>& strip, std::int64_t rows) {
  const Vec<T> lowest = splat(-std::numeric_limits<T>::infinity());
  const Vec<T> one = splat(T{1});
  Vec<T> top = lowest;
  for (std::int64_t r = 0; r < rows; ++r) {
    strip.set(r, hn::IfThenElse(strip.is_valid(r), strip.get(r), lowest));
    top = hn::Max(top, strip.get(r));
  }
  const Vec<T> shift = hn::IfThenZeroElse(hn::Eq(top, lowest), top);
  ColumnSum<T> sum;
  for (std::int64_t r = 0; r < rows; ++r) {
    const Vec<T> shifted = hn::Sub(strip.get(r), shift);
    const Vec<T> value = exp_of_negative(shifted);
    strip.set(r, Logarithm ? shifted : value);
    sum.add(r, value);
  }
  const Vec<T> total = hn::IfThenElse(hn::Eq(sum.total(), splat(T{0})), one, sum.total());
  if constexpr (Logarithm) {
    // Highway's logarithm of NaN is a number.
    const Vec<T> logarithm = hn::IfThenElse(hn::IsNaN(total), total, hn::Log(Tag<T>(), total));
    for (std::int64_t r = 0; r < rows; ++r) strip.set(r, hn::Sub(strip.get(r), logarithm));
  } else {
    const Vec<T> scale = hn::Div(one, total);
    for (std::int64_t r = 0; r < rows; ++r) strip.set(r, hn::Mul(strip.get(r), scale));
  }
}

template <class T, bool Centers>
HWY_INLINE void norm_of_strip(const Strip<T>& strip, std::int64_t rows) {
  const LineTile<T>& tile = strip.tile;
  const Vec<T> zero = splat(T{0});
  const Vec<T> share = hn::Div(splat(T{1}), strip.lengths);
  // The mean is `center + rest`, where `rest` is what rounding took from `center`.
  ColumnSum<T> center;
  for (std::int64_t r = 0; Centers && r < rows; ++r)
    center.add(r, hn::IfThenElseZero(strip.is_valid(r), hn::Mul(strip.get(r), share)));
  const Vec<T> shift = center.total();
  ColumnSum<T> first;
  ColumnSum<T> second;
  for (std::int64_t r = 0; r < rows; ++r) {
    const Vec<T> centered = hn::IfThenElseZero(strip.is_valid(r), hn::Sub(strip.get(r), shift));
    if constexpr (Centers) {
      strip.set(r, centered);
      first.add(r, centered);
    }
    second.add(r, hn::Mul(centered, centered));
  }
  const Vec<T> rest = Centers ? hn::Mul(first.total(), share) : zero;
  const Vec<T> epsilon = splat(static_cast<T>(tile.epsilon));
  const bool is_l2 = tile.kind == Normalization::l2;
  const Vec<T> spread = is_l2 ? hn::Sqrt(second.total()) : hn::NegMulAdd(rest, rest, hn::Mul(second.total(), share));
  // Unlike Highway's Max, these keep NaN.
  const Vec<T> divisor = is_l2 ? hn::IfThenElse(hn::Lt(spread, epsilon), epsilon, spread)
                               : hn::Sqrt(hn::Add(hn::IfThenZeroElse(hn::Lt(spread, zero), spread), epsilon));
  const Vec<T> scale = hn::Div(splat(T{1}), divisor);
  for (std::int64_t r = 0; r < rows; ++r) {
    Vec<T> value = hn::Mul(hn::Sub(strip.get(r), rest), scale);
    if (tile.gain) value = hn::Mul(value, load(tile.gain + strip.at(r)));
    if (tile.bias) value = hn::Add(value, load(tile.bias + strip.at(r)));
    strip.set(r, value);
  }
}

template <class T>
void normalize_columns(const LineTile<T>& given) {
  // A local copy, which the stores cannot alias.
  const LineTile<T> tile = given;
  for (std::int64_t column = 0; column < tile.columns; column += lanes<T>) {
    const Strip<T> strip{tile, column, load(tile.lengths + column)};
    if (tile.kind == Normalization::softmax)
      softmax_of_strip<T, false>(strip, tile.rows);
    else if (tile.kind == Normalization::log_softmax)
      softmax_of_strip<T, true>(strip, tile.rows);
    else if (tile.kind == Normalization::layer_norm)
      norm_of_strip<T, true>(strip, tile.rows);
    else
      norm_of_strip<T, false>(strip, tile.rows);
  }
}

/// As `sweep`, for a pass that reads several lines by itself: `pass(i, seen)`.
template <class T, class Pass>
HWY_INLINE void visit_vectors(std::int64_t count, Pass& pass) {
  for (std::int64_t i = 0; i < count;) {
    const std::int64_t end = std::min(count, i + sum_block);
    for (; i + lanes<T> <= end; i += lanes<T>) pass(i, 0);
    if (i < end) pass(count - lanes<T>, lanes<T> - (end - i));
    i = end;
    pass.flush();
  }
}

/// Writes or adds all lanes but the first `seen`.
template <class T>
HWY_INLINE void update(T* place, Vec<T> value, bool adds, std::int64_t seen) {
  if (adds) value = hn::Add(value, load(place));
  if (seen > 0) value = hn::IfThenElse(hn::FirstN(Tag<T>(), static_cast<std::size_t>(seen)), load(place), value);
  store(place, value);
}

/// `a * b`, but 0 where `a` is: a hidden entry gives and gets nothing, even if its adjoint is infinite.
template <class T>
HWY_INLINE Vec<T> weighted(Vec<T> a, Vec<T> b) {
  return hn::IfThenZeroElse(hn::Eq(a, splat(T{0})), hn::Mul(a, b));
}

/// The sum of the result's adjoint, which a softmax weights with its result.
template <class T>
struct SoftmaxTotal {
  const LineAdjoint<T>& line;
  Sum<T> sum;

  HWY_INLINE void operator()(std::int64_t i, std::int64_t seen) {
    Vec<T> term = load(line.out_adjoint + i);
    if (line.kind == Normalization::softmax) term = weighted<T>(load(line.source + i), term);
    sum.partial[0] = hn::Add(sum.partial[0], replace_first(seen, term, T{0}));
  }
  HWY_INLINE void flush() { sum.flush(); }
};

template <class T>
struct SoftmaxBack {
  const LineAdjoint<T>& line;
  T total;

  HWY_INLINE void operator()(std::int64_t i, std::int64_t seen) {
    const Vec<T> out = load(line.source + i);
    const Vec<T> adjoint = load(line.out_adjoint + i);
    update(line.in_adjoint + i,
           line.kind == Normalization::softmax ? weighted<T>(out, hn::Sub(adjoint, splat(total)))
                                               : hn::NegMulAdd(exp_of_negative(out), splat(total), adjoint),
           line.adds, seen);
  }
  HWY_INLINE void flush() {}
};

template <class T>
HWY_INLINE Vec<T> times_gain(const LineAdjoint<T>& line, std::int64_t i, Vec<T> x) {
  return line.gain ? hn::Mul(x, load(line.gain + i)) : x;
}

/// The `Moments` of the input. With h the result's adjoint times the gain, the sums of h and of `h * (x - center)`.
template <class T>
struct NormTotals {
  const LineAdjoint<T>& line;
  Moments<T> moments;
  Sum<T> plain;
  Sum<T> mixed;

  HWY_INLINE void operator()(std::int64_t i, std::int64_t seen) {
    const Vec<T> x = load(line.source + i);
    const Vec<T> h = replace_first(seen, times_gain(line, i, load(line.out_adjoint + i)), T{0});
    upcoming_at(line.in_adjoint, 0, static_cast<std::uintptr_t>(i) * sizeof(T)).fetch();
    moments(x, i, 0, seen);
    plain.partial[0] = hn::Add(plain.partial[0], h);
    mixed.partial[0] = hn::MulAdd(h, hn::Sub(x, splat(moments.center)), mixed.partial[0]);
  }
  HWY_INLINE void flush() {
    moments.flush();
    plain.flush();
    mixed.flush();
  }
};

/// With `y = (x - center) * scale + shift`, the input's adjoint is `(h - mean - y * slope) * scale`.
template <class T>
struct NormBack {
  const LineAdjoint<T>& line;
  T center;
  T scale;
  T shift;
  T mean;
  T slope;

  HWY_INLINE void operator()(std::int64_t i, std::int64_t seen) {
    const Vec<T> y = hn::MulAdd(hn::Sub(load(line.source + i), splat(center)), splat(scale), splat(shift));
    const Vec<T> adjoint = load(line.out_adjoint + i);
    upcoming_at(line.source + i, 0, static_cast<std::uintptr_t>(line.count) * sizeof(T)).fetch();
    upcoming_at(line.out_adjoint + i, 0, static_cast<std::uintptr_t>(line.count) * sizeof(T)).fetch();
    const Vec<T> rest = hn::NegMulAdd(y, splat(slope), hn::Sub(times_gain(line, i, adjoint), splat(mean)));
    if (line.in_adjoint) update(line.in_adjoint + i, hn::Mul(rest, splat(scale)), line.adds, seen);
    if (line.gain_adjoint) update(line.gain_adjoint + i, hn::Mul(adjoint, y), true, seen);
    if (line.bias_adjoint) update(line.bias_adjoint + i, adjoint, true, seen);
  }
  HWY_INLINE void flush() {}
};

template <class T>
HWY_NOINLINE void adjoin_vectors(const LineAdjoint<T>& given) {
  const LineAdjoint<T> line = given;  // a store of a vector may alias anything else
  if (line.kind == Normalization::softmax || line.kind == Normalization::log_softmax) {
    if (!line.in_adjoint) return;
    SoftmaxTotal<T> total{line, {}};
    visit_vectors<T>(line.count, total);
    SoftmaxBack<T> back{line, static_cast<T>(total.sum.total)};
    return visit_vectors<T>(line.count, back);
  }
  const double share = 1 / static_cast<double>(line.count);
  const double centering = line.kind == Normalization::layer_norm ? share : 0;
  NormBack<T> back{line, 0, 0, 0, 0, 0};
  // As in `norm`, a large mean takes a second pass.
  for (int pass = 0;; ++pass) {
    NormTotals<T> totals{line, {back.center, {}, {}}, {}, {}};
    visit_vectors<T>(line.count, totals);
    const double rest = totals.moments.first.total * centering;
    const double squares = totals.moments.second.total;
    if (pass == 0 && !(2 * rest * rest <= squares * share && std::isfinite(squares))) {
      back.center = static_cast<T>(rest);
      continue;
    }
    const double divisor = divisor_of(line.kind, squares, share, rest, line.epsilon);
    const double scale = 1 / divisor;
    // Below epsilon, the divisor of `l2` is a constant.
    const double weight = line.kind != Normalization::l2 ? share : divisor > line.epsilon ? 1 : 0;
    back.scale = static_cast<T>(scale);
    back.shift = static_cast<T>(-rest * scale);
    back.mean = static_cast<T>(totals.plain.total * centering);
    back.slope = static_cast<T>((totals.mixed.total - rest * totals.plain.total) * scale * weight);
    return visit_vectors<T>(line.count, back);
  }
}

template <class T>
void adjoin(const LineAdjoint<T>& line) {
  if (line.count >= lanes<T>) return adjoin_vectors(line);
  if (line.count == 0) return;
  // A short line becomes the end of a vector.
  T vectors[6][lanes<T>] = {};
  const T* const given[6] = {line.in_adjoint, line.gain_adjoint, line.bias_adjoint,
                             line.source,     line.gain,         line.out_adjoint};
  T* staged[6] = {};
  for (int i = 0; i < 6; ++i) {
    if (given[i]) staged[i] = std::copy_backward(given[i], given[i] + line.count, vectors[i] + lanes<T>);
  }
  LineAdjoint<T> padded = line;
  padded.in_adjoint = staged[0];
  padded.gain_adjoint = staged[1];
  padded.bias_adjoint = staged[2];
  padded.source = staged[3];
  padded.gain = staged[4];
  padded.out_adjoint = staged[5];
  adjoin_vectors<T>(padded);
  T* const results[3] = {line.in_adjoint, line.gain_adjoint, line.bias_adjoint};
  for (int i = 0; i < 3; ++i) {
    if (results[i]) std::copy_n(staged[i], line.count, results[i]);
  }
}

template <class T>
constexpr NormalizeLoops<T> loops_of{&normalize<T>, &normalize_columns<T>, &adjoin<T>};

ForFloats<NormalizeLoops> loops() { return {loops_of<float>, loops_of<double>}; }

}  // namespace
}  // namespace axial::detail::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
AXIAL_EXPORT_FOR_FLOATS(NormalizeLoops, normalize_loops)
#endif
