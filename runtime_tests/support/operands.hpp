// What the rows of operations.inc compute with. It needs <axial/reflect.hpp> and the axes of the tests before it.
#pragma once

#include "marks.hpp"

struct NormalWeights {
  template <class T, class Space, class S>
  auto tensor(const S& shape, std::uint64_t seed) const {
    return to<Space>(random_normal<T>(shape, seed));
  }

  template <class Space, class Layer, class Sizes>
  auto layer(Layer made, const Sizes& sizes) const {
    randomize_parameters(made, 1, 0.7, sizes);
    return to<Space>(made);
  }
};

/// `Frames` has the axes `Batch, Time, Channel`, and `Ids` has an id into `Channel` for each `Batch, Time`.
/// `Source` makes the weights.
template <class Frames, class Ids, class Source = NormalWeights>
struct Operands {
  using Space = space_t<Frames>;
  using T = element_t<Frames>;
  template <class... Axes>
  using Of = Tensor<T, Space, Axes...>;

  Frames x;
  Frames y;
  Ids ids;
  Source source = {};

  /// `y` along `Key`.
  auto keys() const { return rename<Time, Key>(y); }
  /// A number and a flag for each frame.
  auto scores() const { return sum<Channel>(y); }
  auto flags() const { return scores() > 0; }
  /// Whole numbers with the axes of `x`.
  auto integers() const { return cast<int>(x * 10); }
  /// With the static `Hidden` for `Channel`.
  auto hidden() const { return dot<Channel>(x, random<Channel, Hidden>(8)); }

  Of<> one() const { return ones<T, Space>(Shape<>{}); }
  Of<Channel> gain() const { return random<Channel>(10); }
  Of<Channel, Column> weight() const { return random<Channel, Column>(9); }
  Of<Channel, Depth, Column> taps() const { return random<Channel, Depth, Column>(11); }
  /// The ids into `Column` in reverse.
  Tensor<Index<Column>, Space, Column> permutation() const { return reverse<Column>(iota<Column>(random<Column>(0))); }

  /// A copy of `x` to write to, which `written` then holds.
  Of<Batch, Time, Channel>& copy() const { return written = x; }
  mutable Of<Batch, Time, Channel> written = {};

  template <template <class, class, class, class> class Layer>
  auto layer() const {
    return source.template layer<Space>(Layer<Channel, Depth, T, Host>(), sizes());
  }

  auto conv_layer() const { return nn::PreparedConv<Channel, Column, SlidingSame<Time, Depth>, T, Space>(taps()); }

  auto cache() const {
    nn::KvCache<T, Space, Batch, Time, Channel> filled({Shape<Batch, Channel>{x.shape()}, Size<Time>{30}});
    filled.append(x, y);
    filled.append(y, x);
    return filled;
  }

  Shape<Channel, Column> sizes() const { return {x.shape(), Size<Column>{size<Channel>(x)}}; }

  template <class... Axes>
  Of<Axes...> random(std::uint64_t seed) const {
    return source.template tensor<T, Space>(Shape<Axes...>{sizes()}, seed);
  }
};
