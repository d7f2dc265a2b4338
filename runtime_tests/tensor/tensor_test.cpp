#include <cmath>
#include <sstream>
#include <thread>

#include "mirror.hpp"
#include "support/reference.hpp"

TEST_SUITE_BEGIN("tensor");

TEST_CASE("a tensor is a value") {
  auto x = line({1, 2, 3});
  auto copy = x;
  copy(Index<Row>{0}) = 9;
  CHECK(to_vector(x) == Floats{1, 2, 3});
  const float* buffer = x.data();
  CHECK(reinterpret_cast<std::uintptr_t>(buffer) % 64 == 0);
  const auto moved = std::move(x);
  CHECK(moved.data() == buffer);
  // NOLINTNEXTLINE(bugprone-use-after-move): that is the mistake under test
  CHECK_THROWS_WITH_AS(x + 1, "operator+: an operand has no elements: it was moved from, or is a view of nothing",
                       Error);
  CHECK_THROWS_AS(x.span(), Error);  // NOLINT(bugprone-use-after-move): the same
  CHECK(to_vector(Data<Depth>()) == Floats{0, 0, 0});
  CHECK(size<Row>(Data<Row, Depth>()) == 0);
}

TEST_CASE("a view shares the buffer, and keeps it alive") {
  auto x = line({1, 2, 3});
  auto view = slice<Row>(x, 1, 3);
  view(Index<Row>{0}) = 7;
  CHECK(to_vector(x) == Floats{1, 7, 3});
  const auto other = line({4, 5, 6});
  x = other;
  CHECK(to_vector(view) == Floats{7, 3});
  const Data<Row> copy = view;
  view = slice<Row>(x, 0, 1);
  CHECK(to_vector(view) == Floats{4});
  CHECK(to_vector(copy) == Floats{7, 3});
  x = slice<Row>(x, 1, 3);
  CHECK(to_vector(x) == Floats{5, 6});
}

TEST_CASE("only an rvalue that owns its buffer alone gives it away") {
  auto x = line({1, -2});
  const float* buffer = x.data();
  CHECK(relu(x).data() != buffer);
  auto y = softmax<Row>(1 + relu(std::move(x)));
  CHECK(y.data() == buffer);
  const Floats before = to_vector(y);
  const auto view = slice<Row>(y, 0, 2);
  CHECK(exp(std::move(y)).data() != buffer);
  CHECK(to_vector(view) == before);
}

TEST_CASE("an operation that throws leaves its operands unchanged") {
  auto x = line<int>({4, 6});
  // NOLINTBEGIN(bugprone-use-after-move): nothing may have been moved
  CHECK_THROWS_AS(std::move(x) + line<int>({1}), ShapeError);
  CHECK_THROWS_WITH_AS(std::move(x) / line<int>({2, 0}), "operator/: integer division by zero", Error);
  CHECK_THROWS_AS(x /= line<int>({2, 0}), Error);
  CHECK(to_vector(x) == std::vector{4, 6});
  // NOLINTEND(bugprone-use-after-move)
}

TEST_CASE("elements are addressed by name, and at() checks") {
  auto x = from_values(batch_of({3, 1}), {1, 2, 3, 4, junk, junk});
  CHECK(x(Index<Time>{2}, Index<Batch>{0}) == 3);
  CHECK(transpose<Time, Batch>(x).at(Index<Batch>{1}, Index<Time>{0}) == 4);
  CHECK_THROWS_WITH_AS(x.at(Index<Batch>{1}, Index<Time>{1}),
                       "at: position 1 of Time is padding: sequence 1 has length 1", IndexError);
  CHECK_THROWS_WITH_AS(x.at(Index<Batch>{-1}, Index<Time>{0}), "at: position -1 is outside Batch of size 2",
                       IndexError);

  const auto sum_of = [](auto span) {
    float total = 0;
    for (const auto b : span.template indices<Batch>()) {
      for (const auto t : span.template indices<Time>(b)) total += span(t, b);
    }
    return total;
  };
  CHECK(sum_of(x.span()) == 10);
  CHECK(sum_of(transpose<Time, Batch>(x).span()) == 10);
  CHECK(to_vector(x) == Floats{1, 2, 3, 4, 0, 0});
  CHECK(std::isnan(x.data()[4]));
}

TEST_CASE("wrap views a caller's memory at any alignment") {
  alignas(64) float memory[40] = {};
  for (int i = 0; i < 40; ++i) memory[i] = static_cast<float>(i);
  const auto view = wrap(memory + 1, rows(39));
  CHECK(item(sum<Row>(view)) == 780);
  view *= 2;
  CHECK(memory[39] == 78);
  CHECK(to_vector(wrap(memory + 5, grid(2, 2), {-1, 3})) == Floats{10, 16, 8, 14});
  CHECK_THROWS_WITH_AS(wrap(memory, grid(2, 2), {0, 1}) += 1,
                       "operator+=: the target repeats its elements: Row has size 2 and stride 0", ShapeError);
  CHECK_THROWS_AS(wrap(static_cast<float*>(nullptr), rows(1)), Error);

  auto owner = std::make_shared<Floats>(Floats{1, 2});
  const std::weak_ptr<Floats> alive = owner;
  auto owned = wrap<Host>(owner->data(), rows(2), owner);
  owner.reset();
  CHECK(to_vector(owned) == Floats{1, 2});
  owned = {};
  CHECK(alive.expired());
}

TEST_CASE("tensors are created with any element type") {
  CHECK(to_vector(zeros(rows(2))) == Floats{0, 0});
  CHECK(to_vector(ones<std::int64_t>(batch_of({2, 1}))) == Ints{1, 1, 1, 0});
  CHECK(item(full<Half>(Shape<>{}, 1.5)).bits == 0x3E00);
  CHECK(to_vector(full_like(line<bool>({true, false}), true)) == std::vector{true, true});
  CHECK(to_vector(zeros_like<double>(line({1, 2}))) == std::vector{0.0, 0.0});
  CHECK(lengths<Time>(ones_like(zeros(batch_of({2, 1})))) == Ints{2, 1});
  CHECK(item(from_values<Index<Vocab>>(Shape<>{}, {7})).value == 7);
  CHECK(to_vector(cast<std::int64_t>(iota<Time>(batch_of({3, 2})))) == Ints{0, 1, 2, 0, 1, 0});
  CHECK(to_vector(from_values(grid(0, 3), {})).empty());
  CHECK_THROWS_WITH_AS(from_values(grid(2, 2), {1, 2, 3, 4, 5}),
                       "from_values: the shape [Row=2, Column=2] needs 4 values, padding included, but got 5",
                       ShapeError);
  CHECK_THROWS_WITH_AS(full<std::uint8_t>(rows(1), 300), "full: the value 300 does not fit the element type uint8_t",
                       Error);
  CHECK_THROWS_AS(full<std::int64_t>(rows(1), ~0ULL), Error);
}

TEST_CASE("random values follow their seed and their distribution") {
  CHECK(to_vector(random_normal(rows(5), 1)) == to_vector(random_normal(rows(5), 1)));
  CHECK(to_vector(random_normal(rows(5), 1)) != to_vector(random_normal(rows(5), 2)));
  const auto normal = random_normal(rows(100'001), 3);
  CHECK(std::abs(item(mean<Row>(normal))) < 0.01);
  CHECK(item(variance<Row>(normal)) == doctest::Approx(1).epsilon(0.01));
  CHECK(item(mean<Row>(cast<float>(abs(normal) < 1))) == doctest::Approx(0.6827).epsilon(0.005));
  const auto uniform = cast<float>(random_uniform<BFloat16>(rows(100'000), 4, 2, 4));
  CHECK(item(min<Row>(uniform)) == 2);
  CHECK(item(max<Row>(uniform)) == 3.984375F);
  CHECK(item(mean<Row>(random_uniform(rows(100'000), 5))) == doctest::Approx(0.5).epsilon(0.005));
  CHECK_THROWS_AS(random_uniform(rows(1), 1, 2, 2), Error);
}

TEST_CASE("printing shows the shape, and zeros for padding") {
  const auto text = [](const auto& x) {
    std::ostringstream out;
    out << x;
    return out.str();
  };
  CHECK(text(from_values(batch_of({2, 1}), {1, 2.5, 3, junk})) == "float[Batch=2, Time=2{2,1}]\n[[1, 2.5],\n [3, 0]]");
  CHECK(text(full<bool>(Shape<>{}, true)) == "bool[]\ntrue");
  CHECK(text(iota<Row>(rows(2000))) == "Index<Row>[Row=2000]\n[0, 1, 2, ..., 1997, 1998, 1999]");
  CHECK(text(zeros<std::uint8_t>(grid(0, 2))) == "uint8_t[Row=0, Column=2]\n[]");
}

TEST_CASE("the cache hands a freed buffer out again, within its limit") {
  set_cache_limit(0);
  CHECK(cached_bytes() == 0);
  set_cache_limit(1 << 20);
  const float* first = zeros(rows(100'000)).data();
  CHECK(cached_bytes() >= 400'000);
  CHECK(zeros(rows(100'001)).data() == first);
  for (const int count : {50'000, 150'000, 200'000, 1'000'000}) {
    zeros(rows(count));
    CHECK(cached_bytes() <= 1 << 20);
  }
  set_cache_limit(256 << 20);
}

TEST_CASE("a thread limit is scoped and belongs to its thread") {
  const int unlimited = detail::kernels::cpu::thread_limit();
  {
    const ThreadLimit one(1);
    const ThreadLimit more(8);
    CHECK(detail::kernels::cpu::thread_limit() == 1);
    int elsewhere = 0;
    std::thread([&] { elsewhere = detail::kernels::cpu::thread_limit(); }).join();
    CHECK(elsewhere == unlimited);
  }
  CHECK(detail::kernels::cpu::thread_limit() == unlimited);
  CHECK_THROWS_AS(ThreadLimit{0}, Error);
}

TEST_CASE("operations reach another space only through its backend") {
  const auto x = to<Mirror>(from_values(batch_of({2, 1}), {1, 3, 5, junk}));
  Mirror::log.clear();
  const Tensor<float, Mirror, Batch> y = mean<Time>(x * 2) + last<Time>(x);
  std::sort(Mirror::log.begin(), Mirror::log.end());
  CHECK((Mirror::log == reference::Names{"last", "mean", "operator*", "operator+"}));
  CHECK(to_vector(y) == Floats{7, 15});
}

TEST_SUITE_END();
