#pragma once

#include <axial/nn.hpp>

namespace tagger {

using namespace axial;

struct Input : Static<40>, FeatureRole {};
struct Hidden : Static<64>, FeatureRole {};
/// The last is CTC's blank.
struct Tag : Static<5> {};
using Both = Merged<Direction, Hidden>;

template <class Space>
struct Tagger {
  using Lstm = nn::Lstm<Input, Hidden, float, Space>;

  nn::Bidirectional<Lstm> encoder;
  nn::Linear<Both, Tag, float, Space> output;

  Tensor<float, Space, Batch, Time, Tag> operator()(const Tensor<float, Space, Batch, Time, Input>& frames) const {
    return log_softmax<Tag>(output(merge<Direction, Hidden>(encoder(frames).outputs)));
  }

  static Tagger with_random_weights() {
    using Gates = typename Lstm::Gates;
    std::uint64_t seed = 0;
    const auto draw = [&](auto shape) { return random_uniform<float, Space>(shape, ++seed, -0.2, 0.2); };
    const auto lstm = [&] {
      return Lstm{{draw(Shape<Gates, Input>{}), draw(Shape<Gates>{})},
                  {draw(Shape<Gates, Hidden>{}), draw(Shape<Gates>{})}};
    };
    return {{lstm(), lstm()}, {draw(Shape<Tag, Both>{}), draw(Shape<Tag>{})}};
  }
};

}  // namespace tagger
