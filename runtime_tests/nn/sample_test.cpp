#include <axial/nn.hpp>
#include <cmath>

#include "support/reference.hpp"

TEST_SUITE_BEGIN("sample");

namespace {

Data<Vocab> logits_of(const Floats& probabilities) {
  return log(from_values(Shape<Vocab>{Size<Vocab>{probabilities.size()}}, probabilities));
}

auto in_rows(const Data<Vocab>& logits, std::int64_t count) {
  return zeros(Shape<Row, Vocab>{Size<Row>{count}, logits.shape()}) + logits;
}

template <class X>
Ints tokens_of(const X& ids) {
  return to_vector(cast<std::int64_t>(ids));
}

/// Whether each token's count is within 4.5 standard deviations of its share. A share of 0 allows none.
bool follows(const Ints& tokens, const std::vector<double>& shares) {
  const auto draws = static_cast<double>(tokens.size());
  double total = 0;
  for (const double share : shares) total += share;
  for (std::size_t token = 0; token < shares.size(); ++token) {
    const double p = shares[token] / total;
    const auto count = static_cast<double>(std::count(tokens.begin(), tokens.end(), static_cast<std::int64_t>(token)));
    if (std::abs(count - p * draws) > 4.5 * std::sqrt(draws * p * (1 - p))) return false;
  }
  return true;
}

}  // namespace

TEST_CASE("tokens have the probabilities that temperature, top-k and top-p leave, in this order") {
  const auto logits = in_rows(logits_of({0.1F, 0.4F, 0, 0.05F, 0.3F, 0.15F}), 8000);
  const auto drawn = [&](const SampleOptions& options) { return tokens_of(sample<Vocab>(logits, options)); };
  CHECK(follows(drawn({}), {10, 40, 0, 5, 30, 15}));
  CHECK(follows(drawn({0.5}), {100, 1600, 0, 25, 900, 225}));
  CHECK(follows(drawn({1e300}), {1, 1, 0, 1, 1, 1}));
  CHECK(follows(drawn({1, 3}), {0, 40, 0, 0, 30, 15}));
  CHECK(follows(drawn({1, 99}), {10, 40, 0, 5, 30, 15}));
  CHECK(follows(drawn({1, 0, 0.8}), {0, 40, 0, 0, 30, 15}));
  CHECK(follows(drawn({1, 3, 0.8}), {0, 40, 0, 0, 30, 0}));
  CHECK(follows(drawn({0.5, 0, 0.8}), {0, 16, 0, 0, 9, 0}));
  CHECK(follows(drawn({1, 0, 0}), {0, 1, 0, 0, 0, 0}));
}

TEST_CASE("of equal logits, top-k keeps all, and top-p and a temperature of 0 the first") {
  const auto logits = in_rows(logits_of({0.1F, 0.3F, 0.3F, 0.3F}), 1000);
  CHECK(follows(tokens_of(sample<Vocab>(logits, {1, 1})), {0, 1, 1, 1}));
  CHECK(follows(tokens_of(sample<Vocab>(logits, {1, 0, 0.5})), {0, 1, 1, 0}));
  CHECK(follows(tokens_of(sample<Vocab>(logits, SampleOptions{0})), {0, 1, 0, 0}));
}

TEST_CASE("neighbouring seeds and steps draw independently") {
  const auto logits = in_rows(logits_of({0.7F, 0.3F}), 4000);
  const auto drawn = [&](std::uint64_t seed_factor, std::int64_t step_factor, std::int64_t first_step) {
    std::vector<SampleOptions> options;
    for (std::int64_t row = 0; row < 4000; ++row)
      options.push_back({1, 0, 1, static_cast<std::uint64_t>(row) * seed_factor, first_step + row * step_factor});
    return cast<int>(sample<Vocab>(logits, options));
  };
  CHECK(follows(tokens_of(drawn(1, 0, 0) * 2 + drawn(1, 0, 1)), {49, 21, 21, 9}));
  CHECK(follows(tokens_of(drawn(0, 2, 0) * 2 + drawn(0, 2, 1)), {49, 21, 21, 9}));
}

TEST_CASE("a row's token depends on its own options and step alone") {
  const auto logits = random_normal<BFloat16>(Shape<Row, Vocab>{Size<Row>{12}, Size<Vocab>{5000}}, 1);
  std::vector<SampleOptions> options;
  for (std::int64_t row = 0; row < 12; ++row) options.push_back({0.9, row % 2 * 50, 0.9, 7, row % 3});
  const auto steps = cast<int>(iota<Row>(rows(12))) * 10;
  const Ints together = tokens_of(sample<Vocab>(logits, options, steps));
  const ThreadLimit one_thread(1);
  for (std::int64_t row = 0; row < 12; ++row) {
    SampleOptions own = options.data()[row];
    own.step += 10 * row;
    CHECK(item(sample<Vocab>(select<Row>(logits, row), own)).value == together.data()[row]);
  }
}

TEST_CASE("shared options give a row the same token in any storage order and padding") {
  const auto logits = sample(Shape<Batch, Time, Vocab>{batch_of({3, 2}), Size<Vocab>{99}}, 1);
  const auto expected = table(sample<Vocab>(logits));
  CHECK(table(sample<Vocab>(Data<Vocab, Time, Batch>(transpose<Vocab, Time, Batch>(logits)))) == expected);
  CHECK(table(sample<Vocab>(slice<Time>(logits, 0, 2))) == table(slice<Time>(sample<Vocab>(logits), 0, 2)));
}

TEST_CASE("sample names what is wrong") {
  const auto logits = in_rows(logits_of({0.5F, 0.5F}), 2);
  const auto refusal = [&](const SampleOptions& options) {
    return message_of<Error>([&] { sample<Vocab>(logits, {SampleOptions{}, options}); });
  };
  CHECK(refusal({-1}) == "sample: the temperature of row 1 must be finite and at least 0, but is -1.000000");
  CHECK(refusal({inf}) == "sample: the temperature of row 1 must be finite and at least 0, but is inf");
  CHECK(refusal({1, -2}) == "sample: top_k of row 1 must be at least 0, but is -2");
  CHECK(refusal({1, 0, junk}) == "sample: top_p of row 1 must be from 0 to 1, but is nan");
  CHECK(message_of<ShapeError>([&] { sample<Vocab>(logits, std::vector<SampleOptions>(3)); }) ==
        "sample: there are 2 rows of logits, but options for 3");
  CHECK_THROWS_AS(sample<Vocab>(logits, SampleOptions{}, zeros<int>(rows(3))), ShapeError);
  CHECK(message_of<Error>([&] {
          sample<Vocab>(from_values(logits.shape(), {0, 1, junk, 1}), SampleOptions{0});
        }) == "sample: the logits of row 1 along Vocab hold NaN");
  for (const Floats& nothing : {Floats{0, 0}, Floats{}}) {
    CHECK(message_of<Error>([&] { sample<Vocab>(in_rows(logits_of(nothing), 2)); }) ==
          "sample: row 0 has nothing to draw: no logit along Vocab is above -infinity");
  }
  const auto endless = wrap(logits.data(), Shape<Vocab>{Size<Vocab>{(1 << 30) + 1}}, {0});
  CHECK_THROWS_AS(sample<Vocab>(endless), ShapeError);
  CHECK(size<Row>(sample<Vocab>(in_rows(logits_of({}), 0))) == 0);
}

TEST_SUITE_END();
