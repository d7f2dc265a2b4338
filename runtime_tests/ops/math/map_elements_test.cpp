#include <atomic>
#include <axial/graph.hpp>
#include <memory>
#include <stdexcept>

#include "support/reference.hpp"

TEST_SUITE_BEGIN("map_elements");

namespace {

float cubed(float x) { return x * x * x; }

}  // namespace

TEST_CASE("a user's function broadcasts by name, and never sees the padding") {
  std::atomic<int> nans{0};
  const auto f = [&nans](float a, float b) {
    nans += a != a || b != b ? 1 : 0;
    return a - 2 * b;
  };
  for (const int channels : {0, 1, 3, 37, 30000}) {
    const auto x = sample(Shape<Batch, Time, Channel>{batch_of({3, 0, 1}), Size<Channel>{channels}}, 1);
    const auto per_frame = sample(Shape<Time, Batch>{x.shape()}, 2);
    CHECK(to_vector(map_elements(f, x, per_frame)) == to_vector(x - 2 * per_frame));
  }
  CHECK(nans == 0);
  CHECK(message_of<ShapeError>([&] {
          map_elements(f, line({1}), line({1, 2}));
        }) == "map_elements: the sizes of Row differ: 1 and 2");
}

TEST_CASE("each operand of a user's function keeps its type, and the result has the type that it returns") {
  const auto ids = from_values<Index<Vocab>>(batch_of({2, 1}), {2, 0, 1, 1 << 30});
  const std::vector<double> prices{0.5, 2, 8};
  const Tensor<double, Host, Batch, Time> costs = map_elements(
      [prices](Index<Vocab> id, bool is_free, auto half, auto count, auto rate) {
        static_assert(std::is_same_v<std::tuple<decltype(half), decltype(count), decltype(rate)>,
                                     std::tuple<float, std::int64_t, double>>);
        return is_free ? 0 : prices.at(id.value) * half * static_cast<double>(count) * rate;
      },
      ids, ids == Index<Vocab>{0}, full<Half>(Shape<>{}, 3), std::size_t{10}, 0.5);
  CHECK(to_vector(costs) == std::vector<double>{120, 0, 30, 0});

  const auto x = line({1, 2049});
  const Tensor<bool, Host, Row> large = map_elements([](float a) { return a > 1; }, x);
  CHECK(to_vector(large) == std::vector{false, true});
  const Labels<Vocab, Row> named = map_elements([](float a) { return Index<Vocab>{static_cast<int>(a)}; }, x);
  CHECK(to_vector(named)[1].value == 2049);
  CHECK(to_vector(eval(cast<float>(map_elements([](float a) { return Half(a); }, lazy(x))))) == Floats{1, 2048});
}

TEST_CASE("a user's function may be a pointer, which must not be null") {
  CHECK(to_vector(map_elements(cubed, line({2, -3}))) == Floats{8, -27});
  CHECK(message_of<Error>([] { map_elements(static_cast<float (*)(float)>(nullptr), line({})); }) ==
        "map_elements: the function is a null pointer");
}

TEST_CASE("a chain keeps its users' functions, also several of one type") {
  const auto alive = std::make_shared<float>(10.0F);
  const auto times = [](float factor) { return [factor](float a) { return a * factor; }; };
  const auto make = [&] {
    const auto x = lazy(line({1, 2}));
    auto moved = [alive, owned = std::make_unique<float>(100.0F)](float a, float b) { return a * *alive + b + *owned; };
    return map_elements(std::move(moved), map_elements(times(2), x) + 1, map_elements(times(3), -x)) * x;
  };
  {
    const auto chain = make();
    CHECK(alive.use_count() == 2);
    CHECK(to_vector(eval(chain)) == Floats{127, 288});
  }
  CHECK(alive.use_count() == 1);
}

TEST_CASE("an exception from a user's function gets out of any thread, and leaves the operands as they were") {
  const auto f = [](float a) { return a < 0 ? throw std::domain_error("negative") : a + 1; };
  auto x = ones(rows(300000));
  x(Index<Row>{299999}) = -1;
  CHECK_THROWS_AS(assign(x, map_elements(f, lazy(x))), std::domain_error);
  CHECK_THROWS_AS(map_elements(f, std::move(x)), std::domain_error);
  CHECK(item(sum<Row>(x)) == 299998);  // NOLINT(bugprone-use-after-move): it must be whole

  auto spent = ones(rows(3));
  const float* const buffer = spent.data();
  CHECK(map_elements([](float a) noexcept { return a + 1; }, std::move(spent)).data() == buffer);
}

TEST_CASE("a chain with a user's function is one operation of a graph") {
  const Graph graph;
  const auto x = placeholder("x", batch_of({3, 1}));
  const Tensor<float, Trace, Batch, Time> y = eval(map_elements(cubed, lazy(x)) + 1);
  CHECK(graph.totals().operations == 1);
  CHECK(graph.totals().flops == 2 * 4);
  map_elements(cubed, placeholder<float, Sketch>("s", rows(1)), 2);
  CHECK(graph.errors().at(0).find("NotCallable") != std::string::npos);
}

TEST_SUITE_END();
