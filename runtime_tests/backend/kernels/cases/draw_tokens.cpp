// The logits lie along c. The reference sorts them, and turns the same random numbers into a token.
#include <algorithm>
#include <axial/backend/random.hpp>
#include <cmath>
#include <numeric>

#include "../table.hpp"

namespace suite {
namespace {

/// Many ties, and some tokens that cannot be drawn.
Number logit_value(const Element& element, std::uint64_t random) {
  if (random % 7 == 0) return -infinity;
  return (random >> 8) % 2 == 0 ? small_value(element, random >> 9) : 2 * any_value(element, random);
}

std::int64_t expected_token(const std::vector<Number>& logits, const Sampling& how, std::int64_t step) {
  std::vector<std::size_t> order(logits.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) { return logits[a] > logits[b]; });
  if (how.temperature == 0) return static_cast<std::int64_t>(order[0]);
  const std::size_t k = how.top_k == 0 ? order.size() : std::min(order.size(), static_cast<std::size_t>(how.top_k));
  std::vector<Number> weights(logits.size());
  std::vector<Number> before(logits.size());
  Number total = 0;
  for (const std::size_t token : order) {
    if (logits[token] < logits[order[k - 1]]) break;
    weights[token] =
        logits[token] == logits[order[0]] ? 1 : std::exp((logits[token] - logits[order[0]]) / how.temperature);
    before[token] = std::exchange(total, total + weights[token]);
  }
  Number open = total;
  for (std::int64_t attempt = 0;; ++attempt) {
    Number target = uniform_at(bits_at(mix_bits(how.seed), step), attempt) * open;
    std::size_t token = 0;
    while ((target -= before[token] < open ? weights[token] : 0) >= 0) ++token;
    if (token == order[0] || before[token] < how.top_p * total) return static_cast<std::int64_t>(token);
    open = before[token];
  }
}

/// `odd` goes to the last logit of the first row, or to all of them if it is -infinity.
void check_token_draws(Trial& trial, const Element& element, const Geometry& is, Number odd) {
  constexpr Sampling ways[] = {{1, 0, 1, 0, 0},    {0.7, 5, 1, 0, 0},  {1.3, 0, 0.6, 0, 0}, {0, 3, 0.5, 0, 0},
                               {2, 40, 0.8, 0, 0}, {1, 0, 0, 0, 0},    {1, 1, 1, 0, 0},     {1e-300, 0, 1, 0, 0},
                               {1e30, 0, 1, 0, 0}, {3, 0, 0.03, 0, 0}, {1, 290, 1, 0, 0}};
  const Element& whole = element_of(type_of<std::int64_t>);
  const Array logits = trial.input("logits", element, is.grid, is.in, logit_value);
  const Array out = trial.output("out", whole, is.grid, is.out);
  const Array steps = trial.input("steps", whole, is.grid, is.other, small_value);
  for (const Point& start : out.grid) logits.set(start, 0);
  const Point first = *out.grid.begin();
  for (const Point& point : is.grid.line(2, first)) {
    if (odd == -infinity || (odd != 0 && point.at[2] == is.grid.length(2, first) - 1)) logits.set(point, odd);
  }
  std::vector<Sampling> samplings;
  for (std::int64_t row = 0; row < out.grid.count(); ++row) {
    Sampling how = ways[row % 11];
    how.seed = static_cast<std::uint64_t>(row);
    how.step = row % 3;
    samplings.push_back(how);
  }
  const bool has_steps = *is.other != 0;
  const BadRow bad = trial.run(DrawTokens{is.grid.domain(), 2, samplings.data(), out.operand(), logits.operand(),
                                          has_steps ? steps.operand() : Operand{}});

  const RowFlaw flaw = std::isnan(odd) ? RowFlaw::has_nan : odd == -infinity ? RowFlaw::has_no_choice : RowFlaw::none;
  require(bad.flaw == flaw && bad.row == 0, "a row is reported just if nothing can be drawn from it");
  for (const Point& start : out.grid) {
    const std::int64_t row = out.byte_at(start) / whole.size;
    std::vector<Number> values;
    for (const Point& point : is.grid.line(2, start)) values.push_back(logits(point));
    const Sampling& how = samplings.data()[row];
    const std::int64_t step = how.step + (has_steps ? static_cast<std::int64_t>(steps(start)) : 0);
    out.expect(start, row == 0 && flaw != RowFlaw::none ? 0 : static_cast<Number>(expected_token(values, how, step)));
  }
}

}  // namespace

void add_token_draws(Table& table) {
  for (const Element& element : elements()) {
    if (!element.is_float) continue;
    const auto add = [&](const char* variant, Number odd, const Geometry& is) {
      table.add("DrawTokens", element, variant, is,
                [=, &element](Trial& trial) { check_token_draws(trial, element, is, odd); });
    };
    add("good rows", 0, {{2, 6, 1}, "ab", "abc"});
    add("good rows", 0, {{3, 11, 9}, "ab", "abc", "a"});
    add("good rows", 0, {Grid{3, 9, 70}.ragged('b', {9, 0, 4}), "ba", "CaB+", "ab"});
    add("good rows", 0, {Grid{2, 11, 512}.ragged('c', {512, 300}), "ab", "abc*"});
    add("an infinite logit", infinity, {{1, 2, 300}, "ab", "abc"});
    add("NaN", not_a_number, {{1, 2, 300}, "ab", "abc"});
    add("nothing to draw", -infinity, {{1, 2, 300}, "ab", "abc"});
    // A GPU gives each of these rows its largest block.
    if (is_single(element)) add("good rows", 0, {{1, 3, 9000}, "ab", "abc"});
  }
}

}  // namespace suite
