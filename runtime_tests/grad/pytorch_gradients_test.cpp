// Ragged batches, with NaN in their padding, against the gradients that conformance/pytorch/make_gradients.py stored.
#include <axial/grad.hpp>

#include "support/reference.hpp"

TEST_SUITE_BEGIN("pytorch gradients");

namespace pytorch_gradients {

struct Two : Static<2> {};
struct Out : Static<3> {};
struct Taps : Static<3> {};
struct OtherTaps : Static<3> {};
struct Down : Ragged<Batch> {};
struct Across : Ragged<Batch> {};
using Square = nn::SlidingWindows<Sliding<Down, Taps, 1, SamePadding>, Sliding<Across, OtherTaps, 1, SamePadding>>;

/// All inputs and parameters, so that one `value_and_grad` serves every case.
template <class Space>
struct Inputs {
  template <class... Axes>
  using Array = Tensor<float, Space, Axes...>;
  using Frames = Array<Batch, Time, Hidden>;
  using Gru = nn::Gru<Hidden, Two, float, Space>;
  BOOST_HANA_DEFINE_STRUCT(Inputs, (Frames, frames), (Frames, others), (Frames, values),
                           (Array<Batch, Two, Down, Across>, pixels), (Array<Heads, Row, Column>, offsets),
                           (Array<Hidden>, gain), (Array<Hidden>, shift), (Array<Hidden, Taps>, taps),
                           (Array<Two, Hidden, Taps>, w), (Array<Two>, b), (Array<Out, Two, Taps, OtherTaps>, w2),
                           (Array<Out>, b2), (nn::Linear<Hidden, Out, float, Space>, linear),
                           (nn::PreparedConv<Two, Out, Square, float, Space>, filter),
                           (nn::BatchNorm<Hidden, float, Space>, norm), (nn::Rnn<Hidden, Two, float, Space>, rnn),
                           (Gru, gru), (nn::Lstm<Hidden, Two, float, Space>, lstm),
                           (nn::Stacked<nn::Bidirectional<Gru>>, stack));
};

using In = Inputs<Grad<Host>>;
using Value = Tensor<float, Grad<Host>>;

const SafeTensors& file() {
  static const SafeTensors stored(AXIAL_TESTS "/conformance/pytorch/gradients.safetensors");
  return stored;
}

Inputs<Host> stored_inputs() {
  Inputs<Host> in;
  in.norm = nn::BatchNorm<Hidden>({/*momentum=*/0.3, /*epsilon=*/0.01});
  Naming naming;
  naming.name_of =
      replacing({{"w", "filter1d.weight"}, {"b", "filter1d.bias"}, {"w2", "filter.weight"}, {"b2", "filter.bias"}});
  naming.ignored = {""};
  load_parameters(in, file(), naming);
  for (auto* x : {&in.frames, &in.others, &in.values})
    *x = poisoned(Data<Batch, Time, Hidden>(with_lengths<Time>(*x, {3, 5, 1})), junk);
  in.pixels = poisoned(decltype(in.pixels)(with_lengths<Across>(with_lengths<Down>(in.pixels, {4, 3}), {3, 5})), junk);
  return in;
}

const Inputs<Host>& inputs() {
  static const Inputs<Host> in = stored_inputs();
  return in;
}

void append(Floats& all, const Floats& more) { all.insert(all.end(), more.begin(), more.end()); }

/// Where the values differ from the stored ones, or nothing.
std::string unlike(const std::string& name, const Floats& found) {
  const Floats expected = to_vector(file().load<Data<Row>>(name));
  if (found.size() != expected.size()) return std::to_string(found.size()) + " values in " + name;
  for (std::size_t i = 0; i < found.size(); ++i) {
    if (!reference::is_close(found[i], expected[i], 2e-5))
      return name + "[" + std::to_string(i) + "] is " + std::to_string(found[i]) + ", not " +
             std::to_string(expected[i]);
  }
  return "";
}

/// Compares the value of `f`, and its gradients by the `fields`, with the case `name`. All others must be zeros.
std::string unlike(const std::string& name, const reference::Names& fields, const std::function<Value(const In&)>& f,
                   const Inputs<Host>& in = inputs()) {
  const auto result = value_and_grad(f, in);
  std::map<std::string, Floats> gradients;
  for_each_parameter(result.gradient, [&](const std::string& path, const auto& x) {
    const bool is_state = path.rfind("norm.running", 0) == 0;
    if constexpr (std::is_same_v<element_t<decltype(x)>, float>)
      append(gradients[is_state ? path : path.substr(0, path.find('.'))], to_vector(x));
  });
  Floats found{item(result.value)};
  for (const std::string& field : fields) {
    append(found, gradients.at(field));
    gradients.erase(field);
  }
  for (const auto& [field, values] : gradients) {
    if (values != Floats(values.size())) return field + " has a gradient";
  }
  return unlike(name, found);
}

template <class X>
Value sines(const X& x) {
  return sum<AllAxes>(sin(x));
}

/// The ids `count * 5 % size`, where `count` numbers the valid frames.
template <class A>
auto frame_labels() {
  auto labels = full<Index<A>>(Shape<Batch, Time>{inputs().frames.shape()}, -9);
  int count = 0;
  for (const auto b : indices<Batch>(labels)) {
    for (const auto t : indices<Time>(labels, b)) labels(b, t) = Index<A>{count++ * 5 % static_size_v<A>};
  }
  return to<Grad<Host>>(labels);
}

#define OF_IN(...) [&](const In& in) -> Value { return __VA_ARGS__; }
#define SINES(...) OF_IN(sines(__VA_ARGS__))

TEST_CASE("a linear layer with each activation, and as an embedding") {
  using A = nn::Activation;
  const std::map<std::string, A> activations{
      {"none", A::none}, {"relu", A::relu},       {"gelu", A::gelu}, {"gelu_tanh", A::gelu_tanh},
      {"silu", A::silu}, {"sigmoid", A::sigmoid}, {"tanh", A::tanh}};
  for (const auto& kind : activations)
    CHECK(unlike("Linear." + kind.first, {"frames", "linear"}, SINES(in.linear(in.frames, kind.second))) == "");
  CHECK(unlike("Linear.rows", {"frames", "linear"},
               SINES(in.linear(in.linear.rows(frame_labels<Out>()) * in.frames))) == "");
}

TEST_CASE("the norms") {
  CHECK(unlike("layer_norm", {"frames", "gain", "shift"}, SINES(layer_norm<Hidden>(in.frames, in.gain, in.shift))) ==
        "");
  CHECK(unlike("rms_norm", {"frames", "gain"}, SINES(rms_norm<Hidden>(in.frames, in.gain))) == "");
  CHECK(unlike("batch_norm", {"frames", "gain", "shift"}, SINES(batch_norm<Hidden>(in.frames, in.gain, in.shift))) ==
        "");
}

TEST_CASE("running statistics after three steps with weight decay, and both modes") {
  Inputs<Host> trained = inputs();
  optim::SgdOptions options;
  options.rate = 0.05;
  options.weight_decay = 0.5;
  optim::Sgd<nn::BatchNorm<Hidden>> optimizer(trained.norm, options);
  for (int step = 1; step <= 3; ++step) {
    const auto loss = [](const auto& norm, const auto& x) { return sines(norm(x, nn::Mode::training)); };
    optimizer.step(trained.norm, grad(loss, trained.norm, trained.frames * step + step));
  }
  Floats state;
  for_each_parameter(trained.norm,
                     [&](const std::string& /*path*/, const auto& x) { append(state, to_vector(cast<float>(x))); });
  CHECK(unlike("BatchNorm.trained", state) == "");
  CHECK(unlike("BatchNorm.inference", {"frames", "norm"}, SINES(in.norm(in.frames, nn::Mode::inference)), trained) ==
        "");
  CHECK(unlike("BatchNorm.training", {"frames", "norm"}, SINES(in.norm(in.frames, nn::Mode::training)), trained) == "");
}

TEST_CASE("attention, and causal attention with a bias") {
  const auto attend = [](const In& in, const auto&... options) {
    const auto heads = [](const In::Frames& x) { return split<Hidden, Heads, Depth>(x); };
    return attention<Key, Depth>(heads(in.frames), rename<Time, Key>(heads(in.others)),
                                 rename<Time, Key>(heads(in.values)), options...);
  };
  CHECK(unlike("attention", {"frames", "others", "values"}, SINES(attend(in))) == "");
  CHECK(unlike("attention.causal", {"frames", "others", "values", "offsets"},
               SINES(attend(in, causal<Time>, bias(rename<Column, Key>(rename<Row, Time>(in.offsets)))))) == "");
}

TEST_CASE("convolutions and pools of sequences") {
  using Window = Windowed<Time, 3, 2, SamePadding>;
  CHECK(unlike("conv1d", {"frames", "w", "b"},
               SINES(conv<Hidden, Sliding<Time, Taps, 2, SamePadding, 2>>(in.frames, in.w, in.b))) == "");
  CHECK(unlike("depthwise", {"frames", "taps"},
               SINES(conv<Sliding<Time, Taps, 1, Padding<2, 0>>>(in.frames, in.taps))) == "");
  CHECK(unlike("conv_transpose", {"frames", "w", "b"},
               SINES(conv_transpose<Hidden, Sliding<Time, Taps, 2, SamePadding>>(in.frames, in.w, in.b))) == "");
  CHECK(unlike("max_pool", {"frames"}, SINES(max_pool<Window>(in.frames))) == "");
  CHECK(unlike("avg_pool", {"frames"}, SINES(avg_pool<Window>(in.frames))) == "");
}

TEST_CASE("convolutions and pools of images of different sizes") {
  CHECK(unlike("conv2d", {"pixels", "w2", "b2"},
               SINES(conv<Two, Sliding<Down, Taps, 2, SamePadding>, Sliding<Across, OtherTaps>>(in.pixels, in.w2,
                                                                                                in.b2))) == "");
  CHECK(unlike("PreparedConv", {"pixels", "filter"}, SINES(in.filter(in.pixels, nn::Activation::silu))) == "");
  CHECK(unlike("max_pool2d", {"pixels"}, SINES(max_pool<Windowed<Down, 2, 1>, Windowed<Across, 2, 1>>(in.pixels))) ==
        "");
  CHECK(unlike("avg_pool2d", {"pixels"},
               SINES(avg_pool<Windowed<Down, 3, 1, SamePadding>, Windowed<Across, 3, 2, SamePadding>>(
                   in.pixels, PoolCount::window))) == "");
}

TEST_CASE("recurrent layers, by their outputs and their last states") {
  const auto of_all = [](const auto& run) { return sines(run.outputs) + sines(run.state); };
  CHECK(unlike("Rnn", {"frames", "rnn"}, OF_IN(of_all(in.rnn(in.frames)))) == "");
  CHECK(unlike("Gru", {"frames", "gru"}, OF_IN(of_all(in.gru(in.frames)))) == "");
  CHECK(unlike("Lstm", {"frames", "lstm"}, [](const In& in) {
          const auto run = in.lstm(in.frames);
          return sines(run.outputs) + sines(run.state.hidden) + sines(run.state.cell);
        }) == "");
  CHECK(unlike("Stacked", {"frames", "stack"}, [](const In& in) {
          const auto run = in.stack(in.frames);
          return sines(run.outputs) + sines(run.state[0]) + sines(run.state[1]);
        }) == "");
}

TEST_CASE("the losses that compare two tensors") {
  const reference::Names both{"frames", "others"};
  CHECK(unlike("mse", both, SINES(mse(in.frames, in.others))) == "");
  CHECK(unlike("l1_loss", both, SINES(l1_loss(in.frames, in.others))) == "");
  CHECK(unlike("huber_loss", both, SINES(huber_loss(in.frames, in.others, 0.7))) == "");
  CHECK(unlike("binary_log_loss", both, SINES(binary_log_loss(sigmoid(in.frames), sigmoid(in.others)))) == "");
  CHECK(unlike("soft_cross_entropy", both, SINES(soft_cross_entropy<Hidden>(in.frames, softmax<Hidden>(in.others)))) ==
        "");
}

TEST_CASE("the losses against labels") {
  const auto labels = frame_labels<Hidden>;
  CHECK(unlike("hinge_loss", {"frames"}, SINES(hinge_loss(in.frames, labels(), 0.5))) == "");
  CHECK(unlike("cross_entropy", {"frames"}, SINES(cross_entropy(in.frames, labels()))) == "");
  CHECK(unlike("cross_entropy.smoothed", {"frames"}, SINES(cross_entropy(in.frames, labels(), 0.2, per_entry))) == "");
  CHECK(unlike("smoothing_cross_entropy", {"frames"}, SINES(smoothing_cross_entropy(in.frames, labels(), 0.9))) == "");

  const auto words = [](const Ints& lengths, const Ints& ids) {
    return from_values<Index<Hidden>, Grad<Host>>(Shape<Batch, Target>{Size<Batch>{3}, Lengths<Target>{lengths}}, ids);
  };
  CHECK(unlike("ctc_loss", {"frames"}, SINES(ctc_loss(in.frames, words({2, 3, 0}, {1, 4, -9, 2, 2, 0, -9, -9, -9})))) ==
        "");
  CHECK(unlike("ctc_loss.zeroed", {"frames"},
               SINES(ctc_loss(in.frames, words({3, 3, 1}, {3, 3, 1, 5, 1, 5, 2, 0, 0}), 0, zero_infinity,
                              per_entry))) == "");
}

#undef OF_IN
#undef SINES

}  // namespace pytorch_gradients

TEST_SUITE_END();
