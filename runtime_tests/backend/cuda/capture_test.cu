// Graphs, and checks that do not wait.
#include <axial/reflect.hpp>

#include "decoder.cuh"
#include "support/cuda/stream.cuh"

TEST_SUITE_BEGIN("capture");

namespace {

using Line = Tensor<float, Cuda, Row>;

Line on_device(const Floats& values) { return to<Cuda>(line(values)); }

Tensor<Index<Row>, Cuda, Row> row_ids(const Ints& values) {
  auto ids = zeros<Index<Row>>(rows(static_cast<std::int64_t>(values.size())));
  for (std::size_t i = 0; i < values.size(); ++i) ids.data()[i].value = values[i];
  return to<Cuda>(ids);
}

}  // namespace

TEST_CASE("a graph replays its function for new inputs, and keeps no earlier result") {
  Line weight = on_device({10, 20});
  auto step = cuda_capture([&](const Line& x) { return x + weight + on_device({1, 2}); }, on_device({0, 0}));
  const Line first = step(on_device({1, 2}));
  assign(weight, on_device({30, 40}));
  const Stream stream;
  const CudaScope scope{0, stream};
  CHECK(to_vector(step(first)) == Floats{43, 66});
  CHECK(to_vector(first) == Floats{12, 24});
}

TEST_CASE("views go into a graph, and come out of it as tensors") {
  const auto tail = [](const Line& x) { return slice<Row>(x, 1, size<Row>(x)); };
  auto step = cuda_capture([&](const Line& x) { return std::make_tuple(tail(x), std::make_pair(tail(x), x + x)); },
                           tail(on_device({0, 0, 0})));
  const auto [first, rest] = step(tail(on_device({1, 2, 3})));
  step(on_device({7, 8}));
  CHECK(to_vector(first) == Floats{3});
  CHECK(to_vector(rest.first) == Floats{3});
  CHECK(to_vector(rest.second) == Floats{4, 6});
  CHECK(to_vector(cuda_capture(tail, on_device({0}))(on_device({1}))).empty());
}

TEST_CASE("capturing runs nothing, and a function may change its surroundings") {
  Line total = on_device({0, 0});
  auto add = cuda_capture([&](const Line& x) { total += x; }, on_device({5, 5}));
  CHECK(to_vector(total) == Floats{0, 0});
  for (int i = 0; i < 2; ++i) add(on_device({1, 2}));
  CHECK(to_vector(total) == Floats{2, 4});
}

TEST_CASE("a captured layer packs its ragged rows, and refuses other shapes") {
  const auto x = frames({40, 1, 0, 9}, 8);
  nn::Linear<Channel, Column> layer;
  randomize_parameters(layer, 1, 1, Shape<Channel, Column>{x.shape(), Size<Column>{5}});
  const auto moved = to<Cuda>(layer);
  auto step = cuda_capture([&](const auto& a) { return moved(a); }, to<Cuda>(frames({40, 1, 0, 9}, 8, 2)));
  CHECK(step_difference(step(to<Cuda>(x)), layer(x)) == "");
  CHECK_THROWS_AS(step(to<Cuda>(frames({40, 2, 0, 9}, 8))), ShapeError);
  CHECK(message_of<ShapeError>([&] { step(to<Cuda>(frames({3}, 8))); }).rfind("CudaGraph: input 1 has the shape", 0) ==
        0);
}

TEST_CASE("a decoding step is captured once, and replayed as its cache grows") {
  auto cache = step_cache<Cuda>(2, 150);
  auto expected = step_cache<Host>(2, 150);
  const auto decode = [&](const StepInput<Cuda>& x) { return decode_step(x, cache); };
  auto step = cuda_capture(decode, to<Cuda>(step_input({1, 1}, 0)));
  std::uint64_t seed = 0;
  const auto check = [&](auto& function, const Ints& counts) {
    const auto x = step_input(counts, ++seed);
    CHECK(step_difference(function(to<Cuda>(x)), decode_step(x, expected)) == "");
  };
  check(step, {1, 1});
  check(decode, {62, 3});
  for (int i = 0; i < 3; ++i) check(step, {1, 1});
  cache.truncate(5), expected.truncate(5);
  check(step, {1, 1});
  check(decode, {143, 0});
  check(step, {1, 1});
  CHECK_THROWS_AS(check(step, {1, 1}), ShapeError);
  CHECK(lengths<Time>(cache.shape()) == Ints{150, 7});
  CHECK(step_difference(cache.values(), expected.values()) == "");
}

TEST_CASE("a captured cache takes a bias of the size of its capacity") {
  auto cache = step_cache<Cuda>(2, 4);
  auto expected = step_cache<Host>(2, 4);
  const auto slopes = sample(Shape<Heads, Key>{Size<Key>{4}}, 9);
  const auto resident = to<Cuda>(slopes);
  const auto decode = [&](const StepInput<Cuda>& x, std::int64_t size) {
    cache.append(x, x);
    return cache.attend<Turned>(x, bias(slice<Key>(resident, 0, size)));
  };
  const auto first = to<Cuda>(step_input({1, 1}, 0));
  CHECK_THROWS_AS(cuda_capture([&] { return decode(first, 1); }), ShapeError);
  auto step = cuda_capture([&](const StepInput<Cuda>& x) { return decode(x, 4); }, first);
  for (int i = 1; i <= 3; ++i) {
    const auto x = step_input({1, 1}, i);
    expected.append(x, x);
    CHECK(step_difference(step(to<Cuda>(x)), expected.attend<Turned>(x, bias(slice<Key>(slopes, 0, i)))) == "");
  }
}

TEST_CASE("a graph serves each step of a search, and holds its inputs to their steps") {
  const auto logits = to<Cuda>(from_values(Shape<Beam, Row>{Size<Beam>{2}, rows(2)}, {-2, -9, -9, 0}));
  const auto first = beam_search(logits, 2);
  const auto second = beam_search(logits + first.scores, 2);
  const auto third = beam_search(logits + second.scores, 2);
  auto reorder = cuda_capture([](const auto& state, const auto& ids) { return select_src_beams(state, ids); },
                              first.scores, second.src_beams);
  CHECK(to_vector(reorder(second.scores, third.src_beams) + third.scores) == Floats{-4, -6});
  CHECK_THROWS_AS(reorder(first.scores, third.src_beams), ShapeError);
  const auto taken = std::move(reorder);
  CHECK_THROWS_AS(reorder(first.scores, second.src_beams), Error);  // NOLINT(bugprone-use-after-move)
}

TEST_CASE("what no replay could repeat is refused, and the space goes on working") {
  auto cache = step_cache<Cuda>(1, 4);
  Line x = on_device({1, 2});
  const auto refusal = [](auto function) { return message_of<CudaError>([&] { cuda_capture(function); }); };
  const auto has = [](const std::string& text, const char* part) { return text.find(part) != std::string::npos; };
  CHECK(has(refusal([&] { to_vector(x); }), "this waits for the GPU"));
  CHECK(has(refusal([] { cuda_synchronize(); }), "this waits for the GPU"));
  CHECK(has(refusal([] { const CudaScope scope{0}; }), "cannot change its device or stream"));
  CHECK(has(refusal([] { cuda_capture([] {}); }), "cannot capture another"));
  CHECK(has(refusal([&] { cache.shape(); }), "Use lengths_tensor()"));
  CHECK(
      has(refusal([&] { decode_step(to<Cuda>(step_input({1}, 1)), cache), cache.truncate(0); }), "KvCache::truncate"));
  CHECK(lengths<Time>(cache.shape()) == Ints{0});
  auto doubled = cuda_capture([&] { return x + x; });
  CHECK(to_vector(doubled()) == Floats{2, 4});
  x = on_device({3, 4});
  CHECK(has(message_of<CudaError>([&] { doubled(); }), "has been freed or replaced"));
  CHECK(has(refusal([&] { x = x + x; }), "Update it with assign"));
}

TEST_CASE("a deferred check throws at the next wait, once, what the operation would have") {
  const Line x = on_device({1, 2});
  const auto bad = row_ids({1, 2});
  const std::string message = message_of<IndexError>([&] { gather(x, bad); });
  REQUIRE(message != "");
  {
    const CudaDeferredChecks deferred;
    CHECK(to_vector(gather(x, row_ids({1, 0}))) == Floats{2, 1});
    CHECK_NOTHROW(gather(x, bad));
    gather(x, row_ids({-5, 0}));
  }
  CHECK(message_of<IndexError>(cuda_synchronize) == message);
  CHECK_NOTHROW(cuda_synchronize());
  auto look_up = cuda_capture([&](const auto& ids) { return gather(x, ids); }, bad);
  CHECK(message_of<IndexError>([&] { to_vector(look_up(bad)); }) == message);
  CHECK(to_vector(look_up(row_ids({1, 1}))) == Floats{2, 2});
}

TEST_CASE("a deferred division by zero") {
  const auto zero = zeros<std::int32_t, Cuda>(rows(2));
  const auto one = zero + 1;
  const std::string message = message_of<Error>([&] { one / zero; });
  REQUIRE(message != "");
  const CudaDeferredChecks deferred;
  const auto quotient = one / zero;
  CHECK(message_of<Error>([&] { to_vector(quotient); }) == message);
}

TEST_SUITE_END();
