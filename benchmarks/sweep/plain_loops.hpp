// Rows of operations.inc as a programmer would write them without a library: loops over the valid entries in the order
// of memory, on one thread, into a new array.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>

#include "inputs.hpp"

namespace sweep {

using Int = std::int64_t;

/// Dense memory in the order of the operands, or in what is left of it.
template <class T, class... Order>
class Array {
 public:
  Array(Int batch, Int time, Int channels) : sizes_{pick<Order>(batch, time, channels)...} {
    data_.reset(new T[static_cast<std::size_t>(batch * time * channels)]);
  }
  explicit Array(const Tensor<T, Host, Order...>& x) : Array(size<Batch>(x), size<Time>(x), size<Channel>(x)) {
    std::copy_n(x.data(), count(), data_.get());
  }

  T& operator()(Int b, Int t, Int c) const {
    const Int at[] = {pick<Order>(b, t, c)...};
    return data_[static_cast<std::size_t>((at[0] * sizes_[1] + at[1]) * sizes_[2] + at[2])];
  }

  Array filled(T value) && {
    std::fill_n(data_.get(), count(), value);
    return std::move(*this);
  }

  auto tensor() const {
    const Shape<Row, Column, Channel> shape{Size<Row>{sizes_[0]}, Size<Column>{sizes_[1]}, Size<Channel>{sizes_[2]}};
    return from_values<T>(shape, std::vector<T>(data_.get(), data_.get() + count()));
  }

 private:
  template <class A>
  static Int pick(Int b, Int t, Int c) {
    return std::is_same_v<A, Batch> ? b : std::is_same_v<A, Time> ? t : c;
  }
  Int count() const { return sizes_[0] * sizes_[1] * sizes_[2]; }

  Int sizes_[3];
  std::unique_ptr<T[]> data_;
};

template <class... Order>
struct PlainLoops {
  using Floats = Array<float, Order...>;
  using Ints = Array<Int, Order...>;
  static constexpr bool is_time_major = std::is_same_v<boost::mp11::mp_first<Shape<Order...>>, Time>;
  static constexpr bool has_time_last = std::is_same_v<boost::mp11::mp_third<Shape<Order...>>, Time>;

  PlainLoops(const Inputs<Order...>& in, const Sizes& sizes)
      : lengths(sizes.lengths),
        batch(size<Batch>(in.x)),
        time(sizes.time),
        channels(sizes.channels),
        x(in.x),
        y(in.y),
        gain(in.gain().data()),
        weight(in.weight().data()) {
    const auto rows = in.ids.span();
    const auto sums = in.scores().span();
    each(1, [&](Int b, Int t, Int) {
      ids(b, t, 0) = rows(Index<Batch>{b}, Index<Time>{t}).value;
      scores(b, t, 0) = sums(Index<Batch>{b}, Index<Time>{t});
    });
  }

  /// Calls `visit(b, t, c)` for `width` channels, and for `length(b)` frames of each sequence, which are at most
  /// `most`.
  template <class Length, class Visit>
  void each(Int most, Length length, Int width, Visit visit) const {
    if constexpr (is_time_major) {
      for (Int t = 0; t < most; ++t)
        for (Int b = 0; b < batch; ++b)
          for (Int c = 0, end = t < length(b) ? width : 0; c < end; ++c) visit(b, t, c);
    } else if constexpr (has_time_last) {
      for (Int b = 0; b < batch; ++b)
        for (Int c = 0; c < width; ++c)
          for (Int t = 0, end = length(b); t < end; ++t) visit(b, t, c);
    } else {
      for (Int b = 0; b < batch; ++b)
        for (Int t = 0, end = length(b); t < end; ++t)
          for (Int c = 0; c < width; ++c) visit(b, t, c);
    }
  }

  template <class Visit>
  void each(Int width, Visit visit) const {
    each(
        time, [&](Int b) { return lengths[b]; }, width, visit);
  }

  /// `value(b, t, c)` for `width` channels of each frame.
  template <class Value>
  auto map(Int width, Value value) const {
    Array<decltype(value(0, 0, 0)), Order...> out(batch, time, width);
    each(width, [&](Int b, Int t, Int c) { out(b, t, c) = value(b, t, c); });
    return out;
  }

  /// The same for sequences that have `frames(length)` frames.
  template <class Frames, class Value>
  Floats stretch(Frames frames, Value value) const {
    Floats out(batch, frames(time), channels);
    each(
        frames(time), [&](Int b) { return frames(lengths[b]); }, channels,
        [&](Int b, Int t, Int c) { out(b, t, c) = value(b, t, c); });
    return out;
  }

  /// Joins `value(b, t, c)` along the time, or else along the channels.
  template <bool AlongTime, class Value, class Join = std::plus<>>
  Floats fold(Value value, float start = 0, Join join = {}) const {
    Floats out = Floats(batch, AlongTime ? 1 : time, AlongTime ? channels : 1).filled(start);
    each(channels, [&](Int b, Int t, Int c) {
      float& total = at<AlongTime>(out, b, t, c);
      total = join(total, value(b, t, c));
    });
    return out;
  }

  template <bool AlongTime>
  static float& at(const Floats& folded, Int b, Int t, Int c) {
    return folded(b, AlongTime ? 0 : t, AlongTime ? c : 0);
  }

  template <bool AlongTime>
  Floats largest() const {
    return fold<AlongTime>(std::cref(x), -INFINITY, [](float a, float b) { return std::max(a, b); });
  }

  template <bool AlongTime>
  Floats softmax() const {
    const Floats top = largest<AlongTime>();
    Floats out = map(channels, [&](Int b, Int t, Int c) { return std::exp(x(b, t, c) - at<AlongTime>(top, b, t, c)); });
    const Floats sums = fold<AlongTime>(std::cref(out));
    each(channels, [&](Int b, Int t, Int c) { out(b, t, c) /= at<AlongTime>(sums, b, t, c); });
    return out;
  }

  static Int reflected(Int i, Int length) { return i < 0 ? -i : i < length ? i : 2 * length - 2 - i; }

  std::vector<Int> lengths;
  Int batch;
  Int time;
  Int channels;
  Floats x;
  Floats y;
  const float* gain;
  const float* weight;
  Ints ids{batch, time, 1};
  Floats scores{batch, time, 1};
};

template <class... Order>
void add_plain_loops(Suite& suite, const std::shared_ptr<const Inputs<Order...>>& inputs, const Sizes& sizes) {
  using Loops = PlainLoops<Order...>;
  using Floats = typename Loops::Floats;
  const auto loops = std::make_shared<const Loops>(*inputs, sizes);
  const auto add = [&](const std::string& row, auto loop) {
    suite["plain " + row] = [inputs, loops, loop](Result* result) {
      const auto out = loop(*loops);
      if (result) *result = result_of(out.tensor());
      asm volatile("" : : "r"(&out) : "memory");
    };
  };
#define AT(...) [&]([[maybe_unused]] Int b, [[maybe_unused]] Int t, [[maybe_unused]] Int c) { return __VA_ARGS__; }
#define LOOP(row, ...) add(#row, [](const Loops& p) { return __VA_ARGS__; })
#define FRAMES(...) [](Int n) { return __VA_ARGS__; }
  LOOP(split_feature, p.map(p.channels, AT(p.x(b, t, c))));
  LOOP(add, p.map(p.channels, AT(p.x(b, t, c) + p.y(b, t, c))));
  LOOP(maximum, p.map(p.channels, AT(std::max(p.x(b, t, c), p.y(b, t, c)))));
  LOOP(map_elements, p.map(p.channels, AT(p.x(b, t, c) > p.gain[c] ? p.x(b, t, c) : 3 * p.gain[c])));
  LOOP(mse, p.map(p.channels, AT((p.x(b, t, c) - p.y(b, t, c)) * (p.x(b, t, c) - p.y(b, t, c)))));
  LOOP(sum, p.template fold<true>(std::cref(p.x)));
  LOOP(sum_channels, p.template fold<false>(std::cref(p.x)));
  LOOP(prod, p.template fold<true>(std::cref(p.x), 1, std::multiplies<>()));
  LOOP(softmax, p.template softmax<true>());
  LOOP(softmax_channels, p.template softmax<false>());
  LOOP(dot_rows, p.template fold<false>(AT(p.x(b, t, c) * p.y(b, t, c))));
  LOOP(reverse, p.map(p.channels, AT(p.x(b, p.lengths[b] - 1 - t, c))));
  LOOP(reverse_channels, p.map(p.channels, AT(p.x(b, t, p.channels - 1 - c))));
  LOOP(concat_list, p.map(2 * p.channels, AT(c < p.channels ? p.x(b, t, c) : p.y(b, t, c - p.channels))));
  LOOP(concat, p.stretch(FRAMES(2 * n), AT(t < p.lengths[b] ? p.x(b, t, c) : p.y(b, t - p.lengths[b], c))));
  LOOP(tile, p.stretch(FRAMES(2 * n), AT(p.x(b, t < p.lengths[b] ? t : t - p.lengths[b], c))));
  LOOP(pad, p.stretch(FRAMES(n + 3), AT(t < 1 || t > p.lengths[b] ? 5 : p.x(b, t - 1, c))));
  LOOP(pad_reflect, p.stretch(FRAMES(n + 3), AT(p.x(b, p.reflected(t - 2, p.lengths[b]), c))));
  LOOP(pad_channels, p.map(p.channels + 3, AT(p.x(b, t, p.reflected(c - 2, p.channels)))));
  LOOP(gather, p.map(1, AT(p.x(b, t, p.ids(b, t, 0)))));
  LOOP(gather_rows, p.map(p.channels, AT(p.weight[p.ids(b, t, 0) * p.channels + c])));
  LOOP(map_labels, p.map(1, AT(p.gain[p.ids(b, t, 0)])));
  LOOP(one_hot, p.map(p.channels, AT(p.ids(b, t, 0) == c ? 1.0F : 0.0F)));
  LOOP(max_pool, p.stretch(FRAMES(n / 2), AT(std::max(p.x(b, 2 * t, c), p.x(b, 2 * t + 1, c)))));
  LOOP(resize_by, p.stretch(FRAMES(2 * n), AT(p.x(b, t / 2, c))));
  add("sum_scores", [](const Loops& p) {
    Floats out = Floats(p.batch, 1, 1).filled(0);
    p.each(1, AT(out(b, 0, 0) += p.scores(b, t, 0)));
    return out;
  });
  add("rms_norm", [](const Loops& p) {
    const Floats squares = p.template fold<false>(AT(p.x(b, t, c) * p.x(b, t, c)));
    const Floats scale = p.map(1, AT(1 / std::sqrt(squares(b, t, 0) / static_cast<float>(p.channels) + 1e-6F)));
    return p.map(p.channels, AT(p.x(b, t, c) * scale(b, t, 0) * p.gain[c]));
  });
  add("cumsum", [](const Loops& p) {
    Floats out(p.batch, p.time, p.channels);
    p.each(p.channels, AT(out(b, t, c) = p.x(b, t, c) + (c > 0 ? out(b, t, c - 1) : 0)));
    return out;
  });
  add("scatter_add", [](const Loops& p) {
    Floats out = p.map(p.channels, AT(p.x(b, t, c)));
    p.each(1, AT(out(b, t, p.ids(b, t, 0)) += p.scores(b, t, 0)));
    return out;
  });
  add("last", [](const Loops& p) {
    Floats out(p.batch, 1, p.channels);
    p.each(
        1, [](Int) { return 1; }, p.channels, AT(out(b, 0, c) = p.x(b, p.lengths[b] - 1, c)));
    return out;
  });
  add("unique", [](const Loops& p) {
    typename Loops::Ints inverse(p.batch, p.time, 1);
    std::vector<Int> numbers(static_cast<std::size_t>(p.channels));
    for (Int b = 0; b < p.batch; ++b) {
      std::fill(numbers.begin(), numbers.end(), -1);
      for (Int t = 0, count = 0; t < p.lengths[b]; ++t) {
        Int& number = numbers[p.ids(b, t, 0)];
        if (number < 0) number = count++;
        inverse(b, t, 0) = number;
      }
    }
    return inverse;
  });
#undef FRAMES
#undef LOOP
#undef AT
}

}  // namespace sweep
