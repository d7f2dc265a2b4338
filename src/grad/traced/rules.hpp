// What a picture shows as the adjoint of each operation.
#pragma once

#include "backend/recording.hpp"

namespace axial::detail::trace {

enum class Adjoining : std::uint8_t {
  /// No gradient passes.
  cut,
  /// One node for all operands, such as `adjoint of softmax`.
  whole,
  /// For each operand, the operation `inverse`.
  inverse,
  /// The adjoint itself, summed over the axes that the operand lacks.
  repeat,
  subtract,
  negate,
  multiply,
  divide,
  sum,
  mean,
  dot,
  linear,
  /// The `rows` of a linear layer.
  rows,
  /// The `weight()` or `bias()` of a linear layer.
  unpack,
  gather,
  scatter,
  scatter_add,
  /// A write through a view. The operands are the view after the write, and the whole before it.
  overwrite,
  /// The same for `+=` and `-=`, where the first operand is only what is added.
  add_into
};

inline constexpr std::size_t every_operand = SIZE_MAX;

struct AdjointRule {
  Adjoining how = Adjoining::whole;
  const char* inverse = "";
  bool is_view = false;
  // These are for `whole`.
  /// How many of the operands it reads, from the first on. Ids and masks are always read.
  std::size_t reads_operands = every_operand;
  bool reads_results = true;
  /// The cost, as a multiple of the operation's own.
  double factor = 2;
  /// Whether only the operand that it reads last gets a gradient.
  bool is_for_last = false;
  /// Whether what it writes to its operands is state, through which no gradient passes.
  bool has_state = false;
  /// For all but `whole`, the collective through which the adjoint passes first, if the operation joins ranks.
  const char* collective = "all_reduce";
  /// Whether that gives it the operand's shape.
  bool regroups = false;
};

bool holds_floats(const FormPtr& form);

AdjointRule rule_for(const Node& node, const Flow& flow);

/// The rule for an elementwise function with that name, as in `tanh`.
AdjointRule rule_for_function(const std::string& name);

/// Each tensor among the `operands` once.
std::vector<Use> distinct(const std::vector<Use>& operands);

}  // namespace axial::detail::trace
