// value_and_grad: what it takes and gives, and writes in place.
#include <doctest/doctest.h>

#include <axial/grad.hpp>
#include <random>
#include <thread>

#include "../support/axes.hpp"
#include "../support/reference.hpp"

namespace {

template <class Space, class T = float>
struct TwoLayers {
  using Up = nn::Linear<Depth, Hidden, T, Space>;
  using Down = nn::LinearWithoutBias<Hidden, Depth, T, Space>;
  using Gain = Tensor<T, Space, Hidden>;
  using Counts = Tensor<int, Space, Heads>;
  BOOST_HANA_DEFINE_STRUCT(TwoLayers, (Up, up), (std::vector<Gain>, gains), (Down, down), (Counts, counts),
                           (double, rate));

  template <class X>
  auto operator()(const X& x) const {
    return down(up(x, nn::Activation::gelu) * gains[0] * rate);
  }
};

TwoLayers<Host> two_layers() {
  TwoLayers<Host> model;
  model.gains.resize(2);
  model.rate = 0.5;
  randomize_parameters(model, 1, 0.8);
  assign(model.counts, 3);
  return model;
}

const auto total = [](const auto& x) { return sum<AllAxes>(x); };

}  // namespace

TEST_CASE("a gradient has the type and the lengths of its parameter, and zeros in the padding") {
  const auto x = three_and_two();
  const auto [value, gradient] = value_and_grad([](const auto& y) { return sum<Batch, Time>(y * y); }, x);
  static_assert(std::is_same_v<decltype(value), const Data<>>);
  static_assert(std::is_same_v<decltype(gradient), const Data<Batch, Time>>);
  CHECK(item(value) == 55);
  CHECK(lengths<Time>(gradient) == Ints{3, 2});
  CHECK(Floats(gradient.data(), gradient.data() + 6) == Floats{2, 4, 6, 8, 10, 0});
}

TEST_CASE("the gradient by a view is a tensor, and that of an unused parameter is zero") {
  const auto x = line<float>({1, 2, 3, 4});
  const auto every_other = slice<Row>(x, 0, 4, 2);
  const auto gradient = grad([](const auto& y) { return lazy(sum<Row>(y * y)) + 1; }, every_other);
  static_assert(std::is_same_v<decltype(gradient), const Data<Row>>);
  CHECK(to_vector(gradient) == Floats{2, 6});
  CHECK(to_vector(grad([](const auto& /*y*/, const auto& c) { return sum<Row>(c); }, x, x)) == Floats{0, 0, 0, 0});
}

TEST_CASE("constants arrive without a copy, and other arguments as they are") {
  const auto x = line<float>({1, 2});
  const auto c = line<float>({3, 4});
  int calls = 0;
  const auto f = [&](const auto& y, const auto& whole, const auto& view, const auto& chain, int& count, double factor) {
    CHECK(y.data() == x.data());
    CHECK(whole.data() == c.data());
    ++count;
    return sum<Row>(y * (whole + view + chain)) * factor;
  };
  CHECK(to_vector(grad(f, x, c, slice<Row>(c, 0, 2), lazy(c) * 2, calls, 0.5)) == Floats{6, 8});
  CHECK(calls == 1);
}

TEST_CASE("a function that takes its arguments by value changes only its copies") {
  const auto x = line<float>({1, 2});
  auto c = line<float>({3, 4});
  const auto f = [](auto y, auto z) {
    z += 1;
    y *= z;
    return sum<Row>(y);
  };
  CHECK(to_vector(grad(f, x, c)) == Floats{4, 5});
  CHECK(to_vector(x) == Floats{1, 2});
  CHECK(to_vector(c) == Floats{3, 4});
}

TEST_CASE("the gradient of a model is a model") {
  const auto model = two_layers();
  const auto x = random_normal(Shape<Batch, Time, Depth>{batch_of({3, 1})}, 2);
  const auto loss = [](const auto& m, const auto& in) { return sum<AllAxes>(tanh(m(in))); };
  const auto [value, gradient] = value_and_grad(loss, model, x);
  static_assert(std::is_same_v<decltype(gradient), const TwoLayers<Host>>);
  CHECK(item(value) == doctest::Approx(item(loss(model, x))));

  const auto before = dot<Depth>(x, model.up.weight()) + model.up.bias();
  const auto out_slope = 1 - pow(tanh(model(x)), 2);
  const auto hidden_slope = dot<Depth>(out_slope, model.down.weight()) * 0.5;
  const auto gelu_slope = (1 + erf(before * 0.70710678)) / 2 + before * exp(-before * before / 2) * 0.39894228;
  const auto before_slope = hidden_slope * model.gains[0] * gelu_slope;
  using reference::table;
  CHECK(mismatch(gradient.down.weight(), table(dot<Batch, Time>(out_slope, gelu(before) * model.gains[0] * 0.5))) ==
        "");
  CHECK(mismatch(gradient.gains[0], table(sum<Batch, Time>(hidden_slope * gelu(before)))) == "");
  CHECK(mismatch(gradient.up.bias(), table(sum<Batch, Time>(before_slope))) == "");
  CHECK(mismatch(gradient.up.weight(), table(dot<Batch, Time>(before_slope, x))) == "");
  CHECK(to_vector(gradient.gains[1]) == Floats(6, 0));
  CHECK(to_vector(gradient.counts) == std::vector{0, 0});
  CHECK(gradient.rate == 0.5);
}

TEST_CASE("a model among the constants passes the gradient to its input, also if it is quantised") {
  const auto weight = random_normal(Shape<Feature<32>, Depth>{}, 1);
  const nn::QuantizedLinear<Feature<32>, Depth> layer(weight, nn::WeightFormat::q8_0);
  const auto x = random_normal(Shape<Feature<32>>{}, 2);
  const auto gradient = grad([](const auto& y, const auto& frozen) { return sum<Depth>(frozen(y)); }, x, layer);
  CHECK(mismatch(gradient, reference::table(sum<Depth>(layer.weight()))) == "");
}

TEST_CASE("a tied embedding adds to the gradient of its layer") {
  const nn::LinearWithoutBias<Heads, Depth> layer(Data<Depth, Heads>{1, 2, 3, 4, 5, 6});
  const auto ids = from_values<Index<Depth>>(rows(3), {2, 0, 2});
  const auto f = [](const auto& tied, const auto& at) { return sum<AllAxes>(tied(tied.rows(at))); };
  // As outputs, each row gets the sum of the rows that were looked up. As an input, it gets the sum of all rows.
  CHECK(to_vector(grad(f, layer, ids).weight()) == Floats{20, 26, 11, 14, 29, 38});
}

TEST_CASE("a gradient flows through a layer's weight() and bias()") {
  const nn::Linear<Heads, Depth> layer(Data<Depth, Heads>{1, 2, 3, 4, 5, 6}, Data<Depth>{1, 2, 3});
  const auto gradient = grad([](const auto& own) { return sum<AllAxes>(own.weight() * own.bias()); }, layer);
  CHECK(to_vector(gradient.weight()) == Floats{1, 1, 2, 2, 3, 3});
  CHECK(to_vector(gradient.bias()) == Floats{3, 7, 11});
}

TEST_CASE("writes in place leave the earlier steps their values") {
  const auto x = line<float>({1, 2, 3});
  SUBCASE("repeated squaring") {
    const auto f = [](auto y) {
      y *= y;
      y *= y;
      return sum<Row>(y);
    };
    CHECK(to_vector(grad(f, x)) == Floats{4, 32, 108});
  }
  SUBCASE("an overwritten part has no gradient") {
    const auto f = [](auto y) {
      const auto squares = y * y;
      assign(slice<Row>(y, 1, 2), 7);
      return sum<Row>(y + squares);
    };
    CHECK(to_vector(grad(f, x)) == Floats{3, 4, 7});
  }
  SUBCASE("a write that overlaps what it reads") {
    const auto f = [](auto y) {
      slice<Row>(y, 1, 3) *= slice<Row>(y, 0, 2);
      assign(slice<Row>(y, 0, 2), slice<Row>(y, 1, 3));
      return sum<Row>(y);
    };
    // It is x0 x1 + 2 x1 x2.
    CHECK(to_vector(grad(f, x)) == Floats{2, 7, 4});
  }
  SUBCASE("a result that its own step needs") {
    const auto f = [](auto y) {
      assign(y, sqrt(lazy(y)));
      assign(y, relu(lazy(y)));
      y *= 4;
      return sum<Row>(y);
    };
    CHECK(to_vector(grad(f, line<float>({1, 4, 16}))) == Floats{2, 1, 0.5});
  }
  SUBCASE("a mask and ids that change later") {
    const auto f = [](const auto& y) {
      auto keeps = y > 1;
      auto ids = rename<Row, Column>(iota<Row>(y));
      const auto kept = gather(where(keeps, y, 0), ids);
      assign(keeps, false);
      assign(ids, Index<Row>{0});
      return sum<Column>(kept);
    };
    CHECK(to_vector(grad(f, x)) == Floats{0, 1, 1});
  }
  SUBCASE("a buffer that is filled step by step") {
    const auto f = [](const auto& y) {
      auto products = ones_like(y);
      for (std::int64_t i = 1; i < 3; ++i)
        select(products, Index<Row>{i}) = select(products, Index<Row>{i - 1}) * select(y, Index<Row>{i});
      return sum<Row>(products);
    };
    CHECK(to_vector(grad(f, x)) == Floats{0, 4, 2});
  }
}

TEST_CASE("random programs of views and writes agree with finite differences") {
  const auto program = [](const auto& x, std::uint32_t seed) {
    std::mt19937 random(seed);
    const auto below = [&](std::int64_t count) { return static_cast<std::int64_t>(random() % count); };
    std::vector<std::decay_t<decltype(x)>> pool{x, x * 0.5, ones_like(x)};
    const auto pick = [&]() -> auto& { return pool[below(static_cast<std::int64_t>(pool.size()))]; };
    for (int step = 0; step < 12; ++step) {
      const std::int64_t count = 1 + below(3);
      const auto part = [&] {
        const std::int64_t stride = 1 + below(2);
        const std::int64_t first = below(6 - (count - 1) * stride);
        return slice<Row>(pick(), first, first + (count - 1) * stride + 1, stride);
      };
      auto out = part();
      const auto a = part();
      const auto b = part();
      const auto& left = pick();
      const auto& right = pick();
      switch (below(9)) {
        case 0: assign(out, a); break;
        case 1: out += a; break;
        case 2: out *= a; break;
        case 3: assign(out, tanh(lazy(a))); break;
        case 4: out -= sin(lazy(a)) * b; break;
        case 5: assign(out, 0.3); break;
        case 6: pick() += dot<Row>(a, b) * 0.2; break;
        case 7: pool.push_back(left + right); break;
        default: pool.push_back(softmax<Row>(left) * cumsum<Row>(right));
      }
    }
    return sum<Row>(pool[0] * pool[1] + pool.back());
  };
  for (std::uint32_t seed = 0; seed < 300; ++seed) {
    CAPTURE(seed);
    const auto x = random_uniform<double>(rows(6), seed, -1, 1);
    const auto along = random_normal<double>(rows(6), seed);
    const auto value = [&](double step) { return item(program(x + along * step, seed)); };
    CHECK(item(dot<Row>(grad(program, x, seed), along)) ==
          doctest::Approx((value(1e-6) - value(-1e-6)) / 2e-6).epsilon(1e-6));
  }
}

TEST_CASE("an entry that other lengths leave out has no gradient") {
  const auto f = [](const auto& y) {
    const auto moved = with_lengths<Time>(y * 2, {2, 3});
    return total(where(iota<Time>(moved) < 2, moved, 0));
  };
  // This leaves NaN in the memory that an adjoint gets.
  std::vector<Data<Batch, Time>>(16, full(batch_of({3, 3}), junk)).clear();
  CHECK(to_vector(grad(f, three_and_two())) == Floats{2, 2, 0, 2, 2, 0});
}

TEST_CASE("ties share the gradient") {
  const auto x = line<float>({3, 1, 3, 0});
  CHECK(to_vector(grad([](const auto& y) { return max<Row>(y); }, x)) == Floats{0.5, 0, 0.5, 0});
  CHECK(to_vector(grad([](const auto& y) { return total(maximum(y, 1)); }, x)) == Floats{1, 0.5, 1, 0});
  CHECK(to_vector(grad([](const auto& y) { return total(minimum(y, 1)); }, x)) == Floats{0, 0.5, 0, 1});
  CHECK(to_vector(grad([](const auto& y) { return total(clip(y, 1, 2)); }, x)) == Floats{0, 1, 0, 0});
  CHECK(to_vector(grad([](const auto& y) { return total(relu(y) + abs(y)); }, x)) == Floats{2, 2, 2, 0});
}

TEST_CASE("of the updates with one id, the one that stays has the gradient") {
  const auto ids = from_values<Index<Depth>>(rows(3), {1, 1, 2});
  const auto updates = [](const auto& y, const auto& at) { return total(scatter(Shape<Depth>{}, at, y)); };
  const auto stayed = scatter(Shape<Depth>{}, ids, line<float>({1, 0, 0}))(Index<Depth>{1});
  CHECK(to_vector(grad(updates, line<float>({5, 6, 7}), ids)) == Floats{stayed, 1 - stayed, 1});
  CHECK(to_vector(grad(updates, line<float>({5, 5, 7}), ids)) == Floats{0.5, 0.5, 1});
  const auto target = [](const auto& y, const auto& at, const auto& values) { return total(scatter(y, at, values)); };
  CHECK(to_vector(grad(target, Data<Depth>{1, 2, 3}, ids, line<float>({5, 6, 7}))) == Floats{1, 0, 0});
}

TEST_CASE("the gradient of a product is right at zeros") {
  const auto x = from_values(grid(3, 3), {2, 3, 4, 2, 0, 4, 0, 3, 0});
  CHECK(to_vector(grad([](const auto& y) { return total(prod<Column>(y)); }, x)) == Floats{12, 8, 6, 0, 8, 0, 0, 0, 0});
}

TEST_CASE("a branch that is not taken gives no NaN, whether or not the chain is fused") {
  const auto x = line<float>({-1, 0, 4});
  const Floats expected{0, 0, 0.25};
  CHECK(to_vector(grad([](const auto& y) { return total(where(y > 0, sqrt(y), 0)); }, x)) == expected);
  CHECK(to_vector(grad([](const auto& y) { return total(eval(where(y > 0, sqrt(lazy(y)), 0))); }, x)) == expected);
  CHECK(to_vector(grad([](const auto& y) { return total(eval(sqrt(relu(lazy(y))))); }, x)) == expected);
}

TEST_CASE("the adjoints of 16-bit floats are added up as floats") {
  const auto many = ones<BFloat16>(rows(4096));
  const auto f = [](const auto& factor, const auto& y) {
    auto all = cast<float>(y * factor);
    for (int i = 0; i < 300; ++i) all += cast<float>(factor);
    return mean<Row>(all) * 256 / 301;
  };
  CHECK(static_cast<float>(item(grad(f, full<BFloat16>(Shape<>{}, 2), many))) == 256);

  const auto model = two_layers();
  const TwoLayers<Host, Half> half{{cast<Half>(model.up.weight()), cast<Half>(model.up.bias())},
                                   {cast<Half>(model.gains[0])},
                                   TwoLayers<Host, Half>::Down(cast<Half>(model.down.weight())),
                                   {},
                                   0.5};
  const auto x = random_normal(Shape<Batch, Time, Depth>{batch_of({3, 1})}, 2);
  const auto loss = [](const auto& m, const auto& in) { return total(softmax<Time>(m(in)) * layer_norm<Depth>(in)); };
  CHECK(mismatch(grad(loss, half, cast<Half>(x)).up.weight(), reference::table(grad(loss, model, x).up.weight()),
                 1e-2) == "");
}

TEST_CASE("a backward pass gives the same bits on any number of threads") {
  const auto table = random_normal(Shape<Vocab, Channel>{Size<Vocab>{50}, Size<Channel>{96}}, 1);
  Ints lengths(200);
  for (std::size_t i = 0; i < lengths.size(); ++i) lengths[i] = static_cast<std::int64_t>(i * 7 % 41);
  const auto ids = cast<Index<Vocab>>(cast<int>(random_uniform(batch_of(lengths), 2, 0, 50)));
  const auto f = [](const auto& words, const auto& at) {
    const auto gain = mean<Vocab>(words);
    const auto x = layer_norm<Channel>(gather(words, at), gain + 1, gain);
    return cross_entropy(dot<Channel>(tanh(cumsum<Time>(x * gain)), words), at);
  };
  const auto on = [&](int threads) {
    const ThreadLimit limit(threads);
    return to_vector(grad(f, table, ids));
  };
  const Floats alone = on(1);
  CHECK(on(2) == alone);
  CHECK(on(3) == alone);
}

TEST_CASE("an exception ends the recording, and the next gradient is right") {
  const auto x = line<float>({1, 2});
  const auto f = [](const auto& y, const auto& c) { return total(y * y * c); };
  CHECK(message_of<ShapeError>([&] { grad(f, x, line<float>({1})); }) == "operator*: the sizes of Row differ: 2 and 1");
  CHECK(to_vector(grad(f, x, x)) == Floats{2, 8});
}

TEST_CASE("a tensor that outlives its recording is a constant, unless it was rewound") {
  const auto x = line<float>({1, 2});
  Tensor<float, Grad<Host>, Row> state = to<Grad<Host>>(x);
  const auto step = [&](const auto& y) {
    state = state * y;
    return total(state);
  };
  CHECK(to_vector(grad(step, x)) == Floats{1, 2});
  CHECK(to_vector(grad(step, x)) == Floats{1, 4});
  grad([&](const auto& y) { return total(state *= y); }, x);
  CHECK(message_of<Error>([&] { to<Host>(state); }).find("to: a backward pass has put older values back") == 0);
}

TEST_CASE("another thread cannot lose a part of the gradient") {
  std::string message;
  const auto f = [&](const auto& y) {
    std::thread([&] { message = message_of<Error>([&] { exp(y); }); }).join();
    return total(y);
  };
  grad(f, line<float>({1}));
  CHECK(message == "exp: the tensor belongs to a gradient that another thread or an enclosing call is recording");
}
