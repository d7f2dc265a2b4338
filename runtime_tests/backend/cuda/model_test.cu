#include <axial/reflect.hpp>

#include "support/cuda/compare.cuh"

TEST_SUITE_BEGIN("model");

TEST_CASE("convolutions and pools") {
  for (const int channels : {0, 5}) {
    const auto x = frames({9, 0, 4}, channels);
    const auto w = sample(Shape<Column, Channel, Depth>{x.shape(), Size<Column>{7}}, 2);
    CHECK_SAME(OF_AB(conv<Channel, Sliding<Time, Depth, 2, SamePadding>>(a, b)), x, w);
    CHECK_SAME(OF_AB(conv_transpose<Channel, Sliding<Time, Depth, 2>>(a, b)), x, w);
    CHECK_SAME(OF_A(avg_pool<Windowed<Time, 3, 2, SamePadding>>(a)), x);
  }
}

TEST_CASE_TEMPLATE("a recurrent layer", Layer, nn::Lstm<Channel, Depth>, nn::Gru<Channel, Depth>,
                   nn::Rnn<Channel, Depth>, nn::ReluRnn<Channel, Depth>) {
  const auto x = frames({5, 0, 3, 5, 1, 2, 4}, 4);
  Layer layer;
  randomize_parameters(layer, 1, 0.7, x.shape());
  CHECK_SAME([&](const auto& a) { return to<space_t<decltype(a)>>(layer)(a).outputs; }, x);
}

TEST_CASE("a layer moves to the GPU and back") {
  nn::Linear<Depth, Hidden> layer;
  randomize_parameters(layer, 1, 1);
  const auto back = to<Host>(to<Cuda>(layer));
  CHECK(to_vector(back.weight()) == to_vector(layer.weight()));
  CHECK(to_vector(back.bias()) == to_vector(layer.bias()));
}

TEST_CASE("a search with a cache") {
  const auto search = [](const auto& start) {
    nn::KvCache<float, space_t<decltype(start)>, Batch, Beam, Time, Depth> cache({start.shape(), Size<Time>{3}});
    auto x = dense(start);
    for (int step = 0; step < 3; ++step) {
      cache.append(x, x);
      x = cache.template attend<Depth>(x);
      const auto choices = beam_search(x, 4);
      cache.reorder(choices.src_beams);
      x = select_src_beams(x, choices.src_beams) * choices.scores;
    }
    return x;
  };
  CHECK_SAME(search, sample(Shape<Batch, Beam, Depth>{Size<Batch>{2}, Size<Beam>{4}}, 1));
}

TEST_SUITE_END();
