// The operands that the rows of operations.inc name. Unlike those of the tests, they are made once, in one storage
// order.
#pragma once

#include <axial/reflect.hpp>

#include "suite.hpp"

namespace sweep {

using namespace axial;

struct Row : Dynamic {};
struct Column : Dynamic {};
struct Channel : Dynamic, FeatureRole {};
struct Heads : Static<2> {};
struct Depth : Static<3> {};
struct Hidden : Static<32>, FeatureRole {};
struct Target : Ragged<Batch> {};
using Key = Prime<Time>;
using Space = Host;

template <class... Order>
struct Inputs {
  using Frames = Data<Order...>;
  using Scores = decltype(sum<Channel>(Frames()));

  explicit Inputs(const Sizes& given)
      : shape(Size<Batch>{given.lengths.size()}, Size<Time>{given.time}, Lengths<Time>{given.lengths},
              Size<Channel>{given.channels}),
        sizes(shape, Size<Column>{given.channels}) {
    randomize_parameters(gru_, 1, 0.1, sizes);
    randomize_parameters(lstm_, 1, 0.1, sizes);
    for (int i = 0; i < 2; ++i) cached_.append(i == 0 ? x : y, i == 0 ? y : x);
    filled_ = lengths<Time>(cached_.shape());
  }

  const auto& keys() const { return keys_; }
  const auto& scores() const { return scores_; }
  const auto& flags() const { return flags_; }
  const auto& integers() const { return integers_; }
  const auto& hidden() const { return hidden_; }
  const auto& one() const { return one_; }
  const auto& gain() const { return gain_; }
  const auto& weight() const { return weight_; }
  const auto& taps() const { return taps_; }
  const auto& permutation() const { return permutation_; }
  const auto& conv_layer() const { return conv_layer_; }
  /// The copy before is freed first, as it is for PyTorch.
  Frames& copy() const { return (written = Frames()) = x; }

  template <template <class, class, class, class> class Layer>
  const auto& layer() const {
    if constexpr (std::is_same_v<Layer<Channel, Hidden, float, Host>, decltype(gru_)>)
      return gru_;
    else
      return lstm_;
  }

  /// It holds `x` and `y` as keys, and `y` and `x` as values, and has room for as many as one of them.
  auto& cache() const {
    cached_.truncate(Lengths<Time>{filled_});
    return cached_;
  }

  Shape<Order...> shape;
  Shape<Channel, Column> sizes;
  Frames x = random_normal(shape, 1);
  Frames y = random_normal(shape, 2);
  decltype(argmax<Channel>(x)) ids = argmax<Channel>(random_normal(shape, 3));
  mutable Frames written;

 private:
  decltype(rename<Time, Key>(Frames())) keys_ = rename<Time, Key>(Frames(y));
  Scores scores_ = sum<Channel>(y);
  decltype(scores_ > 0) flags_ = scores_ > 0;
  Tensor<int, Host, Order...> integers_ = cast<int>(x * 10);
  Data<std::conditional_t<std::is_same_v<Order, Channel>, Hidden, Order>...> hidden_ =
      random_normal(copy_template_replace_dim<Channel, Hidden>(x), 4);
  Data<> one_ = ones(Shape<>{});
  Data<Channel> gain_ = random_normal(Shape<Channel>{sizes}, 5);
  Data<Channel, Column> weight_ = random_normal(sizes, 6);
  Data<Channel, Depth, Column> taps_ = random_normal(Shape<Channel, Depth, Column>{sizes}, 7);
  Labels<Column, Column> permutation_ = argsort<Column>(random_normal(Shape<Column>{sizes}, 8));
  nn::PreparedConv<Channel, Column, SlidingSame<Time, Depth>> conv_layer_{taps_};
  nn::Gru<Channel, Hidden> gru_;
  nn::Lstm<Channel, Hidden> lstm_;
  mutable nn::KvCache<float, Host, Batch, Time, Channel> cached_{
      {Shape<Batch, Channel>{shape}, Size<Time>{3 * size<Time>(shape)}}};
  std::vector<std::int64_t> filled_;
};

}  // namespace sweep
