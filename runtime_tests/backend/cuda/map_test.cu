#include "support/cuda/compare.cuh"

TEST_SUITE_BEGIN("map");

namespace {

/// It would fault on a bad id, and counts its calls.
struct CountedLookup {
  const float* entries;
  unsigned* calls;

  __device__ float operator()(Index<Vocab> id) const {
    atomicAdd(calls, 1U);
    return entries[id.value];
  }
};

}  // namespace

TEST_CASE("fused expressions broadcast by name") {
  const auto fused = OF_ABC(eval(relu(lazy(a) * b + c) - 2));
  const auto x = sample(Shape<Batch, Time, Feature<32>>{batch_of({70, 0, 33})}, 1);
  CHECK_SAME(fused, x, sample(Shape<Feature<32>>{}, 2), sample(Shape<Batch, Time>{x.shape()}, 3));
  for (const int channels : {0, 1, 8, 41}) {
    const auto y = frames({5, 0, 30}, channels);
    CHECK_SAME(fused, y, sample(Shape<Channel>{y.shape()}, 2), sample(Shape<Channel, Time, Batch>{y.shape()}, 3));
    CHECK_SAME(OF_AB(a * b), y, sample(Shape<Time, Channel>{Size<Time>{30}, Size<Channel>{channels}}, 4));
  }
  CHECK_SAME(OF_AB(a + b), sample(Shape<Row, Depth>{rows(400)}, 1), sample(Shape<Depth>{}, 2));
  CHECK_SAME(OF_AB(a - b), sample(Shape<Time, Batch>{batch_of({3, 0, 9, 1, 9})}, 1),
             sample(Shape<Batch>{Size<Batch>{5}}, 2));
  CHECK_SAME(OF_A(a / 4), full(Shape<>{}, 3));
}

TEST_CASE("an expression takes views, and grows into a shape of another order") {
  CHECK_SAME(OF_AB(eval(a + lazy(b) * 2)), sample(grid(9, 20), 1), sample(Shape<Column, Row>{grid(9, 20)}, 2));
  CHECK_SAME(OF_A(slice<Row>(a, 1, 40) * slice<Row>(a, 0, 39)), sample(Shape<Row, Feature<16>>{rows(40)}, 1));
  CHECK_SAME(OF_A(-transpose<Time, Batch>(a)), sample(batch_of({3, 0, 9, 1, 9, 9, 9, 9}), 1));
}

TEST_CASE("every function agrees with the host, also at infinities and NaN") {
  auto x = sample(rows(300), 1) * 3;
  const Floats special{0, -0.0F, inf, -inf, junk, 1e-40F, 100, -100};
  std::copy(special.begin(), special.end(), x.data());
  CHECK_SAME(OF_A(exp(a)), x);
  CHECK_SAME(OF_A(log(a)), x);
  CHECK_SAME(OF_A(eval(sqrt(lazy(a)) + rsqrt(abs(lazy(a)) + 1))), x);
  CHECK_SAME(OF_A(eval(sin(lazy(a)) + 2 * cos(lazy(a)))), x);
  CHECK_SAME(OF_A(eval(tanh(lazy(a)) + 2 * erf(lazy(a)) + 4 * sigmoid(lazy(a)))), x);
  CHECK_SAME(OF_A(eval(silu(lazy(a)) + 2 * gelu(lazy(a)) + 4 * gelu_tanh(lazy(a)))), x);
  CHECK_SAME(OF_A(eval(where(isnan(lazy(a)), 7, softplus(lazy(a)) + log1p(expm1(abs(lazy(a))))))), x);
  CHECK_SAME(OF_A(eval(where(isfinite(lazy(a)), floor(lazy(a)) + 2 * ceil(lazy(a)), sign(lazy(a))))), x);
  const auto y = sample(rows(300), 2);
  CHECK_SAME(OF_AB(eval(pow(abs(lazy(b)), clip(lazy(a), -2, 2)) + minimum(lazy(a), b) - 2 * maximum(lazy(b), a))), x,
             y);
  CHECK_SAME(OF_AB(eval(((lazy(a) < b) && !(lazy(a) >= 1)) ^ ((lazy(a) == 0) || (lazy(b) > 1)) ^ (lazy(a) != a) ^
                        (lazy(b) <= 0))),
             x, y);
  CHECK_SAME(OF_ABC(where(c, a, b)), x, y, y > 0);
}

TEST_CASE("all element types, and casts between them") {
  const auto x = sample(rows(301), 1) * 100;
  CHECK_SAME(OF_A(cast<Half>(a)), x);
  CHECK_SAME(OF_AB(eval(lazy(a) * 3 + cast<Half>(lazy(b)))), cast<Half>(x), cast<BFloat16>(x));
  CHECK_SAME(OF_A(a * a), cast<BFloat16>(x));
  CHECK_SAME(OF_A(tanh(a)), cast<double>(x) / 100);
  CHECK_SAME(OF_A(cast<std::uint8_t>(a)), x);
  CHECK_SAME(OF_A(a * 200), cast<std::uint8_t>(x));
  CHECK_SAME(OF_A(cast<Index<Vocab>>(a)), cast<std::int32_t>(x));
}

TEST_CASE("integer division by zero throws, but not in the padding") {
  const auto divisors = from_values<int, Cuda>(batch_of({3, 1}), {2, -1, 3, 4, 0, 0});
  CHECK(to_vector(12 / divisors) == std::vector<int>{6, -12, 4, 3, 0, 0});
  CHECK(message_of<Error>([&] { 12 / with_lengths<Time>(divisors, {3, 2}); }) == "operator/: integer division by zero");
}

TEST_CASE("a user's function is called for the valid elements alone") {
  const auto entries = from_values<float, Cuda>(rows(3), {10, 20, 30});
  auto calls = zeros<int, Cuda>(Shape<>{});
  const auto ids = from_values<Index<Vocab>, Cuda>(batch_of({4, 1}), Ints{2, 0, 1, 1, 2, 1LL << 40, -9, 1LL << 40});
  const CountedLookup look_up{entries.data(), reinterpret_cast<unsigned*>(calls.data())};
  CHECK(to_vector(map_elements(look_up, ids)) == Floats{30, 10, 20, 20, 30, 0, 0, 0});
  CHECK(item(calls) == 5);
}

TEST_CASE("a lambda with captures joins a chain, in both spaces") {
  const float slope = 0.25F;
  const auto leaky = [=] __host__ __device__(float a, int shift) {
    return a > 0 ? a : slope * a + static_cast<float>(shift);
  };
  const auto chain = [&](const auto& a) {
    return eval(map_elements(leaky, map_elements(leaky, lazy(a), 1) - 1, 2) * 2);
  };
  CHECK_SAME(chain, frames<Half>({5, 0, 30}, 41));
}

TEST_CASE("writing in place is right when the operands overlap") {
  const auto updated = [](const auto& x) {
    auto y = dense(x);
    slice<Row>(y, 1, 70) += slice<Row>(y, 0, 69);
    assign(slice<Row>(y, 0, 68), slice<Row>(y, 2, 70));
    y *= select(y, Index<Row>{3});
    assign(y, rename<Vocab, Column>(rename<Column, Row>(rename<Row, Vocab>(y))));
    assign(select(y, Index<Column>{5}), 9);
    return y;
  };
  CHECK_SAME(updated, sample(grid(70, 70), 1));
}

TEST_SUITE_END();
