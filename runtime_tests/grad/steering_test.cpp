// The ways in which a user steers a gradient: surrogates, own derivatives and backward functions, and checkpoints.
#include <doctest/doctest.h>

#include <axial/grad.hpp>
#include <cmath>

#include "../support/axes.hpp"
#include "../support/reference.hpp"

namespace {

/// The gradient of the sum of `f(x, constants...)`.
template <class F, class... Constants>
Floats slopes_of(const F& f, const Floats& at, const Constants&... constants) {
  return to_vector(
      grad([&](const auto&... xs) { return sum<AllAxes>(eval(f(xs...))); }, line<float>(at), constants...));
}

float cube_of(float x) { return x * x * x; }
float cube_slope(float x) { return 3 * x * x; }

template <class Space>
struct Residual {
  using Layer = nn::Linear<Hidden, Hidden, float, Space>;
  using Gain = Tensor<float, Space, Hidden>;
  BOOST_HANA_DEFINE_STRUCT(Residual, (Layer, layer), (Gain, gain));

  template <class X>
  auto operator()(const X& x) const {
    return dropout(layer(rms_norm<Hidden>(x, gain), nn::Activation::silu), 0.3, 7);
  }
};

}  // namespace

TEST_CASE("stop_gradient, scale_gradient and flip_gradient keep the value") {
  const auto x = three_and_two();
  CHECK(to_vector(stop_gradient(x)) == to_vector(x));
  CHECK(to_vector(scale_gradient(x, 0)) == to_vector(x));
  CHECK(to_vector(eval(flip_gradient(lazy(cast<Half>(x))))) == to_vector(cast<Half>(x)));
  CHECK(slopes_of([](const auto& y) { return y * stop_gradient(y); }, {1, 2}) == Floats{1, 2});
  CHECK(slopes_of([](const auto& y) { return y * stop_gradient(lazy(y)); }, {1, 2}) == Floats{1, 2});
  CHECK(slopes_of([](const auto& y) { return scale_gradient(y * y, 0.25); }, {1, 2}) == Floats{0.5, 1});
  CHECK(slopes_of([](const auto& y) { return scale_gradient(y, y * 2); }, {1, 2}) == Floats{2, 4});
  CHECK(slopes_of([](const auto& y) { return flip_gradient(y) + flip_gradient(lazy(y), 3); }, {1, 2}) ==
        Floats{-4, -4});
}

TEST_CASE("a clip and a logarithm with an identity gradient learn outside their bounds") {
  const auto clipped = [](const auto& y) { return clip_by_value_with_identity_grad(y, 0, 1); };
  CHECK(to_vector(clipped(line<float>({-2, 0.5, 3}))) == Floats{0, 0.5, 1});
  CHECK(slopes_of(clipped, {-2, 0.5, 3}) == Floats{1, 1, 1});
  const auto bound = [](const auto& y, const auto& c) { return clip_by_value_with_identity_grad(c, y, 5); };
  CHECK(slopes_of(bound, {0, 9}, line<float>({1, 1})) == Floats{1, 1});

  CHECK(to_vector(safe_log(line<float>({0, 1}))) == Floats{std::log(1e-20F), 0});
  CHECK(slopes_of([](const auto& y) { return safe_log(y, 0.125); }, {-1, 0, 4}) == Floats{8, 8, 0.25});
  CHECK(message_of<Error>([] { safe_log(line<float>({1}), -1); }).find("safe_log: ") == 0);
}

TEST_CASE("map_elements takes derivatives") {
  CHECK(to_vector(map_elements(with_derivatives(cube_of, cube_slope), line<float>({2}))) == Floats{8});
  CHECK(slopes_of([](const auto& y) { return map_elements(with_derivatives(cube_of, cube_slope), y); }, {1, 2}) ==
        Floats{3, 12});
  SUBCASE("that capture what ends with the function") {
    const auto f = [](const auto& y) {
      const auto factor = std::make_unique<float>(5);
      const auto times = with_derivatives([&](float a, float b) { return *factor * a * b; },
                                          [&](float /*a*/, float b) { return *factor * b; }, nullptr);
      return eval(map_elements(times, map_elements(with_derivatives(cube_of, cube_slope), lazy(y)), y));
    };
    CHECK(slopes_of(f, {1, 2}) == Floats{15, 120});
  }
  SUBCASE("and needs none where no float comes out or goes in") {
    const auto f = [](const auto& y) {
      const auto steps = map_elements([](float a) { return static_cast<int>(a); }, y);
      return y * map_elements([](int count, float unit) { return static_cast<float>(count) * unit; }, steps, 2.0F);
    };
    CHECK(slopes_of(f, {1.5, 2.5}) == Floats{2, 4});
  }
}

TEST_CASE("gradients pass between float and double") {
  const auto f = [](const auto& y) { return cast<float>(exp(cast<double>(lazy(y)) * 0.5)); };
  CHECK(slopes_of(f, {0, 2})[1] == doctest::Approx(0.5 * std::exp(1.0)));
  CHECK(slopes_of([](const auto& y) { return cast<double>(y) * 3; }, {1}) == Floats{3});
}

TEST_CASE("the slopes of powers and of lgamma are right at their edges") {
  CHECK(slopes_of([](const auto& y) { return pow(y, 0) + pow(y, 1) + pow(y, 2); }, {0, -3}) == Floats{1, -5});
  CHECK(slopes_of([](const auto& y, const auto& c) { return pow(c, y); }, {2, 2}, line<float>({0, 1})) == Floats{0, 0});
  const auto digamma = grad([](const auto& y) { return sum<Row>(lgamma(y)); }, line<double>({1, -0.5, 100}));
  CHECK(mismatch(digamma, reference::table(line<double>({-0.5772156649015329, 0.03648997397857652, 4.600161852738087})),
                 1e-13) == "");
}

TEST_CASE("a custom gradient replaces that of its forward function") {
  const auto rounded = custom_gradient([](const auto& y) { return round(y); },
                                       [](const auto& adjoint, const auto& /*y*/) { return adjoint; });
  CHECK(to_vector(rounded(line<float>({0.4F, 1.6F}))) == Floats{0, 2});
  CHECK(slopes_of([&](const auto& y) { return y * rounded(y); }, {0.25, 1.75}) == Floats{0.25, 3.75});

  SUBCASE("with spans, several tensors and other arguments") {
    const auto forward = [](const auto& a, const auto& b, float factor) {
      auto out = zeros(Shape<Row, Heads>{a.shape()});
      for (const auto row : indices<Row>(a))
        for (const auto head : indices<Heads>(b)) out(row, head) = a.span()(row) * b(head) * factor;
      return out;
    };
    const auto backward = [](const auto& adjoint, const auto& a, const auto& b, float factor) {
      return std::tuple(lazy(dot<Heads>(adjoint, b)) * factor, dot<Row>(adjoint, a) * factor);
    };
    const auto outer = custom_gradient(forward, backward);
    const auto f = [&](auto y) {
      auto product = outer(y, rename<Row, Heads>(y), 2.0F);
      y *= 0;
      return product;
    };
    CHECK(slopes_of(f, {1, 2}) == Floats{12, 12});
  }
  SUBCASE("whose lengths are checked") {
    const auto shorter =
        custom_gradient([](const auto& y) { return y * 2; },
                        [](const auto& adjoint, const auto& /*y*/) { return slice<Row>(adjoint, 0, 1); });
    CHECK(message_of<ShapeError>([&] {
            slopes_of(shorter, {1, 2});
          }) == "custom_gradient: the sizes of Row differ: 2 and 1");
  }
}

TEST_CASE("a checkpoint changes no gradient") {
  std::vector<Residual<Host>> blocks(3);
  randomize_parameters(blocks, 1, 0.5);
  const auto x = random_normal(Shape<Batch, Time, Hidden>{batch_of({3, 0, 2})}, 2);
  const auto f = [](const auto& model, auto y, int depth) {
    const auto nested = [](const auto& block, const auto& in) { return checkpoint(block, in) * 1; };
    for (const auto& block : model)
      y += depth == 0 ? block(y) : depth == 1 ? checkpoint(block, y) : checkpoint(nested, block, y);
    return sum<AllAxes>(y * y);
  };
  const auto plain = value_and_grad(f, blocks, x, 0);
  for (const int depth : {1, 2}) {
    const auto saving = value_and_grad(f, blocks, x, depth);
    CHECK(item(saving.value) == item(plain.value));
    CHECK(item(f(blocks, x, depth)) == doctest::Approx(item(plain.value)));
    for (std::size_t i = 0; i < blocks.size(); ++i) {
      CHECK(to_vector(saving.gradient[i].gain) == to_vector(plain.gradient[i].gain));
      CHECK(to_vector(saving.gradient[i].layer.weight()) == to_vector(plain.gradient[i].layer.weight()));
    }
  }
}

TEST_CASE("a checkpoint keeps only its arguments, and runs again only if a gradient reaches it") {
  static int calls = 0;
  const auto parts = [](const auto& y, int& count) {
    ++calls;
    const auto square = y * y;
    return std::tuple(square * y, lazy(square) * ++count, y > 1);
  };
  int count = 0;
  const auto f = [&](const auto& y) {
    checkpoint(parts, y, count);
    const auto [cubes, squares, is_large] = checkpoint(parts, y, count);
    return where(is_large, cubes, squares);
  };
  calls = 0;
  CHECK(slopes_of(f, {1, 2}) == Floats{4, 12});
  CHECK(calls == 3);
  CHECK(count == 2);

  const auto with_shape = [](const auto& y) {
    return checkpoint([](const auto& z, const auto& shape) { return z * size<Row>(shape); }, y, y.shape());
  };
  CHECK(slopes_of(with_shape, {1, 2}) == Floats{2, 2});

  const auto writes = [](auto y) {
    const View<float, Grad<Host>, Row> outside = y;
    return checkpoint([outside] { return eval(lazy(outside *= 2)); });
  };
  CHECK(message_of<Error>([&] { slopes_of(writes, {1}); }) ==
        "operator*=: a function under checkpoint() may write only to tensors that it has made");
}

TEST_CASE("the results that the list of operations leaves out have gradients") {
  const Floats at{3, 1, 2, 1};
  CHECK(slopes_of([](const auto& y) { return top_k<Row>(y, 2).values; }, at) == Floats{1, 0, 1, 0});
  CHECK(slopes_of([](const auto& y) { return unique<Row>(y).values; }, at) == Floats{1, 1, 1, 0});
  CHECK(slopes_of([](const auto& y) { return get_positional_encoding<Heads>(y); }, {0.5})[0] ==
        doctest::Approx(std::cos(0.5) - std::sin(0.5)));
}
