#pragma once

#include <axial/reflect.hpp>

namespace tagger {

using namespace axial;

struct Input : Static<40>, FeatureRole {};
struct Hidden : Static<64>, FeatureRole {};
/// The last is CTC's blank.
struct Tag : Static<5> {};
using Both = Merged<Direction, Hidden>;

template <class Space>
struct Tagger {
  BOOST_HANA_DEFINE_STRUCT(Tagger, (nn::Bidirectional<nn::Lstm<Input, Hidden, float, Space>>, encoder),
                           (nn::Linear<Both, Tag, float, Space>, output));

  Tensor<float, Space, Batch, Time, Tag> operator()(const Tensor<float, Space, Batch, Time, Input>& frames) const {
    return log_softmax<Tag>(output(merge<Direction, Hidden>(encoder(frames).outputs)));
  }
};

}  // namespace tagger
