// The order in which three or more factors are multiplied, two at a time.
//
// Sizes decide it at run time, but each step that might be taken must be compiled. Up to four factors, that is every
// step. More are put in a row, with those that share a summed axis side by side, and a step joins two runs of that row.
#pragma once

#include <axial/shape/dims.hpp>

namespace axial::detail {

/// Some places in the row of factors, one bit each.
using FactorSet = std::uint32_t;

inline constexpr int most_factors = 16;

/// What types tell of a product.
class Factors {
 public:
  /// The axes of each operand and of the result, among those of all.
  constexpr Factors(std::initializer_list<AxisBits> operands, AxisBits result) : result_(result) {
    for (const AxisBits axes : operands) {
      operands_[count_] = count_;
      axes_[count_++] = axes;
    }
    if (!tries_all()) put_in_a_row();
  }

  constexpr FactorSet all() const { return (FactorSet{1} << count_) - 1; }

  /// The number of the operand, for a set of one.
  constexpr int operand(FactorSet one) const { return operands_[__builtin_ctz(one)]; }

  /// The axes of the product of `set`: those that the result or another factor needs.
  constexpr AxisBits axes_of(FactorSet set) const {
    AxisBits own = 0;
    AxisBits needed = result_;
    for (int i = 0; i < count_; ++i) ((set >> i & 1) != 0 ? own : needed) |= axes_[i];
    return own & needed;
  }

  /// The number of ways to make the product of `set` from two parts. It is 0 for a set of one.
  constexpr int split_count(FactorSet set) const {
    const int others = __builtin_popcount(set) - 1;
    return tries_all() ? (1 << others) - 1 : others;
  }

  /// The part that has the first factor, in the split with that `number`.
  constexpr FactorSet first_part(FactorSet set, int number) const {
    FactorSet chosen = tries_all() ? 2 * static_cast<FactorSet>(number) + 1 : (FactorSet{2} << number) - 1;
    FactorSet part = 0;
    for (; chosen != 0; chosen >>= 1, set &= set - 1) part |= (chosen & 1) != 0 ? set & -set : 0;
    return part;
  }

 private:
  constexpr bool tries_all() const { return count_ <= 4; }

  /// It starts at a factor with the fewest summed axes, which for a chain of matrices is an end.
  constexpr void put_in_a_row() {
    AxisBits placed = 0;
    for (int place = 0; place < count_; ++place) {
      int best = place;
      for (int i = place; i < count_; ++i) {
        if (fit(axes_[i], place, placed) > fit(axes_[best], place, placed)) best = i;
      }
      const AxisBits axes = axes_[best];
      const int operand = operands_[best];
      for (; best > place; --best) {
        axes_[best] = axes_[best - 1];
        operands_[best] = operands_[best - 1];
      }
      placed |= axes_[place] = axes;
      operands_[place] = operand;
    }
  }

  /// How well a factor fits at `place`: first by what it sums with its neighbour, then with any before it, and then by
  /// how few summed axes it brings.
  constexpr int fit(AxisBits axes, int place, AxisBits placed) const {
    const AxisBits summed = axes & ~result_;
    const int with_neighbour = place > 0 ? __builtin_popcount(summed & axes_[place - 1]) : 0;
    constexpr int rank = max_rank + 1;
    return (with_neighbour * rank + __builtin_popcount(summed & placed)) * rank - __builtin_popcount(summed & ~placed);
  }

  int count_ = 0;
  AxisBits result_;
  AxisBits axes_[most_factors] = {};
  int operands_[most_factors] = {};
};

/// The cheapest steps for the sizes and lengths of `joint`.
class ProductOrder {
 public:
  ProductOrder(const Factors& factors, const Dims& joint);

  /// The number of the split that gives the product of `set`.
  int split_of(FactorSet set) const { return find(set)->split; }

 private:
  struct Step {
    FactorSet set;
    int split;
    /// With the steps before it.
    double cost;
  };

  const Step* find(FactorSet set) const;
  double plan(const Factors& factors, const Dims& joint, FactorSet set);

  std::vector<Step> steps_;
};

/// `meet_axes` for a product. The sizes of a long chain may overflow together, though no step ranges over all of them.
void meet_factors(const DimsWriter& to, std::initializer_list<Source> factors);

}  // namespace axial::detail
