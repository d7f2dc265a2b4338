// `sample` and `grouped_dot` in a decoder's step.
#ifdef AXIAL_EMULATED
#include "support/cuda/emulated.cuh"
#else
#include "support/cuda/compare.cuh"
#endif

TEST_SUITE_BEGIN("sample and grouped_dot");

namespace {

Tensor<Index<Vocab>, Cuda, Row> experts_for(std::int64_t tokens, std::int64_t first = 0) {
  return to<Cuda>(cast<Index<Vocab>>(cast<std::int64_t>(iota<Row>(rows(tokens))) % 3 + first));
}

Shape<Vocab, Column, Channel> three_experts() { return {Size<Vocab>{3}, Size<Column>{8}, Size<Channel>{4}}; }

}  // namespace

TEST_CASE("the replays of a graph draw as the host does at each step, and never repeat a draw silently") {
  const auto logits = random_normal(grid(2, 500), 1);
  const auto moved = to<Cuda>(logits);
  const std::vector<SampleOptions> options{{0.8, 40, 0.9, 1}, {1, 0, 1, 2}};
  auto steps = zeros<std::int64_t, Cuda>(rows(2));
  auto step = cuda_capture([&](const auto& x) { return sample<Column>(x, options, steps += 1); }, moved);
  for (std::int64_t i = 1; i < 5; ++i)
    CHECK(to_vector(step(moved)) == to_vector(sample<Column>(logits, options, full<std::int64_t>(rows(2), i))));

  const auto captured = [&](const SampleOptions& shared) {
    return cuda_capture([&](const auto& x) { return sample<Column>(x, shared); }, moved);
  };
  CHECK(message_of<CudaError>([&] { captured({}); }).find("sample: each replay would repeat") == 0);
  auto greedy = captured({0});
  CHECK(to_vector(greedy(moved)) == to_vector(argmax<Column>(logits)));
  const auto drawn = greedy(to<Cuda>(logits + from_values(rows(2), {0, junk})));
  CHECK(message_of<Error>([&] { to_vector(drawn); }) == "sample: the logits of row 1 along Column hold NaN");
}

TEST_CASE("a graph of a grouped product follows its ids, for any number of tokens") {
  const auto w = to<Cuda>(random_normal(three_experts(), 1));
  const auto x = to<Cuda>(random_normal(grid(20, 8), 2));
  auto step = cuda_capture([&](const auto& ids) { return grouped_dot<Column>(x, w, ids); }, experts_for(20));
  const auto ids = to<Cuda>(Labels<Vocab, Row>(reverse<Row>(to<Host>(experts_for(20)))));
  CHECK(mismatch(to<Host>(step(ids)), table(dot<Column>(to<Host>(x), gather(to<Host>(w), to<Host>(ids))))) == "");
  const auto spoiled = step(experts_for(20, 1));
  CHECK(message_of<IndexError>([&] { to_vector(spoiled); }) == "grouped_dot: the id 3 is outside Vocab of length 3");
}

#ifdef AXIAL_EMULATED
TEST_CASE("few tokens take one launch and no wait, and many reach cuBLAS") {
  const auto w = to<Cuda>(random_normal(three_experts(), 1));
  const auto many_tokens = to<Cuda>(random_normal(grid(60, 8), 2));
  const auto few_tokens = to<Cuda>(random_normal(grid(8, 8), 2));
  const auto many_ids = experts_for(60);
  const auto few_ids = experts_for(8);
  const CudaDeferredChecks deferred;
  const auto step = [&] {
    return std::pair(grouped_dot<Column>(few_tokens, w, few_ids), sample<Column>(few_tokens, {1, 4, 0.9}));
  };
  step();
  const emulator::Record small = record_of(step);
  CHECK(Ints{all_launches(small), small.uploads, small.waits} == Ints{2, 0, 0});
  const emulator::Record large = record_of([&] { grouped_dot<Column>(many_tokens, w, many_ids); });
  CHECK(Ints{large.products, large.waits} == Ints{1, 1});
}
#endif

TEST_SUITE_END();
