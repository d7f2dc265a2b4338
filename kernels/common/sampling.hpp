// How a token is drawn, in any space. Nothing is sorted.
#pragma once

#include <axial/backend/calls.hpp>
#include <axial/backend/random.hpp>
#include <limits>
#include <vector>

namespace axial::detail::kernels {

/// One row of a `DrawTokens`, with its offsets in the operands.
struct SampleRow {
  std::int64_t out;
  std::int64_t logits;
  std::int64_t steps;
  std::int64_t length;
  Sampling sampling;
};

/// The valid rows, in the order of the result.
std::vector<SampleRow> list_rows(const DrawTokens& call);

/// A place in the order of falling logits, in which equal ones are ordered by their positions.
template <class Real>
struct Rank {
  Real logit;
  std::int64_t position;

  AXIAL_HOST_DEVICE bool is_behind(Real other, std::int64_t other_position) const {
    return other > logit || (other == logit && other_position < position);
  }
};

template <class Real>
inline constexpr Real largest_real = std::numeric_limits<Real>::max();
template <class Real>
inline constexpr Real least_real = std::numeric_limits<Real>::min();
template <class Real>
inline constexpr Real impossible_logit = -std::numeric_limits<Real>::infinity();

template <class Key>
inline constexpr Key sign_of_key = Key{1} << (8 * sizeof(Key) - 1);

/// From the bits of a float to an unsigned key that is ordered as the floats are, and back.
template <class Key>
AXIAL_HOST_DEVICE Key key_of_bits(Key bits) {
  return static_cast<Key>((bits & sign_of_key<Key>) != 0 ? ~bits : bits | sign_of_key<Key>);
}
template <class Key>
AXIAL_HOST_DEVICE Key bits_of_key(Key key) {
  return static_cast<Key>((key & sign_of_key<Key>) != 0 ? key ^ sign_of_key<Key> : ~key);
}

/// The first of the `weights` at which their running sum passes `target`, from which it takes those before. If rounding
/// keeps the sum below that, it is the last one above 0.
AXIAL_HOST_DEVICE inline std::int64_t weight_at(const double* weights, std::int64_t count, double& target) {
  std::int64_t last = 0;
  for (std::int64_t i = 0; i < count; ++i) {
    if (target < weights[i]) return i;
    if (weights[i] > 0) last = i;
    target -= weights[i];
  }
  target = largest_real<double>;
  return last;
}

struct Token {
  std::int64_t position;
  RowFlaw flaw;
};

/// Draws from a row. A token's *weight* is `exp((its logit - largest) * scale)`, and 1 for the largest logit even if
/// that is infinite. A space gives `logits` these members:
///
/// | Member                   | Result                                                                   |
/// | ------------------------ | ------------------------------------------------------------------------ |
/// | `best()`                 | the `Rank` of the first NaN, or else of the first largest logit          |
/// | `weigh(largest, scale)`  | sets the weights                                                         |
/// | `bound_for(k)`           | a number that only the `k` largest logits and their equals reach         |
/// | `weight_before(rank)`    | the sum of the weights of the tokens that come before `rank`             |
/// | `token_at(target)`       | the `Rank` of the token at which the latest such sum passed `target`     |
template <class Real, class Logits>
AXIAL_HOST_DEVICE Token draw_token(Logits& logits, const SampleRow& row, std::int64_t more_steps) {
  if (row.length == 0) return {0, RowFlaw::has_no_choice};
  const Sampling& how = row.sampling;
  const Rank<Real> best = logits.best();
  if (best.logit != best.logit) return {0, RowFlaw::has_nan};  // NOLINT(misc-redundant-expression)
  if (best.logit == impossible_logit<Real>) return {0, RowFlaw::has_no_choice};
  if (how.temperature == 0) return {best.position, RowFlaw::none};

  // A scale of 0 or infinity would make NaN of some logits.
  const double scale = 1 / how.temperature;
  logits.weigh(best.logit, scale > largest_real<Real> ? largest_real<Real>
                           : scale < least_real<Real> ? least_real<Real>
                                                      : static_cast<Real>(scale));
  const Real lowest = 0 < how.top_k && how.top_k < row.length ? logits.bound_for(how.top_k) : impossible_logit<Real>;
  double weight = logits.weight_before({lowest, row.length});
  const double nucleus = how.top_p * weight;
  if (nucleus <= 1) return {best.position, RowFlaw::none};

  // Top-p keeps a token if less than `nucleus` comes before it. A token that fails rules out all after it too, and the
  // next is drawn from the rest. That takes about 1 - ln(top_p) attempts, and gives each kept token its exact share.
  const std::uint64_t stream =
      bits_at(mix_bits(how.seed) + static_cast<std::uint64_t>(more_steps) * state_step, how.step);
  for (std::int64_t attempt = 0;; ++attempt) {
    const Rank<Real> token = logits.token_at(uniform_at(stream, attempt) * weight);
    if (how.top_p == 1 || token.position == best.position) return {token.position, RowFlaw::none};
    weight = logits.weight_before(token);
    if (weight < nucleus) return {token.position, RowFlaw::none};
  }
}

}  // namespace axial::detail::kernels
