// The examples' own models, in the spaces that only record.
#include <axial/distributed.hpp>
#include <minilm/model.hpp>
#include <tagger.hpp>
#include <whisper/model.hpp>

#include "draw.hpp"

namespace draw {
namespace {

using namespace axial;

void trace_minilm() {
  using minilm::Vocab;
  minilm::Model<Trace> model;
  model.layers.resize(6);
  declare_parameters(model, minilm::published_sizes());
  model(placeholder<Index<Vocab>>("tokens", Shape<Batch, Time>{Size<Batch>{3}, Lengths<Time>{12, 5, 8}}));
}

/// Small enough to be read at the width of a page.
void trace_attention() {
  minilm::Layer<Trace, float> layer;
  declare_parameters(layer);
  layer.attend(placeholder("x", Shape<Batch, Time, minilm::Hidden>{Size<Batch>{3}, Lengths<Time>{12, 5, 8}}));
}

void trace_whisper() {
  using whisper::Vocab, whisper::Frame, whisper::Mel;
  whisper::Model<Trace> model;
  model.encoder.layers.resize(4);
  model.decoder.layers.resize(4);
  declare_parameters(model, Shape<Vocab>{Size<Vocab>{51865}});
  const Shape<Time, Batch, Beam> text{Size<Time>{4}, Size<Batch>{1}, Size<Beam>{1}};
  auto memory = model.decoder.listen(model.encoder(placeholder("log-mel features", Shape<Batch, Frame, Mel>{text})), 5);
  const auto logits = model.decoder(placeholder<Index<Vocab>>("prompt", text), memory);
  const NameScope scope("search");
  beam_search(log_softmax<Vocab>(logits), 5);
}

void trace_tagger() {
  tagger::Tagger<Trace> model;
  declare_parameters(model);
  model(placeholder("frames", Shape<Batch, Time, tagger::Input>{Size<Batch>{3}, Lengths<Time>{4, 2, 3}}));
}

/// Attention whose heads are not merged before the residual connection.
void trace_broken() {
  using minilm::Hidden, minilm::Heads, minilm::Depth, minilm::Key;
  const auto x = placeholder<float, Sketch>("x", Shape<Batch, Time, Hidden>{Size<Batch>{2}, Lengths<Time>{5, 3}});
  const auto gain = parameter<float, Sketch>("gain", Shape<Hidden>{});
  const auto heads = split<Hidden, Heads, Depth>(x);
  const auto keys = rename<Time, Key>(heads);
  mean<Time>(rms_norm<Hidden>(x + attention<Key, Depth>(heads, keys, keys), gain));
}

namespace small {

struct Vocab : Static<1000> {};
struct Hidden : Static<16> {};
struct Out : Static<8> {};

template <class Space>
struct Model {
  BOOST_HANA_DEFINE_STRUCT(Model, (Tensor<float, Space, Vocab, Hidden>, table), (Tensor<float, Space, Hidden, Out>, w),
                           (Tensor<float, Space, Out>, bias));
};

void trace_gradient() {
  const auto loss = [](const auto& model, const auto& ids) {
    const auto x = named("x", gather(model.table, ids));
    const auto y = named("y", dot<Hidden>(x, model.w) + model.bias);
    return named("loss", sum<AllAxes>(tanh(y)));
  };
  Model<Trace> traced;
  declare_parameters(traced);
  grad(loss, traced, placeholder<Index<Vocab>>("ids", Shape<Batch, Time>{Size<Batch>{2}, Lengths<Time>{5, 3}}));
}

}  // namespace small

namespace sharded {

struct Ranks : Dynamic {};
struct Hidden : Static<512> {};
struct Inner : Dynamic {};
using Own = dist::Shard<Inner, Ranks>;

template <class Space>
struct FeedForward {
  BOOST_HANA_DEFINE_STRUCT(FeedForward, (nn::Linear<Hidden, Own, float, Space>, up),
                           (nn::Linear<Own, Hidden, float, Space>, down));
};

void trace_shards() {
  const dist::Mesh<Ranks> mesh(Size<Ranks>{4});
  const auto loss = [&](const auto& model, const auto& x) {
    const auto inner = named("inner", model.up(rms_norm<Hidden>(x), nn::Activation::relu));
    return sum<AllAxes>(x + named("y", dist::linear(mesh, model.down, inner)));
  };
  FeedForward<Trace> block;
  declare_parameters(block, Shape<Own>{Size<Own>{mesh.part(3072).size()}});
  grad(loss, block, placeholder("x", Shape<Batch, Hidden>{Size<Batch>{32}}));
}

}  // namespace sharded
}  // namespace

bool trace_model(const std::string& name, DrawOptions& options) {
  if (name == "minilm") {
    options.title = "all-MiniLM-L6-v2";
    trace_minilm();
  } else if (name == "attention") {
    options.title = "One attention block of all-MiniLM-L6-v2";
    if (options.compact) options.show_parameters = false;  // Their print is the smallest.
    trace_attention();
  } else if (name == "whisper") {
    options.title = "whisper-tiny: the first step of a search";
    options.depth = 2;
    trace_whisper();
  } else if (name == "bilstm") {
    options.title = "A bidirectional LSTM tagger";
    trace_tagger();
  } else if (name == "broken") {
    options.title = "Heads that were never merged";
    trace_broken();
  } else if (name == "gradient") {
    options.title = "A function and its backward pass";
    small::trace_gradient();
  } else if (name == "shards") {
    options.title = "A feed-forward block on the first of four ranks";
    sharded::trace_shards();
  }
  return !options.title.empty();
}

}  // namespace draw
