// Backward passes. These reach each call of the engine; slow/gradient_rows.cu has every operation.
#include "support/cuda/gradients.cuh"

#ifdef AXIAL_EMULATED
#include "support/cuda/emulated.cuh"
#endif

TEST_SUITE_BEGIN("gradient");

namespace {

constexpr double gradient_tolerance = 1e-4;

template <class T, class Space>
struct Speller {
  BOOST_HANA_DEFINE_STRUCT(Speller, (nn::Linear<Channel, Vocab, T, Space>, words),
                           (nn::Linear<Column, Channel, T, Space>, mix), (Tensor<T, Space, Channel>, gain));
};

template <class T>
Speller<T, Host> random_speller() {
  Speller<T, Host> model;
  randomize_parameters(model, 1, 0.5, Shape<Channel, Column, Vocab>{Size<Channel>{8}, Size<Column>{8}, Size<Vocab>{5}});
  return model;
}

Labels<Vocab, Batch, Time> random_words(const Ints& sequence_lengths, std::uint64_t seed = 3) {
  return poisoned(argmax<Vocab>(rename<Channel, Vocab>(frames(sequence_lengths, 5, seed))), -(1LL << 40));
}

struct SpellingLoss {
  template <class Model, class Ids>
  auto operator()(const Model& model, const Ids& ids) const {
    const auto words = rename<Channel, Column>(model.words.rows(ids));
    const auto x = rms_norm<Channel>(model.mix(words, nn::Activation::gelu), model.gain);
    return cross_entropy(model.words(x, nn::Activation::tanh), ids);
  }
};

struct ScaledCube {
  float factor;
  AXIAL_HOST_DEVICE float operator()(float x) const { return factor * x * x * x; }
};

struct SlopeOfScaledCube {
  float factor;
  AXIAL_HOST_DEVICE float operator()(float x) const { return 3 * factor * x * x; }
};

}  // namespace

TEST_CASE("a gradient on the GPU is a tensor there, with zeros in its padding") {
  const auto [value, gradient] = value_and_grad(OF_A(sum_of_squares(a)), to<Cuda>(three_and_two()));
  static_assert(std::is_same_v<decltype(gradient), const Tensor<float, Cuda, Batch, Time>>);
  CHECK(item(value) == 55);
  CHECK(all_elements(to<Host>(gradient)) == reference::Values{2, 4, 6, 8, 10, 0});
}

TEST_CASE("maps, reductions and running sums, with NaN in the padding and a size of 0") {
  const auto loss = [](const auto& x, const auto& y) {
    const auto gated = eval(tanh(lazy(x) * y + sum<Batch, Time>(x)) * x);
    return sum_of_squares(cumsum<Time>(gated)) + sum_of_squares(mean<Time>(x)) + sum<AllAxes>(max<Channel>(x));
  };
  for (const int channels : {1, 8, 41}) {
    CAPTURE(channels);
    CHECK_SAME_GRADIENT(gradient_tolerance, loss, frames({5, 0, 30}, channels), frames({5, 0, 30}, channels, 2));
  }
  CHECK_SAME_GRADIENT(gradient_tolerance, loss, frames({0, 0}, 3), frames({0, 0}, 3, 2));
}

TEST_CASE("a model of layers with a tied embedding") {
  CHECK_SAME_GRADIENT(gradient_tolerance, SpellingLoss{}, random_speller<float>(), random_words({9, 0, 4}));
  CHECK_SAME_GRADIENT(gradient_tolerance, SpellingLoss{}, random_speller<float>(), random_words({3, 3}));
}

TEST_CASE("a layer in 16 bits") {
  nn::Linear<Channel, Column, Half> layer;
  randomize_parameters(layer, 1, 0.3, Shape<Channel, Column>{Size<Channel>{7}, Size<Column>{7}});
  const auto twice = [](const auto& model, const auto& x) {
    return sum<AllAxes>(model(rename<Column, Channel>(model(x, nn::Activation::silu))));
  };
  CHECK_SAME_GRADIENT(1e-2, twice, layer, frames<Half>({4, 0, 2}, 7));
}

TEST_CASE("attention, padded and packed") {
  const auto padded = [](const auto& x, const auto& y) {
    const auto values = x * y;
    return sum<AllAxes>(
        attention<Key, Channel>(x, rename<Time, Key>(x), rename<Time, Key>(values), causal<Time>, scale(0.1)) * y);
  };
  auto factors = frames({70, 0, 3}, 5, 2);
  // The kernel passes over a query whose adjoint is all zeros.
  assign(slice<Time>(factors, 20, 70), 0);
  CHECK_SAME_GRADIENT(gradient_tolerance, padded, frames({70, 0, 3}, 5), factors);
  const auto packed = [](const auto& x) {
    using Frames = Packed<Batch, Time>;
    const auto q = copy_time_flattened(x);
    const auto k = rename<Frames, Prime<Frames>>(q);
    return sum_of_squares(attention<Prime<Frames>, Channel>(q, k, k, within_sequences));
  };
  CHECK_SAME_GRADIENT(gradient_tolerance, packed, frames({35, 0, 3}, 5));
}

TEST_CASE("a recurrent layer, and a convolution") {
  const auto x = frames({5, 0, 3}, 4);
  nn::Rnn<Channel, Depth> layer;
  randomize_parameters(layer, 1, 0.7, x.shape());
  CHECK_SAME_GRADIENT(gradient_tolerance, OF_AB(sum<AllAxes>(a(b).outputs)), layer, x);
  const auto convolved = OF_AB(sum_of_squares(conv<Channel, Sliding<Time, Depth, 2, SamePadding>>(a, b)));
  CHECK_SAME_GRADIENT(gradient_tolerance, convolved, x,
                      sample(Shape<Column, Channel, Depth>{x.shape(), Size<Column>{7}}, 2));
}

TEST_CASE("writes in place, dropout, and a norm across rows") {
  const auto loss = [](const auto& x) {
    auto y = x * x;
    y *= x;
    assign(select(y, Index<Channel>{1}), 0);
    return sum<AllAxes>(x * layer_norm<Time>(dropout(y, 0.25, 7), 0.1));
  };
  CHECK_SAME_GRADIENT(gradient_tolerance, loss, frames({5, 0, 3}, 4));
}

TEST_CASE("of the updates with one id, the one that stayed gets the gradient") {
  const auto ids = to<Cuda>(from_values<Index<Column>>(rows(4), {Index<Column>{1}, {0}, {1}, {1}}));
  const auto loss = OF_ABC(sum_of_squares(scatter(b, c, a)));
  const auto table = zeros<float, Cuda>(Shape<Column>{Size<Column>{3}});
  const auto [value, gradient] = value_and_grad(loss, to<Cuda>(line<float>({1, 2, 3, 5})), table, ids);
  const float stayed = std::sqrt(item(value) - 4);
  const auto slope = [&](float update) { return update == stayed ? 2 * update : 0; };
  CHECK(to_vector(gradient) == Floats{slope(1), 4, slope(3), slope(5)});
  CHECK(slope(1) + slope(3) + slope(5) > 0);
}

TEST_CASE("a function with a derivative, a custom gradient and a checkpoint") {
  const auto loss = [](const auto& x) {
    const auto cube = with_derivatives(ScaledCube{0.5}, SlopeOfScaledCube{0.5});
    const auto square = custom_gradient(OF_A(a * a), OF_AB(a * (b + b)));
    return sum<AllAxes>(square(checkpoint(OF_AB(map_elements(b, a)), x, cube)));
  };
  // That of x^6 / 4.
  const auto gradient = grad(loss, to<Cuda>(three_and_two()));
  CHECK(to_vector(gradient) == Floats{1.5, 48, 364.5, 1536, 4687.5, 0});
}

TEST_CASE("a graph replays a backward pass, but gives no gradient that the next replay would change") {
  const auto model = to<Cuda>(random_speller<float>());
  auto graph = cuda_capture([&](const auto& ids) { return grad(SpellingLoss{}, model, ids).gain; },
                            to<Cuda>(random_words({9, 0, 4})));
  const auto ids = random_words({9, 0, 4}, 4);
  CHECK(first_difference(all_elements(to<Host>(graph(to<Cuda>(ids)))),
                         all_elements(grad(SpellingLoss{}, random_speller<float>(), ids).gain),
                         gradient_tolerance) == "");
  const auto whole = [&](const auto& words) { return grad(SpellingLoss{}, model, words); };
  CHECK(message_of<CudaError>([&] { cuda_capture(whole, to<Cuda>(ids)); }) ==
        "cuda_capture: the function returns a layer that it has made, such as a gradient, and each replay would change "
        "the earlier results. Return the layer's weight() and bias()");
}

#ifdef AXIAL_EMULATED
TEST_CASE("a backward pass never waits, and passes over a bad id") {
  const auto model = to<Cuda>(random_speller<float>());
  auto words = random_words({9, 0, 4});
  const auto ids = to<Cuda>(words);
  CHECK(record_of([&] { grad(SpellingLoss{}, model, ids); }).waits ==
        record_of([&] { SpellingLoss{}(model, ids); }).waits);

  const CudaDeferredChecks deferred;
  CHECK(record_of([&] { grad(SpellingLoss{}, model, ids); }).waits == 0);
  words.data()[1].value = 1LL << 40;
  grad(SpellingLoss{}, model, to<Cuda>(words));
  CHECK_THROWS_AS(cuda_synchronize(), IndexError);
}
#endif

TEST_SUITE_END();
